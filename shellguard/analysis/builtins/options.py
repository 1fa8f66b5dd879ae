"""`set`, `shopt`, `setopt` and `emulate`: the options that change how a line is read."""

from collections.abc import Iterable

from msgspec.structs import replace

from shellguard.analysis.calls import Call
from shellguard.analysis.commands.outputs import environment_dump
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import ARGUMENTS, FOREIGN_EXPANSION, Result, State

_BY_LETTER = {
    "bash": {"e": "errexit", "a": "allexport", "u": "nounset", "f": "noglob"},
    "zsh": {"e": "errexit", "a": "allexport", "u": "nounset", "F": "noglob", "y": "shwordsplit"},
}
_KEPT_AS_NEGATIVES = ("glob", "unset")  # since these are on to begin with
_FOREIGN = ("shwordsplit", "ksharrays", "globsubst", "rcexpandparam")


def _switched(names: Iterable[str], is_on: bool, state: State) -> State:
    """zsh ignores case and underscores in a name, and takes `no` before it for the opposite."""
    options = set(state.options)
    for spelled in names:
        name = spelled.lower().replace("_", "")
        name, turns_on = name.removeprefix("no"), is_on is not name.startswith("no")
        if name in _KEPT_AS_NEGATIVES:
            name, turns_on = f"no{name}", not turns_on
        if turns_on:
            options.add(FOREIGN_EXPANSION if name in _FOREIGN else name)
        else:
            options.discard(name)
    return replace(state, options=frozenset(options))


def set_options(call: Call, state: State, scope: Scope) -> Result:
    words = list(reversed(call.invocation.argv[1:]))
    if not words:
        scope.write(environment_dump(call, scope), call)
    while words and words[-1].startswith(("-", "+")) and words[-1] not in ("-", "--"):
        letters = words.pop()
        names = [name for letter, name in _BY_LETTER[scope.dialect].items() if letter in letters]
        if "o" in letters and words:
            names.append(words.pop())
        state = _switched(names, letters.startswith("-"), state)
    if words:
        arguments = tuple(reversed(words[:-1] if words[-1] in ("-", "--") else words))
        state = state.assign({ARGUMENTS: arguments})
    return Result(state, None)


def switch(call: Call, state: State, scope: Scope) -> Result | None:
    """Each of these is no builtin in the other shell, and fails there."""
    name, options = call.invocation.argv[0], call.invocation.options
    if (name == "shopt") is not (scope.dialect == "bash"):
        return None
    if name == "shopt" and options.keys().isdisjoint(("-s", "-u")):
        return None
    switched = _switched(call.invocation.operands, name == "setopt" or "-s" in options, state)
    return Result(switched, switched)


def emulate(call: Call, state: State, scope: Scope) -> Result | None:
    if scope.dialect != "zsh" or "-c" in call.invocation.options or "zsh" in call.invocation.operands:
        return None
    return Result(_switched(_FOREIGN, True, state), None)
