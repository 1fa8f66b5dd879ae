"""Splits JavaScript, Perl, Ruby and PHP into tokens, which are source text: a string keeps its quotes.

One regular expression does it, since Pygments' lexers take 120 to 590 ms for 100 KB. Every closing delimiter
is optional, so that broken code is still read in one pass.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import accumulate

from propcache import cached_property

Tokens = Sequence[str]

_COMMENTS = {
    "javascript": r"//[^\n]*|/\*.*?(?:\*/|\Z)|#![^\n]*",
    "perl": r"#[^\n]*|(?<=\n)=[a-z].*?(?:\n=cut|\Z)|__(?:END|DATA)__.*",
    "ruby": r"#[^\n]*|(?<=\n)=begin.*?(?:\n=end|\Z)|__END__.*",
    "php": r"//[^\n]*|/\*.*?(?:\*/|\Z)|#[^\n]*|\?>.*?(?:<\?|\Z)",
}
# The kind of string that a quote or a prefix starts. Only a "raw" one has no interpolation.
_QUOTES = {"'": "raw", '"': "template", "`": "command"}
_STRING_KINDS = {
    "javascript": {"'": "raw", '"': "raw", "`": "template"},
    "perl": _QUOTES | {"q": "raw", "qq": "template", "qx": "command", "qw": "words"},
    "ruby": _QUOTES | {"%q": "raw", "%Q": "template", "%x": "command", "%w": "words"},
    "php": _QUOTES,
}
_DEPTHS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_STATEMENT_ENDS = {";", "if", "unless", "or", "and", "for", "foreach", "while", "do"}
_CONTINUING = {"+", ".", ",", "(", "[", "="}
_LONGEST_STATEMENT = 400  # tokens


def _until(quote: str) -> str:
    return rf"(?:[^{quote}\\]++|\\.)*+{quote}?"


def _delimited(parts: int = 1) -> str:
    """The body of Perl's q() or s///, or of Ruby's %w()."""
    brackets = [rf"\{a}(?:[^\{a}\{b}\\]|\\.|\{a}[^\{a}\{b}]*+\{b}?)*+\{b}?" for a, b in ("()", "[]", "{}")]
    repeated = [sign + _until(sign) * parts for sign in ("/", r"\|", "!", "#", "~")]
    return "(?:" + "|".join([*(f"(?:{body}){{1,{parts}}}" for body in brackets), *repeated]) + ")"


_HEREDOC = r"<<[<~-]?['\"]?(?P<tag>[A-Z_]++)['\"]?.*?(?:\n[ \t]*+(?P=tag)\b|\Z)"
_OWN_TOKENS = {
    "perl": [_HEREDOC, r"\$[#'\"`/]", f"(?:s|tr|y){_delimited(2)}", f"(?:m|q[qrwx]?){_delimited()}"],
    "ruby": [_HEREDOC, r"\$['\"`/]", f"%[qQrwx]{_delimited()}"],
    "php": [_HEREDOC],
}
_NAME = r"[$@]?[^\W\d][\w$]*"
_COMMON_TOKENS = [_NAME, *(quote + _until(quote) for quote in _QUOTES), r"\d+|::|->|[=!<>+.|]=|=[>~]|\|\||&&"]
# A slash after a value divides. After a sign or one of these words, it opens a regular expression.
_WORDS_BEFORE_REGEX = ("return", "if", "unless", "and", "or", "not", "while", "when", "split", "grep")
_BEFORE_REGEX = "|".join([r"(?<![\w$)\]}\"'`])", *(rf"(?<=(?<![\w$@]){w})" for w in _WORDS_BEFORE_REGEX)])
_REGEX = r"/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"

is_name = re.compile(_NAME).fullmatch
_split_string = re.compile(r"(%?[a-zQ]{1,2})?(\W)(.*).", re.DOTALL).fullmatch


@cache
def _scanner(language: str) -> re.Pattern[str]:
    tokens = "|".join([*_OWN_TOKENS.get(language, ()), *_COMMON_TOKENS])
    return re.compile(
        rf"(?P<regex_may_follow>(?=\s*+/)(?:{_BEFORE_REGEX}))?"
        rf"(?P<gap>(?:\s++|{_COMMENTS[language]})*+)"
        rf"(?P<token>{tokens}|(?(regex_may_follow){_REGEX}|//)|\S|\Z)",
        re.DOTALL,
    )


class Source:
    def __init__(self, language: str, text: str) -> None:
        self.language = language
        scanner = _scanner(language)
        parts, width = scanner.split(text), scanner.groups + 1
        self._gaps: list[str] = parts[2::width]  # the spaces and comments before each token
        self.tokens: list[str] = parts[3::width]  # the last is empty

    def line_of(self, index: int) -> int:
        return self._line_ends[index] - self.tokens[index].count("\n") + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(text.count("\n") for text in map(str.__add__, self._gaps, self.tokens)))

    def string(self, token: str) -> tuple[str | None, str]:
        """Its kind and what is inside its quotes. Any other token has no kind, and stays whole."""
        parts = _split_string(token)
        kind = parts and _STRING_KINDS[self.language].get(parts[1] or parts[2])
        return (kind, parts[3]) if parts and kind else (None, token)

    def bracketed(self, index: int) -> Tokens:
        """What is inside the bracket that opens there."""
        return expression(self.tokens[index + 1 : index + _LONGEST_STATEMENT])

    def rest_of_statement(self, start: int) -> Tokens:
        """Up to a semicolon, or to a line break that nothing carries the statement over."""
        tokens = self.tokens
        end, last = start, min(start + _LONGEST_STATEMENT, len(tokens))
        while end < last and tokens[end] not in (";", ""):
            if "\n" in self._gaps[end] and tokens[end - 1] not in _CONTINUING and tokens[end] not in ".+)]}":
                break
            end += 1
        return expression(tokens[start:end], _STATEMENT_ENDS)


def expression(tokens: Tokens, stops: Collection[str] = ()) -> Tokens:
    """The tokens before the first of `stops`, or an unopened closing bracket, outside all brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += _DEPTHS.get(token, 0)
        if depth < 0 or not token or (depth == 0 and token in stops):
            return tokens[:index]
    return tokens


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    parts: list[Tokens] = []
    while tokens:
        parts.append(expression(tokens, (separator,)))
        tokens = tokens[len(parts[-1]) + 1 :]
    return parts
