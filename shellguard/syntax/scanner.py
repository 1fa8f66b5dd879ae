"""The lexer: splits bash text into keywords, operators and decoded commands, and writes the outline.

It checks no grammar. It only pairs openers with closers, since that tells which `)` ends a `$( )`, where a
`case` expects a pattern, and which newline ends a statement.
"""

import re
from functools import partial
from typing import Any, NamedTuple

from shellguard.syntax import limits, tree
from shellguard.syntax.build import plain_text, sequence
from shellguard.syntax.commands import read_patterns, read_simple, read_test, read_words
from shellguard.syntax.outline import Outline
from shellguard.syntax.redirects import read_redirect, skip_lines, skip_newline
from shellguard.syntax.source import CONTINUATIONS, WORD_END, Source
from shellguard.syntax.tree import Node, Sequence, Test, Word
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

IN = re.compile(keywords("in"))
_DO = re.compile(keywords("do"))
_ESAC = re.compile(keywords("esac"))
_COMPOUND = keywords("if while until for select case { [[") + r"|\("
_COPROCESS_NAME = re.compile(rf"[ \t]+(?!{_COMPOUND})\w+[ \t]+(?={_COMPOUND})")
_TIME_OPTIONS = re.compile(r"(?:[ \t]+-p(?=\s))?(?:[ \t]+--(?=\s))?[ \t]*(?=[^-\s;&|)#])")
_ZSH_COMMAND = re.compile(r"(?:repeat|nocorrect|=\w+|\{[\w./-]+)[ \t]")  # bash would find no such program
_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_SEMICOLON = re.compile(r"(?:[ \t]|\\\n)*+;")

_SHORT_OUTLINE = 32  # tokens; a longer line is parsed in pieces, which the cache is likelier to hold
_LINE_ENDS = ("", ";", "&", "stray")
_CLOSERS = {"if": "fi", "while": "done", "until": "done", "{": "}"}
NOTHING = Sequence(())


class Block(NamedTuple):
    """A construct that is still open."""

    closer: str  # in the text; "" if it ends with its first statement
    token: str  # that closes it in the outline
    start: int  # the index of its opener in the outline
    depth: int  # of nesting, outside it


class Scanner:
    token = re.compile(TOKEN)

    def __init__(self, source: Source, position: int) -> None:
        self.source = source
        self.position = self.token_start = position
        self.outline = Outline()
        self.statements: list[Node] = []  # of the outlines before this one
        self.blocks: list[Block] = []
        self.last = ""  # token in the outline
        self.after_command = False

    def scan(self, closer: str) -> Node:
        """Goes up to the closer, or to the end of the text, and leaves the closer unread."""
        source, text = self.source, self.source.text
        while not source.state.exhausted():
            start = self.token_start = self.position = source.skip_blanks(self.position)
            character = text[start : start + 1]
            if character == "#":
                self.position = source.skip_comment(start)
            elif character == "\n":
                self.position = skip_newline(source, start)
                self.end_statement()
                if not self.blocks and self.last in _LINE_ENDS:  # like bash, parse a line once it is complete
                    self._parse_outline()
                    if source.state.depth == 1 and not source.state.error:
                        source.state.runs_up_to = self.position
            elif not character or (character == closer and not any(block.closer for block in self.blocks)):
                break
            elif found := self.token.match(text, start):
                self.position = found.end()
                self.take(found[0].replace("\\\n", ""))
            else:
                self.simple_command()
        self.end_statement()
        self._parse_outline()
        return sequence(self.statements)

    def _parse_outline(self) -> None:
        """Adds its statements to the others, and begins a new one."""
        outline, self.outline, self.last = self.outline, Outline(), ""
        tokens = tuple(outline.tokens)
        if tokens in ((), ("c", ";")):  # with no structure to find, a cold start need not import bashlex
            self.statements += outline.values[:1]
            return
        from shellguard.syntax.grammar import parse_outline

        parsed = parse_outline(tokens, self.source.state.exhausted)
        if type(parsed) is not int:
            node = outline.to_tree(parsed)
        else:
            if parsed < len(tokens):
                self.source.unexpected(outline.positions[parsed])
            missing = f"`{self.blocks[-1].closer}`" if self.blocks and self.blocks[-1].closer else "A command"
            self.source.fail(f"{missing} is missing", self.position)
            node = outline.without_structure()
        self.statements += node.items if type(node) is Sequence else [node]

    def take(self, token: str) -> None:
        match token:
            case "|" | "|&" | "&&" | "||":
                self.add("|" if token == "|&" else token)
            case ";" if self.last == "!":
                self.end_statement()
            case ";" | "&":
                self._separate(token)
                if not self.blocks and len(self.outline.tokens) > _SHORT_OUTLINE:
                    self._parse_outline()
            case ";;" | ";&" | ";;&":
                self._end_arm(falls_through=token != ";;")
            case "then" | "elif" | "else" | "do":
                self.end_body()
                self.add(token)
                if token == "elif":  # which is one more `if` inside the last
                    self.source.state.depth += 1
            case "fi" | "done" | "}" | ")":
                self.close(token)
            case "esac":
                self._end_case()
            case "time":
                self._time()
            case _:
                self.begin(token)

    def begin(self, token: str) -> None:
        """The token starts a command."""
        match token:
            case "if" | "while" | "until" | "{":
                self.open(token, _CLOSERS[token])
            case "((" if arithmetic := read_arithmetic(self.source, self.position):
                self._test(Test((arithmetic[0],), arithmetic=True), arithmetic[1])
            case "(" | "((":
                self.position = self.token_start + 1
                self.open("(", ")", tree.Subshell)
            case "[[":
                self._test(*read_test(self.source, self.position))
            case "!" | "coproc":
                self._prefix(token)
            case "function":
                name = self.word()
                self.accept(_PARENTHESES)
                self._define(name)
            case "case":
                self._case()
            case "for" | "select":
                self.loop(self.loop_header())
            case _:
                self.add("stray")

    # Writing the outline

    def add(self, token: str, value: object = None) -> None:
        if self.last == "c" and token in ("c", "("):  # bashlex would take the `c` for a word or a name
            self.outline.add("stray", None, self.token_start)
        self.outline.add(token, value, self.token_start)
        self.last, self.after_command = token, token == "c"

    def open(self, opener: str, closer: str, value: object = None, token: str = "") -> None:
        """`token` closes it in the outline, if that is not the closer itself."""
        self.blocks.append(Block(closer, token or closer, len(self.outline.tokens), self.source.state.depth))
        self.source.state.depth += 1
        self.add(opener, value)

    def close(self, closer: str) -> None:
        self.end_body()
        if self.is_in(closer):
            self._close_innermost()
            self.end_compound()
        else:
            self.add("stray")

    def is_in(self, closer: str) -> bool:
        return bool(self.blocks) and self.blocks[-1].closer == closer

    def _close_innermost(self) -> None:
        block = self.blocks.pop()
        self.source.state.depth = block.depth
        self.add(block.token)

    def end_compound(self) -> None:
        """Reads the redirects that follow it."""
        source = self.source
        while not source.state.exhausted() and (
            found := read_redirect(source, source.skip_blanks(self.position))
        ):
            redirect, self.position = found
            self.add(">", redirect)
            self.add("x")
        self.after_command = True

    def _separate(self, separator: str) -> None:
        while self.after_command and self.is_in(""):
            self.add(";")
            self._close_innermost()
            self.after_command = True
        self.add(separator)

    def end_statement(self) -> None:
        if self.last == "!":  # it may stand alone
            self.add("c", NOTHING)
        if self.after_command:
            self._separate(";")

    def end_body(self) -> None:
        """A keyword that continues or closes a construct comes next."""
        self.end_statement()

    # Commands

    def simple_command(self) -> None:
        source, start = self.source, self.position
        source.state.looks_like_zsh |= bool(_ZSH_COMMAND.match(source.text, start))
        command, self.position = read_simple(source, start)
        is_one_word = len(command.words) == 1 and not (command.assignments or command.redirects)
        if self.position == start:
            self.add("stray")
            self.position += 1
        elif is_one_word and self.accept(_PARENTHESES):
            self._define(command.words[0])
        else:
            self.add("c", command)

    def _test(self, test: Test, end: int) -> None:
        """It is written as a group, since it is a compound command."""
        self.add("{")
        self.add("c", test)
        self.add(";")
        self.add("}")
        self.position = end
        self.end_compound()

    def _prefix(self, token: str) -> None:
        if self.outline.tokens[-limits.MAX_NESTING :].count("!") == limits.MAX_NESTING:
            self.source.state.limit = limits.TOO_DEEP
        if token == "!":
            self.add("!", tree.Not)
            return
        self.accept(_COPROCESS_NAME)
        if self.last != "|":  # where it is a process of its own already
            self.add("!", tree.Background)

    def _time(self) -> None:
        """`time X` is X. After a pipe, or with other options, it is the program of that name."""
        if self.last == "|" or not self.accept(_TIME_OPTIONS):
            self.position = self.token_start
            self.simple_command()

    def _define(self, word: object) -> None:
        name = plain_text(word)
        if name is None and self.source.zsh:  # zsh would expand it
            self.source.fail("A function's name is not plain text", self.token_start)
        self.add("x", partial(tree.Function, name or ""))
        self.add("(")
        self.add(")")
        self.position = skip_lines(self.source, self.position)

    def loop_header(self) -> object:
        """Gives the function that makes the loop from its body."""
        source = self.source
        start = source.skip_blanks(self.position)
        if source.text.startswith("((", start) and (arithmetic := read_arithmetic(source, start + 2)):
            self.position = arithmetic[1]
            return partial(tree.While, Test((arithmetic[0],), arithmetic=True))
        name, words = plain_text(self.word()) or "", None
        self.position = skip_lines(source, self.position)
        if self.accept(IN):
            words, self.position = read_words(source, self.position)
        return partial(tree.For, name, words)

    def loop(self, value: object) -> None:
        self.add("for", value)
        self.add("x")
        self.accept(_SEMICOLON)
        self.position = skip_lines(self.source, self.position)
        if self.accept(_DO):
            self.open("do", "done")

    def _case(self) -> None:
        self.open("{", "esac", partial(_case_of, self.word()), token="}")
        self.position = skip_lines(self.source, self.position)
        if not self.accept(IN):
            self.source.unexpected(self.position)
        self.add("c", NOTHING)  # so that the group is never empty
        self._begin_arm()

    def _begin_arm(self) -> None:
        self.position = skip_lines(self.source, self.position)
        if not _ESAC.match(self.source.text, self.position):
            patterns, self.position = read_patterns(self.source, self.position)
            self.end_statement()
            self.open("{", ";;", partial(tree.Arm, patterns), token="}")

    def _end_arm(self, falls_through: bool) -> None:
        if self._close_arm(falls_through):
            self._begin_arm()
        else:
            self.add("stray")

    def _close_arm(self, falls_through: bool) -> bool:
        """Whether one was open."""
        self.end_statement()
        if not self.is_in(";;"):
            return False
        index, values = self.blocks[-1].start, self.outline.values
        values[index] = partial(values[index], falls_through=falls_through)
        if self.last == "{":
            self.add("c", NOTHING)
            self.add(";")
        self._close_innermost()
        self.after_command = True
        return True

    def _end_case(self) -> None:
        self._close_arm(falls_through=False)
        self.close("esac")

    # Reading the text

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


def _case_of(subject: Word, arms: Any) -> tree.Case:
    return tree.Case(subject, arms.items[1:])
