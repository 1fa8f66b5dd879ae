"""Splits bash text into keywords, operators and decoded commands, and writes them down as an outline.

It follows which constructs are open only as far as splitting needs. The grammar is the parsers' job.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from shellguard.syntax.build import plain_text
from shellguard.syntax.commands import read_patterns, read_simple, read_test, read_words
from shellguard.syntax.outline import Outline, Wrapper
from shellguard.syntax.redirects import read_redirect, skip_lines, skip_newline
from shellguard.syntax.source import CONTINUATIONS, WORD_END, Source
from shellguard.syntax.tree import Background, For, Function, Node, Not, Test, Word
from shellguard.syntax.words import read_arithmetic, read_word


def keywords(words: str) -> str:
    """A pattern for any of the words, also where an escaped newline splits one."""
    spellings = (CONTINUATIONS.join(map(re.escape, word)) for word in words.split())
    return f"(?:{'|'.join(spellings)}){CONTINUATIONS}{WORD_END}"


KEYWORD = keywords(
    "if then elif else fi while until for select do done case esac function coproc time { } [["
)
TOKEN = rf"{KEYWORD}|!(?=[ \t\n]|\((?![^\s)]*\)[^\s;&|)]))|;;&|;;|;&|;|&&|&(?!>)|\|\||\|&|\||\(\(|[()]"

_IN = re.compile(keywords("in"))
_ESAC = re.compile(keywords("esac"))
_COMPOUND = re.compile(keywords("if while until for select case { [[") + r"|\(")
_COPROCESS_NAME = re.compile(rf"(?!{_COMPOUND.pattern})\w+[ \t]+(?={_COMPOUND.pattern})")
_TIME_OPTIONS = re.compile(r"(?:[ \t]+-p(?=\s))?(?:[ \t]+--(?=\s))?[ \t]*(?=[^-\s;&|)#])")
_ZSH_COMMAND = re.compile(r"(?:repeat|nocorrect|=\w\S*|\{[^\s,]+)[ \t]")  # bash would find no such program
_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")


class Ends(Enum):
    """When a construct that has no closer in the text is over."""

    COMMAND = auto()
    PIPELINE = auto()
    STATEMENT = auto()


class Frame(NamedTuple):
    awaits: str  # the token that continues or closes the construct
    ends: Ends | None = None


class Scanner:
    token = re.compile(TOKEN)

    def __init__(self, source: Source, position: int) -> None:
        self.source = source
        self.position = position
        self.outline = Outline()
        self.frames: list[Frame] = []
        self.after_command = False
        self._token_start = position

    def scan(self, closer: str) -> None:
        """Goes up to the closer, or to the end of the text, and leaves the closer unread."""
        source, text = self.source, self.source.text
        while not source.notes.exhausted():
            start = self._token_start = self.position = source.skip_blanks(self.position)
            character = text[start : start + 1]
            if character == "#":
                self.position = source.skip_comment(start)
            elif character == "\n":
                self.position = skip_newline(source, start)
                self.end_statement()
                if source.notes.depth == 1 and not source.notes.fault and self.outline.last in (";", "&"):
                    source.notes.runs_up_to = self.position
            elif not character or (character == closer and all(frame.ends for frame in self.frames)):
                break
            elif found := self.token.match(text, start):
                self.position = found.end()
                self.take(found[0].replace("\\\n", ""))
            else:
                self.simple_command()
        self.end_statement()
        if self.frames:
            source.fail(f"`{self.frames[-1].awaits}` is missing", self.position)

    def take(self, token: str) -> None:
        match token:
            case "|" | "|&":
                self.operator("|")
            case "&&" | "||":
                self.close_implied(Ends.PIPELINE)
                self.operator(token)
            case ";" | "&":
                self.close_implied(Ends.PIPELINE, Ends.STATEMENT)
                self.operator(token)
            case ";;" | ";&" | ";;&":
                self._end_arm(falls_through=token != ";;")
            case "then" | "do":
                self.advance(token, token, Frame("fi" if token == "then" else "done"))
            case "else" | "elif":
                self.otherwise(token)
            case "fi" | "done" | "esac" | "}" | ")":
                self.close(token)
            case "time":
                self._time()
            case _:
                self.begin_command(token)
                self.compound(token)

    def compound(self, token: str) -> None:
        match token:
            case "if":
                self.open(token, Frame("then"))
            case "while" | "until":
                self.open(token, Frame("do"))
            case "{":
                self.open(token, Frame("}"))
            case "((" if arithmetic := read_arithmetic(self.source, self.position):
                self.command(Test((arithmetic[0],), arithmetic=True), arithmetic[1])
            case "(" | "((":
                self.position = self._token_start + 1
                self.open("(", Frame(")"))
            case "[[":
                self.command(*read_test(self.source, self.position))
            case "!":
                self.wrap(Not, Ends.PIPELINE)
            case "coproc":
                self.position = self.source.skip_blanks(self.position)
                self.accept(_COPROCESS_NAME)
                self.wrap(Background, Ends.COMMAND)
            case "function":
                self.function()
            case "case":
                self._case()
            case _:
                self.loop()

    def simple_command(self) -> None:
        self.begin_command("")
        start = self.position
        self.source.notes.looks_like_zsh |= bool(_ZSH_COMMAND.match(self.source.text, start))
        command, end = read_simple(self.source, start)
        if end == start:
            self.unexpected()
            self.position += 1
        elif len(command.words) == 1 and (parentheses := _PARENTHESES.match(self.source.text, end)):
            self.position = parentheses.end()
            self.wrap(partial(Function, plain_text(command.words[0]) or command.source), Ends.COMMAND)
        else:
            self.command(command, end)

    def function(self) -> None:
        name = self.word()
        self.accept(_PARENTHESES)
        self.wrap(partial(Function, plain_text(name) or ""), Ends.COMMAND)

    def loop(self) -> None:
        source = self.source
        start = source.skip_blanks(self.position)
        if source.text.startswith("((", start) and (arithmetic := read_arithmetic(source, start + 2)):
            self.open("while", Frame("do"))
            self.outline.add_command(Test((arithmetic[0],), arithmetic=True))
            self.position = arithmetic[1]
        else:
            self.outline.wrappers[self.outline.offset] = partial(For, *self.loop_header())
            self.open("for x in x", Frame("do"))
        self.loop_body()

    def loop_header(self) -> tuple[str, tuple[Word, ...] | None]:
        name, words = plain_text(self.word()) or "", None
        self.position = skip_lines(self.source, self.position)
        if self.accept(_IN):
            words, self.position = read_words(self.source, self.position)
        return name, words

    def loop_body(self) -> None:
        self.outline.add(";")
        self.position = self.source.skip_blanks(self.position)
        self.position = skip_lines(
            self.source, self.position + self.source.text.startswith(";", self.position)
        )
        if self.source.text.startswith("{", self.position):
            self.advance("do", "do", Frame("done", Ends.COMMAND))

    def otherwise(self, token: str) -> None:
        self.advance("fi", "else", Frame("fi", Ends.COMMAND if token == "elif" else None))
        if token == "elif":
            self.compound("if")

    def _case(self) -> None:
        self.outline.words[self.outline.offset] = (self.word(),)
        self.open("case x in", Frame("esac"))
        self.position = skip_lines(self.source, self.position)
        if not self.accept(_IN):
            self.source.unexpected(self.position)
        self._begin_arm()

    def _begin_arm(self) -> None:
        self.position = skip_lines(self.source, self.position)
        if not _ESAC.match(self.source.text, self.position):
            self.outline.words[self.outline.offset], self.position = read_patterns(self.source, self.position)
            self.outline.add("x )")

    def _end_arm(self, falls_through: bool) -> None:
        if self._reach("esac"):
            if falls_through:
                self.outline.falls_through.add(self.outline.offset)
            self.outline.add(";;")
            self._begin_arm()

    def _time(self) -> None:
        """`time X` is X. After a pipe, or with other options, it is the program of that name."""
        if self.outline.last == "|" or not self.accept(_TIME_OPTIONS):
            self.position = self._token_start
            self.simple_command()

    # Reading from the text.

    def accept(self, pattern: re.Pattern[str]) -> bool:
        found = pattern.match(self.source.text, self.position)
        if found:
            self.position = found.end()
        return found is not None

    def word(self) -> Word:
        start = self.source.skip_blanks(self.position)
        word, self.position = read_word(self.source, start)
        if self.position == start:
            self.source.unexpected(start)
        return word

    def unexpected(self) -> None:
        self.source.unexpected(self._token_start)

    # Writing the outline.

    def begin_command(self, token: str) -> None:
        if self.after_command:
            self.unexpected()
            self.end_statement()

    def command(self, command: Node, end: int) -> None:
        self.outline.add_command(command)
        self.position = end
        self.end_command()

    def end_command(self) -> None:
        redirects = []
        while not self.source.notes.exhausted() and (
            found := read_redirect(self.source, self.source.skip_blanks(self.position))
        ):
            redirects.append(found[0])
            self.position = found[1]
        if redirects:
            self.outline.redirects[self.outline.offset - 1] = tuple(redirects)
        self.after_command = True
        self.close_implied()

    def operator(self, token: str) -> None:
        if not self.after_command:
            self.unexpected()
        self.outline.add(token)
        self.after_command = False

    def end_statement(self) -> None:
        if self.after_command:
            self.take(";")

    def open(self, token: str, frame: Frame) -> None:
        self.outline.add(token)
        self.frames.append(frame)
        self.source.notes.depth += 1

    def wrap(self, wrapper: Wrapper, ends: Ends) -> None:
        self.outline.wrappers[self.outline.offset] = wrapper
        self.open("{", Frame("}", ends))

    def advance(self, awaited: str, token: str, frame: Frame) -> None:
        if self._reach(awaited):
            self.outline.add(token)
            self.frames[-1] = frame

    def close(self, token: str) -> None:
        if self._reach(token):
            self.pop()
            self.end_command()

    def close_implied(self, *ends: Ends) -> None:
        while self.after_command and self.frames and self.frames[-1].ends in (Ends.COMMAND, *ends):
            self.outline.add(";")
            self.pop()

    def pop(self) -> None:
        self.outline.add(self.frames.pop().awaits)
        self.source.notes.depth -= 1

    def _reach(self, awaited: str) -> bool:
        """Ends the statement before a token that the innermost construct must be waiting for."""
        self.end_statement()
        if self.frames and self.frames[-1] == Frame(awaited):
            return True
        self.unexpected()
        return False
