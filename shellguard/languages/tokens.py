"""Splits JavaScript, Perl, Ruby and PHP into names, strings and signs, dropping comments and patterns.

Every closing delimiter is optional, so that broken code is still read in one pass.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, get_args

from msgspec import Struct

Kind = Literal["name", "sign", "raw", "template", "command", "words", "other"]


class Token(Struct, gc=False):
    kind: Kind  # "raw" and "template" are strings, without and with interpolation
    text: str
    starts_line: bool


Tokens = Sequence[Token]

NAME = r"[$@]?[^\W\d][\w$]*|\$"
MEMBER_SIGNS = {"javascript": (".",), "ruby": (".", "::"), "perl": ("::", "->"), "php": ("::", "->")}

_DEPTHS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def is_sign(token: Token, *signs: str) -> bool:
    return token.kind == "sign" and token.text in signs


def expression(tokens: Iterable[Token], stops: tuple[str, ...] = ()) -> list[Token]:
    """The tokens before the first of `stops`, or an unopened closing bracket, outside all brackets."""
    taken, depth = [], 0
    for token in tokens:
        if token.kind == "sign":
            depth += _DEPTHS.get(token.text, 0)
        if depth < 0 or (depth == 0 and token.text in stops and token.kind in ("sign", "name")):
            break
        taken.append(token)
    return taken


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    parts: list[Tokens] = []
    start = 0
    while start < len(tokens):
        parts.append(expression(tokens[start:], (separator,)))
        start += len(parts[-1]) + 1
    return parts


def _quoted(quote: str) -> str:
    return rf"{quote}(?:[^{quote}\\]++|\\.)*+{quote}?"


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
# Nothing in a grammar starts with one of these, so a run of them is passed over in one step.
_PLAIN_SIGNS = r"[\s(){}\[\],;:.+*!&|>-]"
_COMMON = {"name": NAME, "number": r"\d+", "sign": r"::|->|=>|[=!<>+.|]=|=~|\|\||&&|//?|\S"}
_KINDS: dict[str | None, Kind] = {kind: kind for kind in get_args(Kind)}
_PATTERN = re.compile(r"/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?")
_WORDS_BEFORE_PATTERN = ("return", "if", "unless", "and", "or", "not", "while", "when", "split", "grep")
_ends_in_value = re.compile(
    r"(?<=[\w$)\]}\"`])" + "".join(rf"(?<!(?<![\w$@]){word})" for word in _WORDS_BEFORE_PATTERN)
).match
_QUOTED = {"raw", "template", "command", "words"}
_QUOTE_PREFIX = re.compile(r"%?[A-Za-z]*")


def _choice(groups: dict[str, str]) -> str:
    return "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in groups.items())


@cache
def _token_scanner(language: str) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:{_choice(_GRAMMARS[language] | _COMMON)})", re.DOTALL)


@cache
def _code_scanner(language: str) -> re.Pattern[str]:
    """Matches code up to the next thing that is, or may be, no code."""
    quoted = _choice(_GRAMMARS[language] | {"slash": "//?"})
    return re.compile(rf"{_PLAIN_SIGNS}*+(?:(?:{NAME}|.){_PLAIN_SIGNS}*+)*?(?:{quoted}|\Z)", re.DOTALL)


def _pattern_at(text: str, slash: int, before: str) -> re.Match[str] | None:
    """After a value, a slash divides. `before` is the code that precedes it."""
    return None if _ends_in_value(before, len(before)) else _PATTERN.match(text, slash)


def tokenize(language: str, text: str, position: int = 0) -> Iterator[Token]:
    next_token = _token_scanner(language).match
    before, previous_end = "", position
    while match := next_token(text, position):
        position, group = match.end(), match.lastgroup or ""
        if group == "skip":
            continue
        source, start = match[group], match.start(group)
        if source[0] == "/" and (pattern := _pattern_at(text, start, before)):
            group, position = "other", pattern.end()
        inside = _QUOTE_PREFIX.sub("", source, count=1)[1:-1] if group in _QUOTED else source
        yield Token(_KINDS.get(group, "other"), inside, "\n" in text[previous_end:start])
        before, previous_end = source if group in _COMMON else '"', position


def blanked(language: str, text: str) -> str:
    """Of the same length, with spaces for a comment, and quotes for a string or a pattern.

    A command in quotes starts with a backquote.
    """
    next_code = _code_scanner(language).match
    pieces: list[str] = []
    position, before = 0, ""
    while (match := next_code(text, position)) and (group := match.lastgroup):
        start, end = match.span(group)
        code = text[position:start]
        before = code.rstrip() or before
        if group == "slash" and (pattern := _pattern_at(text, start, before)):
            group, end = "other", pattern.end()
        if group == "skip":
            blank = " " * (end - start)
        elif group == "slash":
            blank = before = match[group]
        else:
            blank = before = ("`" if group == "command" else '"').ljust(end - start, '"')
        pieces += code, blank
        position = end
    return "".join(pieces) + text[position:]
