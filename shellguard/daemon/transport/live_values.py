"""A shell's variables, aliases and functions: how the daemon asks for them, and reads what comes."""

import functools
import re
from collections.abc import Container

from shellguard.request import LiveValues, Wanted

_MAX_VALUES = 200
# A hook puts a variable's name into `eval`.
_is_variable_name = re.compile(r"[A-Za-z_]\w*", re.ASCII).fullmatch
_LISTED_WORD = re.compile(r"(?:\$'(?:[^'\\]|\\.)*+'|'[^']*+'|\\.|[^\s'\\])++", re.DOTALL)

Supplied = dict[tuple[str, str], list[str]]  # by kind and name, as in ("variable", "PATH")


def items_for(wanted: Wanted) -> list[str]:
    """In the form that shell/common/follow-up.sh reads."""
    items = [f"variable={name}" for name in wanted.variables if _is_variable_name(name)]
    items += [f"function={name}" for name in wanted.functions if _is_function_name(name)]
    return [*items, "exported="] if wanted.exported_names else items


def _is_function_name(name: str) -> bool:
    """A hook splits the list at spaces, and does not undo a reply's escapes."""
    return bool(name) and name.isprintable() and " " not in name and "\\" not in name


def room_for_values(live: LiveValues) -> int:
    return max(0, _MAX_VALUES - len(live.variables) - len(live.functions))


def read_live_values(supplied: Supplied, aliases: str, function_names: Container[str]) -> LiveValues:
    exported = supplied.get(("exported", ""))
    return LiveValues(
        variables={
            name: tuple(values) if len(values) > 1 else next(iter(values), None)
            for (key, name), values in supplied.items()
            if key == "variable"
        },
        aliases=_read_aliases(aliases),
        functions={
            name: "".join(values) or None for (key, name), values in supplied.items() if key == "function"
        },
        function_names=function_names,
        exported_names=None if exported is None else tuple("".join(exported).split()),
        can_supply_more=True,
    )


# A shell sends the same two listings with every line.
@functools.lru_cache(maxsize=16)
def _read_aliases(listing: str) -> dict[str, str]:
    """From what `alias` prints."""
    found = (word.partition("=") for word in _LISTED_WORD.findall(listing))
    return {_unquoted(name): _unquoted(value) for name, is_alias, value in found if is_alias}


def _unquoted(word: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        return {"n": "\n", "t": "\t"}.get(found[1], found[1])

    if word.startswith("$'"):  # zsh's way of listing a value that holds a newline
        return re.sub(r"\\(.)", unescaped, word[2:-1])
    return re.sub(r"'([^']*)'|\\(.)", r"\1\2", word)


class UnlistedFunctions:
    """Holds no name, and notes each that it is asked about."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def __contains__(self, name: object) -> bool:
        self.asked.add(str(name))
        return False


class _FunctionNames(frozenset[str]):
    """A shell leaves out the names that start with "_", since completion defines hundreds."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or str(name).startswith("_")


@functools.lru_cache(maxsize=16)
def read_function_names(listing: str) -> _FunctionNames:
    """Each row is a name, or "declare -f NAME"."""
    return _FunctionNames(row.rpartition(" ")[2] for row in listing.splitlines())
