"""Looks at JavaScript, Perl, Ruby or PHP only where asked, since splitting all of it into tokens is slow."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from propcache import cached_property

from shellguard.languages.tokens import (
    MEMBER_SIGNS,
    Token,
    Tokens,
    blanked,
    expression,
    is_sign,
    tokenize,
)

_MAX_EXPRESSION_TOKENS = 80
_LOOK_BACK = 200  # characters
_STATEMENT_ENDS = (";", "if", "unless", "or", "and", "for", "foreach", "while", "do")
_BEFORE_ARGUMENTS = re.compile(r"(?:\s*\.\s*sync)?\s*\(")
_first_word = re.compile(r"\W*([\w$]*)").match


class Source:
    """A position is the same in the text and in `code`, which lacks its strings, comments and patterns."""

    def __init__(self, language: str, text: str) -> None:
        self.language = language
        self.text = text
        self.code = blanked(language, text)

    def line_at(self, position: int) -> int:
        return bisect_left(self._line_breaks, position) + 1

    @cached_property
    def _line_breaks(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def tokens_from(self, position: int) -> Iterator[Token]:
        return islice(tokenize(self.language, self.text, position), _MAX_EXPRESSION_TOKENS)

    def owner_of(self, position: int) -> str | None:
        """Where a member is named, the word before it: `fs` in both `fs.rm` and `require("fs").rm`."""
        start = max(position - _LOOK_BACK, 0)
        before = self.code[start:position].rstrip()
        if not before.endswith(MEMBER_SIGNS[self.language]):
            return None
        end = start + len(before.rstrip(".:->").rstrip())
        word = _first_word(self.text[start:end][::-1])
        return word[1][::-1] if word else ""

    def rest_of_statement(self, position: int) -> Tokens:
        """Up to a semicolon, or to a line break that nothing carries the statement over."""
        return expression(_until_line_ends(self.tokens_from(position)), _STATEMENT_ENDS)

    def arguments_at(self, position: int) -> Tokens:
        """Of the call whose name ends there."""
        if bracket := _BEFORE_ARGUMENTS.match(self.code, position):
            return expression(self.tokens_from(bracket.end()))
        return self.rest_of_statement(position) if self.language != "javascript" else []


def _until_line_ends(tokens: Iterator[Token]) -> Iterator[Token]:
    is_carried_over = True
    for token in tokens:
        if token.starts_line and token.kind != "sign" and not is_carried_over:
            return
        is_carried_over = is_sign(token, "+", ".", ",", "(", "[")
        yield token
