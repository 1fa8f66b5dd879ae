"""Splits bash text into keywords, operators and decoded commands, and writes them down as an outline.

A word cannot be decoded without this: only the commands inside a `$( )` tell which `)` closes it.
"""

from __future__ import annotations

import re
from functools import partial

from shellguard.syntax.build import plain_text
from shellguard.syntax.commands import read_patterns, read_simple, read_test, read_words
from shellguard.syntax.outline_writer import Ends, Frame, OutlineWriter
from shellguard.syntax.redirects import skip_lines, skip_newline
from shellguard.syntax.source import CONTINUATIONS, WORD_END
from shellguard.syntax.tree import Assignment, Background, For, Function, Not, Sequence, Simple, Test, Word
from shellguard.syntax.words import read_arithmetic, read_word


def keywords(words: str) -> str:
    """A pattern for any of the words, also where an escaped newline splits one."""
    spellings = (CONTINUATIONS.join(map(re.escape, word)) for word in words.split())
    return f"(?:{'|'.join(spellings)}){CONTINUATIONS}{WORD_END}"


_KEYWORD = keywords(
    "if then elif else fi while until for select do done case esac function coproc time { } [["
)
_NEGATION = rf"!{CONTINUATIONS}(?=[ \t\n;<>]|\Z|\((?![^\s)]*\)[^\s;&|)]))"  # `!(a)b` is a glob
TOKEN = rf"{_KEYWORD}|{_NEGATION}|;;&|;;|;&|;|&&|&(?!>)|\|\||\|&|\||\(\(|[()]"

_IN = re.compile(keywords("in"))
_DO = re.compile(keywords("do"))
_ESAC = re.compile(keywords("esac"))
_COMPOUND = re.compile(keywords("if while until for select case { [[") + r"|\(")
_COPROCESS_NAME = re.compile(rf"(?!{_COMPOUND.pattern})\w+[ \t]+(?={_COMPOUND.pattern})")
_TIME_OPTIONS = re.compile(r"(?:[ \t]+-p(?=\s))?(?:[ \t]+--(?=\s))?[ \t]*(?=[^-\s;&|)#])")
_ZSH_COMMAND = re.compile(r"(?:repeat|nocorrect|=\w+|\{[\w./-]+)[ \t]")  # bash would find no such program
_NO_COMMAND = re.compile(r"[ \t]*(?=[\n;#]|\Z)")
_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")


class Scanner(OutlineWriter):
    token = re.compile(TOKEN)

    def scan(self, closer: str) -> None:
        """Goes up to the closer, or to the end of the text, and leaves the closer unread."""
        source, text = self.source, self.source.text
        while not source.notes.exhausted():
            start = self.token_start = self.position = source.skip_blanks(self.position)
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
        self.finish()

    def take(self, token: str) -> None:
        match token:
            case "|" | "|&" | "&&" | "||" | ";" | "&":
                self.operator("|" if token == "|&" else token)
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
                self.position = self.token_start + 1
                self.open("(", Frame(")"))
            case "[[":
                self.command(*read_test(self.source, self.position))
            case "!":
                self.wrap(Not, Ends.PIPELINE)
                if self.accept(_NO_COMMAND):
                    self.command(Sequence(()), self.position)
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
        elif (parentheses := _PARENTHESES.match(self.source.text, end)) and _is_one_word(command):
            self.position = parentheses.end()
            self._define(command.words[0])
        else:
            self.command(command, end)

    def function(self) -> None:
        name = self.word()
        self.accept(_PARENTHESES)
        self._define(name)

    def _define(self, word: Word | Assignment) -> None:
        name = plain_text(word)
        if name is None and self.source.zsh:  # zsh would expand it
            self.source.fail("A function's name is not plain text", self.token_start)
        self.wrap(partial(Function, name or ""), Ends.COMMAND)
        self.position = skip_lines(self.source, self.position)
        if not (self.source.zsh or _COMPOUND.match(self.source.text, self.position)):
            self.source.unexpected(self.position)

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
        elif not _DO.match(self.source.text, self.position):
            self.short_loop_body()

    def short_loop_body(self) -> None:
        self.token_start = self.position
        self.unexpected()

    def otherwise(self, token: str) -> None:
        self.advance("fi", "else", Frame("fi", Ends.FI if token == "elif" else None))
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
        if self.reach("esac"):
            if falls_through:
                self.outline.falls_through.add(self.outline.offset)
            self.outline.add(";;")
            self._begin_arm()

    def _time(self) -> None:
        """`time X` is X. After a pipe, or with other options, it is the program of that name."""
        if self.outline.last == "|" or not self.accept(_TIME_OPTIONS):
            self.position = self.token_start
            self.simple_command()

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


def _is_one_word(command: Simple) -> bool:
    return len(command.words) == 1 and not (command.assignments or command.redirects)
