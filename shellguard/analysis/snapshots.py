"""The wrapper that a coding agent puts around each command: `source SNAPSHOT && eval '…'`.

The snapshot restores the user's own shell, so it is read for its aliases and functions, and what it
sets up is not held against the command.
"""

from msgspec.structs import replace

from shellguard.analysis.calls import ASSIGNMENT, Call
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State
from shellguard.syntax import tree
from shellguard.syntax.build import members, plain_text

_SOURCING = ("source", ".")
# Claude Code's snapshot makes these run its own builds of the programs, which take the same options.
_STAND_INS = ("find", "grep", "rg", "pkill")


def is_wrapper(line: tree.Node) -> bool:
    """One that reports its folder may have no snapshot."""
    commands = [node for node in members(line) if isinstance(node, tree.Simple) and node.words]
    names = [plain_text(command.words[0]) for command in commands]
    if "eval" not in names:
        return False
    reports_its_folder = commands[-1].source.startswith("pwd -P >|")
    return reports_its_folder or (names[0] in _SOURCING and "snapshot" in commands[0].source.lower())


def find_snapshot(wrapper: tree.Node) -> tree.Simple | None:
    first = next(node for node in members(wrapper) if isinstance(node, tree.Simple) and node.words)
    return first if plain_text(first.words[0]) in _SOURCING else None


def load_snapshot(argv: tuple[str, ...], state: State, scope: Scope) -> Result:
    calls = scope.trace.calls
    first = len(calls)
    loaded = scope.trace.launch(argv, state, scope).either or state
    for call in calls[first:]:
        call.is_plumbing = True
    scope.trace.inheritance.aliases |= loaded.aliases
    variables = loaded.variables.updated({}, removed=["PATH"])
    functions = {
        name: definitions
        for name, definitions in loaded.functions.items()
        if not (name in _STAND_INS and "/shell-snapshots/" in argv[-1])
    }
    loaded = replace(loaded, variables=variables, functions=functions, aliases={}, exported=state.exported)
    return Result(loaded, None)


def excuse_bookkeeping(calls: list[Call]) -> None:
    """The wrapper sets variables before the command, and ends with `pwd >| FILE` to say where it left off."""
    evals = [index for index, call in enumerate(calls) if call.invocation.program == "eval" and not call.via]
    for call in calls[: max(evals, default=0)]:
        call.is_plumbing |= call.invocation.program == ASSIGNMENT
    if len(calls) >= 2 and calls[-1].invocation.program == "pwd" and not calls[-1].via:
        for call in calls:
            call.is_plumbing |= call.source == calls[-1].source and not call.via
