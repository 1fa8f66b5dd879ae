"""`cd`, `pushd` and `popd`."""

import posixpath

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import CWD, Result, State
from shellguard.analysis.context.values import joined
from shellguard.analysis.context.variables import Inherited, items
from shellguard.analysis.limits import PATH_TOO_LONG, is_too_long
from shellguard.programs.schema import Action

_STACK = "DIRSTACK"
_CALLS_SEARCHED = 200
_MAKING_NO_FOLDER = frozenset({"ls", "cat", "grep", "echo", "printf", "stat", "rm", "rmdir", "find"})


def change_folder(call: Call, state: State, scope: Scope) -> Result:
    program, operands = call.invocation.program, call.invocation.operands
    stack = state.stored(_STACK)
    scope.note_read(_STACK, stack)
    pushed = stack if isinstance(stack, tuple) else ()
    if program in ("pushd", "popd") or operands == ("-",):
        scope.write(marks.UNKNOWN, call)
    if program == "popd":
        popped = _moved(state, pushed[0] if pushed else marks.UNKNOWN).assign({_STACK: pushed[1:]})
        return Result(popped, None if pushed else popped)
    unmoved = state
    if program == "pushd":
        state = state.assign({_STACK: (call.cwd, *pushed)})
        operands = operands or (marks.UNKNOWN,)
    if operands and operands[0] != "-":
        word = operands[0]
    else:
        word = "".join(items(scope.variable("OLDPWD" if operands else "HOME", state))) or marks.UNKNOWN
    path = joined(call.cwd, word) if word else call.cwd
    if is_too_long(path):
        raise scope.limit_error(PATH_TOO_LONG)
    if marks.has_mark(path):
        moved = _moved(state, path.replace(marks.UNSET, marks.UNKNOWN).rstrip("/"))
        # Nothing says that it fails, so the folder that it would stay in is not held against the line.
        return Result(moved, moved if marks.has_opaque(path) else None)
    folder = "/" + posixpath.normpath(path).lstrip("/")  # `cd` takes `..` by name, not through links
    is_unseen = call.host != "here" or scope.trace.workspace.disk.is_blind
    if is_unseen or scope.trace.files.is_folder(folder) or _is_expected(path, scope):
        return Result(_moved(state, folder), None)
    is_for_value = "$( )" in scope.via[-1:]
    return Result(None if is_for_value else _moved(state, folder), unmoved)


def _moved(state: State, folder: str) -> State:
    return state.assign({CWD: folder, "OLDPWD": state.variables[CWD], "PWD": Inherited.VALUE})


def _is_expected(path: str, scope: Scope) -> bool:
    """Whether the line has tested for the folder, or run something that names it, such as `git clone`."""
    missing = posixpath.normpath(path)
    if scope.trace.workspace.exists(missing) and not scope.trace.workspace.is_folder(missing):
        return False
    if path in scope.trace.tested_paths:
        return True
    while (parent := posixpath.dirname(missing)) != missing and not scope.trace.workspace.is_folder(parent):
        missing = parent
    name = posixpath.basename(missing)
    for call in reversed(scope.trace.calls[-_CALLS_SEARCHED:]):
        if any(one.action is Action.DELETE_TREE and one.path.rstrip("/") == missing for one in call.effects):
            return False
        if not call.transparent and call.invocation.program not in _MAKING_NO_FOLDER:
            names = (part for word in call.invocation.argv[1:] for part in word.split("/"))
            if any(part == name or part.startswith(name + ".") for part in names):
                return True
    return False
