"""zsh's short and alternate forms, written into the outline as the bash forms that do the same.

A function whose body is a simple command, as in `f() echo`, is left out, so a line with one is an ask.
"""

import re
from functools import partial

from shellguard.syntax.build import plain
from shellguard.syntax.commands import read_parenthesised, read_words
from shellguard.syntax.scanner import IN, NOTHING, TOKEN, Scanner, keywords
from shellguard.syntax.tree import For, Function, Sequence, Simple, Test, While

_ANONYMOUS = "(anon)"  # zsh's own name for a function that has none
_SPELLINGS = {"&|": "&", "&!": "&", ";|": ";&", "end": "done", "nocorrect": "time"}
_BODY_OPENERS = ("if", "then", "elif", "else", "while", "until", "do", "{", "(")

_ALWAYS = re.compile(r"[ \t]+always[ \t\n]*\{")
_ELIF = re.compile(r"[ \t]*elif(?=\s)")
_ELSE = re.compile(r"[ \t]*else\s*\{")
_ANONYMOUS_BODY = re.compile(r"[ \t]*(?:\([ \t]*\))?\s*\{")
_LOOP_NAMES = re.compile(r"[ \t]*(\w+)((?:[ \t]+(?!(?:in|do)\b)\w+)*)[ \t]*")


class ZshScanner(Scanner):
    token = re.compile(rf"&[|!]|;\||\([ \t]*\)|[{{}}]|{keywords('repeat foreach end nocorrect')}|{TOKEN}")

    def take(self, token: str) -> None:
        if token != ";" or self.after_command or self.last == "!":
            super().take(_SPELLINGS.get(token, token))

    def end_body(self) -> None:
        if self.last in _BODY_OPENERS:  # zsh allows an empty one
            self.add("c", NOTHING)
        self.end_statement()

    def begin(self, token: str) -> None:
        if self._begin_short_body(closer="}" if token == "{" else "") and token == "{":
            return
        if token == "repeat":
            self.loop(partial(While, Test((self.word(),), arithmetic=True)))
        elif token == "foreach":
            super().loop(self.loop_header())
            if self.last != "do":
                self.open("do", "done")
        elif (token == "function" or token.endswith(")")) and self.accept(_ANONYMOUS_BODY):
            self.open("{", "}", _ANONYMOUS)
        else:
            super().begin(token)

    def simple_command(self) -> None:
        self._begin_short_body(closer="")
        super().simple_command()

    def _begin_short_body(self, closer: str) -> bool:
        """A command straight after a condition is the body: `if [[ -f x ]] { … }`."""
        if not (self.after_command and (self.is_in("fi") or self.is_in("done"))):
            return False
        self.add(";")
        self.add("then" if self.is_in("fi") else "do")
        self.blocks[-1] = self.blocks[-1]._replace(closer=closer)
        return True

    def close(self, closer: str) -> None:
        self.end_body()
        if closer != "}" or not self.is_in("}"):
            super().close(closer)
            return
        block = self.blocks[-1]
        if block.token == "fi" and self.accept(_ELIF):
            self.blocks[-1] = block._replace(closer="fi")
            self.take("elif")
        elif block.token == "fi" and self.accept(_ELSE):
            self.add("else")
        elif not self.accept(_ALWAYS):  # whose commands simply follow the group's own
            if self.outline.values[block.start] is _ANONYMOUS:
                self._call_at_once(block.start)
            super().close(closer)

    def _call_at_once(self, index: int) -> None:
        """An anonymous function gets the words that follow its body."""
        line = self.source.line_at(self.position)
        arguments, self.position = read_words(self.source, self.position)
        call = Simple((), (plain(_ANONYMOUS), *arguments), (), _ANONYMOUS, line)
        self.outline.values[index] = lambda body: Sequence((Function(_ANONYMOUS, body), call))

    def loop_header(self) -> object:
        """`for x (a b)`, and `for key value in …`, which is read as if the first name took every word."""
        names = _LOOP_NAMES.match(self.source.text, self.position)
        if names and self.source.text.startswith("(", names.end()):
            words, self.position = read_parenthesised(self.source, names.end())
        elif names and names[2] and (keyword := IN.match(self.source.text, names.end())):
            words, self.position = read_words(self.source, keyword.end())
        else:
            return super().loop_header()
        return partial(For, names[1], words)

    def loop(self, value: object) -> None:
        super().loop(value)
        if self.last != "do" and not self.source.text.startswith("{", self.position):
            self.open("do", "", token="done")
