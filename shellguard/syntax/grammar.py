"""Has bashlex, a port of bash's grammar, parse an outline. Each node's position is a token's index.

bashlex builds its tables in memory when it is imported. That takes 80 ms, so import this on first use.
"""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any

from bashlex import errors, parser, state
from bashlex.tokenizer import eoftoken, token, tokentype, valid_reserved_first_command

_TOKEN_TYPES = {
    **valid_reserved_first_command,
    **{kind.value: kind for kind in tokentype},
    "c": tokentype.WORD,
    "x": tokentype.WORD,
    "stray": tokentype.COND_END,  # no rule accepts it without a `[[`
}
_LONGEST_CACHED = 200  # tokens


def _linear_parser() -> Any:
    """bashlex joins a pipeline from the right, in quadratic time. From the left, the tree is the same."""
    tables = copy(parser.yaccparser)
    action, goto = dict(tables.action), dict(tables.goto)
    after_pipe = goto[action[goto[0]["pipeline"]]["BAR"]]["newline_list"]
    after_stage = goto[after_pipe]["pipeline"]
    action[after_stage] = action[after_stage] | {"BAR": action[after_stage]["SEMICOLON"]}
    tables.action, tables.goto = action, goto
    return tables


_PARSER = _linear_parser()


class _Lexer:
    """Stands in for bashlex's own lexer, which misreads some words and can hang."""

    _expansionlimit = -1  # leave the words alone
    _parserstate = state.parserstate()
    redirstack = ()

    def __init__(self, tokens: tuple[str, ...], is_late: Callable[[], bool]) -> None:
        self.source = tokens
        self._remaining = enumerate((*tokens, "\n"))
        self._is_late = is_late

    def token(self) -> Any:
        index, text = next(self._remaining, (0, ""))
        if not text:
            return eoftoken
        return token(_TOKEN_TYPES["stray" if self._is_late() else text], text, (index, index + 1))


def _parse(tokens: tuple[str, ...], is_late: Callable[[], bool] = lambda: False) -> Any:
    lexer = _Lexer(tokens, is_late)
    try:
        # A parser keeps its stacks in itself, so each call needs its own. The tables are only read.
        return copy(_PARSER).parse(lexer=lexer, context=lexer)
    except errors.ParsingError as error:
        return error.position


_parse_cached = lru_cache(maxsize=1024)(_parse)


def parse_outline(tokens: tuple[str, ...], is_late: Callable[[], bool]) -> Any:
    """bashlex's tree, which callers share and must not change, or the index of the token that it rejects."""
    return _parse_cached(tokens) if len(tokens) <= _LONGEST_CACHED else _parse(tokens, is_late)
