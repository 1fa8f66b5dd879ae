"""Redirects, and the here-documents that follow them on later lines."""

import re

from msgspec.structs import force_setattr

from shellguard.syntax import contexts, limits
from shellguard.syntax.escapes import decode_escapes
from shellguard.syntax.globs import NUMBER_RANGE
from shellguard.syntax.source import CONTINUATIONS, PendingDocument, Source
from shellguard.syntax.tree import Literal, Redirect, Word
from shellguard.syntax.words import read_in, read_word

_DESCRIPTOR = r"(?:(?:(?P<number>[0-9]{1,9})|(?P<variable>\{[A-Za-z_]\w*\}))(?=[<>]))?"
_OPERATOR = r"<<<|<<-|<<|<>|<&|>>|>\||>&|[<>](?!\()|&>>?"
_REDIRECT = re.compile(rf"{_DESCRIPTOR}(?P<operator>{_OPERATOR})")
_ZSH_REDIRECT = re.compile(
    rf"{_DESCRIPTOR}(?!{NUMBER_RANGE.pattern})(?P<operator>(?:&>>?|>>?&?)[|!]|>>&|{_OPERATOR})"
)
_SPELLINGS = {
    "<<-": "<<",
    ">!": ">|",
    **dict.fromkeys((">>|", ">>!"), ">>"),
    **dict.fromkeys(("&>|", "&>!", ">&|", ">&!"), "&>"),
    **dict.fromkeys(("&>>|", "&>>!", ">>&", ">>&|", ">>&!"), "&>>"),
}
_FIRST_FREE_DESCRIPTOR = 10  # what `{name}>file` opens
_NO_DOCUMENT = Word((Literal("", quoted=True),))
_QUOTING = re.compile(r"""\\\n|\\(.)|\$'((?:[^'\\]|\\.)*)'|'([^']*)'|\$?"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:([$`"\\])|\n)')
_CONTINUATION = re.compile(r"(\\\\)|\\\n")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


def read_redirect(source: Source, start: int) -> tuple[Redirect, int] | None:
    found = (_ZSH_REDIRECT if source.zsh else _REDIRECT).match(source.text, start)
    if not found:
        return None
    operator = _SPELLINGS.get(found["operator"], found["operator"])
    descriptor = int(found["number"]) if found["number"] else None
    if found["variable"]:
        descriptor = _FIRST_FREE_DESCRIPTOR
    position = source.skip_blanks(found.end())
    target, end = read_word(source, position)
    if end == position or source.text[position] == "#":
        source.fail(f"`{found['operator']}` has no target", start)
    source.state.looks_like_zsh |= source.text.startswith("!", found.end())
    redirect = Redirect(operator, _NO_DOCUMENT if operator == "<<" else target, descriptor)
    if operator == "<<":
        typed = source.text[position:end]
        delimiter = _QUOTING.sub(_unquoted, typed)
        expands = delimiter == typed.replace("\\\n", "")
        source.pending.append(PendingDocument(redirect, delimiter, expands, found["operator"] == "<<-"))
    return redirect, end


def skip_newline(source: Source, position: int) -> int:
    """Steps over a newline and the documents that start after it."""
    position += 1
    if source.pending:
        pending, source.pending = source.pending, []
        for document in pending:
            position = _read_document(source, min(position, len(source.text)), document)
    return min(position, len(source.text))


def skip_lines(source: Source, position: int) -> int:
    """Steps over blanks, comments and newlines."""
    while True:
        position = source.skip_blanks(position)
        if source.text.startswith("#", position):
            position = source.skip_comment(position)
        if not source.text.startswith("\n", position) or source.state.exhausted():
            return position
        position = skip_newline(source, position)


def _unquoted(quoting: re.Match[str]) -> str:
    escaped, with_escapes, single, double = quoting.groups("")
    return (
        escaped or single or decode_escapes(with_escapes, zsh=False) or _ESCAPE_IN_QUOTES.sub(r"\1", double)
    )


def _read_document(source: Source, start: int, document: PendingDocument) -> int:
    if len(document.delimiter) > limits.MAX_DELIMITER:
        source.state.limit = limits.DELIMITER_TOO_LONG
    if source.state.exhausted():
        return len(source.text)
    end, resume = _find_delimiter(source, start, document)
    text = source.text[start:end]
    if document.expands and "\\\n" in text:
        text = _CONTINUATION.sub(r"\1", text)
    if document.strips_tabs:
        text = _LEADING_TABS.sub("", text)
    body = Word((Literal(text, quoted=True),))
    if document.expands and text:
        body, _ = read_in(source.inner(text, start), 0, contexts.DOCUMENT)
    # The redirect is already part of its command, which ended before the document began.
    force_setattr(document.redirect, "target", body)
    return resume


def _find_delimiter(source: Source, start: int, document: PendingDocument) -> tuple[int, int]:
    """Where the document ends and where commands resume. The end of the text also ends a document."""
    gap = CONTINUATIONS if document.expands else ""
    indent = rf"(?:\t{gap})*" if document.strips_tabs else ""
    delimiter = "".join(re.escape(character) + gap for character in document.delimiter)
    # Inside `$( )`, bash also stops at a line that starts with the delimiter and has a `)` on it.
    parenthesis = r"|(?=[^\n]*\))" if source.in_substitution and not source.zsh else ""
    last_line = re.compile(rf"\n{gap}{indent}{delimiter}(?:(?=\n|\Z){parenthesis})")
    for line in last_line.finditer(source.text, start - 1):
        if not (document.expands and _is_continued(source.text, start, line.start())):
            return line.start() + 1, line.end() + (1 if source.text.startswith("\n", line.end()) else 0)
    return len(source.text), len(source.text)


def _is_continued(text: str, start: int, newline: int) -> bool:
    position = newline
    while position > start and text[position - 1] == "\\":
        position -= 1
    return (newline - position) % 2 == 1
