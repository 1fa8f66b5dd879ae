"""Splits JavaScript, Perl, Ruby and PHP into names, strings and signs, dropping comments and patterns.

Every closing delimiter is optional, so that broken code is still read in one pass.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

Kind = Literal["name", "sign", "raw", "template", "command", "words", "other"]


class Token(NamedTuple):
    kind: Kind  # "raw" and "template" are strings, without and with interpolation
    text: str
    line: int


def _quoted(quote: str) -> str:
    return rf"{quote}(?:[^{quote}\\]|\\.)*+{quote}?"


def _delimited(parts: int = 1) -> str:
    """The body of Perl's q() or s///, or of Ruby's %w()."""
    brackets = [rf"\{a}(?:[^\{a}\{b}\\]|\\.|\{a}[^\{a}\{b}]*+\{b}?)*+\{b}?" for a, b in ("()", "[]", "{}")]
    repeated = [sign + _quoted(sign).removeprefix(sign) * parts for sign in ("/", r"\|", "!", "#", "~")]
    return "(?:" + "|".join([*(f"(?:{body}){{1,{parts}}}" for body in brackets), *repeated]) + ")"


_BLOCK_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HEREDOC = r"<<[<~-]?['\"]?(?P<tag>[A-Z_]++)['\"]?.*?(?:\n[ \t]*+(?P=tag)\b|\Z)"
_SINGLE, _DOUBLE, _BACK = map(_quoted, "'\"`")

_GRAMMARS = {
    "javascript": {"skip": _BLOCK_COMMENT + "|#![^\n]*", "raw": f"{_SINGLE}|{_DOUBLE}", "template": _BACK},
    "perl": {
        "skip": r"#[^\n]*|(?<=\n)=[a-z].*?(?:\n=cut|\Z)|__(?:END|DATA)__.*",
        "other": rf"{_HEREDOC}|\$[#'\"`/]|(?:s|tr|y){_delimited(2)}|(?:m|qr){_delimited()}",
        "raw": f"{_SINGLE}|q{_delimited()}",
        "template": f"{_DOUBLE}|qq{_delimited()}",
        "command": f"{_BACK}|qx{_delimited()}",
        "words": f"qw{_delimited()}",
    },
    "ruby": {
        "skip": r"#[^\n]*|(?<=\n)=begin.*?(?:\n=end|\Z)|__END__.*",
        "other": rf"{_HEREDOC}|\$['\"`/]|%r{_delimited()}",
        "raw": f"{_SINGLE}|%q{_delimited()}",
        "template": f"{_DOUBLE}|%Q{_delimited()}",
        "command": f"{_BACK}|%x{_delimited()}",
        "words": f"%w{_delimited()}",
    },
    "php": {
        "skip": _BLOCK_COMMENT + r"|#[^\n]*|\?>.*?(?:<\?|\Z)",
        "other": _HEREDOC,
        "raw": _SINGLE,
        "template": _DOUBLE,
        "command": _BACK,
    },
}
_COMMON = {"name": r"[$@]?[^\W\d][\w$]*|\$", "number": r"\d+", "sign": r"::|->|=>|[=!<>+.|]=|=~|\|\||&&|\S"}
_KINDS: dict[str | None, Kind] = {"name": "name", "sign": "sign", "raw": "raw", "template": "template"}
_KINDS |= {"command": "command", "words": "words"}
_PATTERN = re.compile(r"/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?")
_WORDS_BEFORE_PATTERN = {"return", "if", "unless", "and", "or", "not", "while", "when", "split", "grep"}
_QUOTE_PREFIX = re.compile(r"%?[A-Za-z]*")


@cache
def _scanner(language: str) -> re.Pattern[str]:
    groups = _GRAMMARS[language] | _COMMON
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in groups.items()), re.DOTALL)


def _pattern_may_follow(previous: Token) -> bool:
    if previous.kind == "sign":
        return previous.text not in (")", "]", "}")
    return previous.kind == "name" and previous.text in _WORDS_BEFORE_PATTERN


def tokenize(language: str, text: str) -> Iterator[Token]:
    search = _scanner(language).search
    previous = Token("sign", ";", 1)
    position = counted = 0
    line = 1
    while match := search(text, position):
        position = match.end()
        if match.lastgroup == "skip":
            continue
        line += text.count("\n", counted, match.start())
        counted = match.start()
        kind, source = _KINDS.get(match.lastgroup, "other"), match[0]
        if source == "/" and _pattern_may_follow(previous) and (pattern := _PATTERN.match(text, counted)):
            kind, position = "other", pattern.end()
        elif kind not in ("name", "sign", "other"):
            source = _QUOTE_PREFIX.sub("", source, count=1)[1:-1]
        previous = Token(kind, source, line)
        yield previous
