"""Shortens a long Python program before it is parsed, since parsing is most of the cost of reading it."""

import re
from collections.abc import Callable, Iterator
from keyword import kwlist, softkwlist
from typing import NamedTuple

_STRING = "|".join(
    rf"{quote * 3}(?:[^{quote}\\]++|\\.|{quote}(?!{quote * 2}))*+(?:{quote * 3})?"
    rf"|{quote}(?:[^{quote}\\\n]++|\\.)*+{quote}?"
    for quote in "'\""
)
_LINE = rf"(?:[^\n'\"#\\]++|{_STRING}|#[^\n]*+|\\.?)*+"
_KEYWORD = "|".join((*kwlist, *softkwlist))
# A function, or a simple statement outside all blocks, goes on while its lines are indented further, are
# blank, or close its brackets.
_PIECE = re.compile(
    rf"(?P<indent>[ \t]*+)(?:(?:async )?def (?P<function>\w+)|(?<![ \t])(?!(?:{_KEYWORD})\b)(?=\w))"
    rf"(?P<rest>{_LINE}(?:\n(?=(?P=indent)[ \t)\]}}]|[ \t]*+[#\n]){_LINE})*+)\n?"
    rf"|{_LINE}\n?",
    re.DOTALL,
)
_PROSE = re.compile(rf"{_STRING}|#[^\n]*", re.DOTALL)
_has_formatted_call = re.compile(r"\{[^{}\n(]*+\(").search
_find_function_names = re.compile(r"def ([A-Za-z_]\w*) *[(\[]").findall
_SIGNS_TO_SPACES = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~", " "))


class _Piece(NamedTuple):
    match: re.Match[str]
    code: str  # without its strings and comments
    can_be_cut: bool


def outline(source: str, is_of_interest: Callable[[set[str]], bool]) -> str:
    """Leaves out what cannot matter to a call of interest. No line moves.

    An uninteresting function keeps only the names of the functions that it uses.
    """
    functions = set(_find_function_names(source)) - set(kwlist)
    pieces = list(_pieces(source))
    texts = [piece.match[0] for piece in pieces]
    needed: set[str] = set()
    # What a statement assigns may be needed by any function, but otherwise only by what follows it.
    for index in sorted(range(len(pieces)), key=lambda at: (_is_statement(pieces[at]), -at)):
        match, code, can_be_cut = pieces[index]
        names, line_breaks = _names_in(code), "\n" * match[0].count("\n")
        if not can_be_cut or is_of_interest(names):
            needed |= names
        elif match["function"]:
            used = ",".join(sorted(names & functions))
            texts[index] = f"{match['indent']}def {match['function']}():[{used}]{line_breaks}"
        elif names.isdisjoint(functions) and needed.isdisjoint(_names_in(code.rpartition("=")[0])):
            texts[index] = line_breaks
        else:
            needed |= names
    return "".join(texts)


def _pieces(source: str) -> Iterator[_Piece]:
    depth = 0
    for match in _PIECE.finditer(source):
        code = _PROSE.sub(_code_in, match["rest"] or match[0])
        before, depth = depth, depth + sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        yield _Piece(match, code, can_be_cut=match["rest"] is not None and before == depth == 0)


def _is_statement(piece: _Piece) -> bool:
    return piece.can_be_cut and not piece.match["function"]


def _names_in(code: str) -> set[str]:
    return set(code.translate(_SIGNS_TO_SPACES).split())


def _code_in(prose: re.Match[str]) -> str:
    may_be_formatted = prose.string[prose.start() - 1] in "fFrR"
    return prose[0] if may_be_formatted and _has_formatted_call(prose[0]) else " "
