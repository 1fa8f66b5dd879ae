"""Where zsh's control flow is irregular. It is not modelled: what it affects is unknown from there on."""

from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State
from shellguard.syntax import tree
from shellguard.syntax.build import plain_text

RUNNING_TEXT = ("eval", "source", ".")
_JUMPS = ("break", "continue", "return")
_REGULAR = (tree.Simple, tree.Test, tree.Pipeline)


def _name(node: tree.Node) -> str | None:
    return plain_text(node.words[0]) if type(node) is tree.Simple and node.words else None


def without_sure_errexit(node: tree.Node, result: Result, scope: Scope) -> Result:
    """`set -e` can overlook a failed function or `eval`, and a failure that follows a group in a chain."""
    ok, failed = result
    if scope.tested and type(node) not in _REGULAR:
        return Result(ok and ok.with_uncertain("errexit"), failed and failed.with_uncertain("errexit"))
    if failed and (_name(node) in RUNNING_TEXT or _name(node) in failed.functions):
        return Result(ok, failed.with_uncertain("errexit"))
    return result


def before_chain(node: tree.AndOr, state: State) -> State:
    """In `{ break; } && x=1`, zsh still assigns before it leaves."""
    commands = [node.first, *(command for _, command in node.rest)]
    if all(type(command) in _REGULAR and _name(command) not in _JUMPS for command in commands[:-1]):
        return state
    bare = (command for command in commands[1:] if type(command) is tree.Simple and not command.words)
    names = [one.name for command in bare for one in command.assignments]
    return state.losing_track_of(names)
