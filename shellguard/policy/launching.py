"""How a call is started: its folder, its variables and its wrappers, which together decide its target."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shellguard.analysis.calls import Call
from shellguard.programs.selectors import select

# These add nothing that decides what their command acts on.
_NEUTRAL = frozenset({"sh", "eval", "exec", "command", "builtin", "xargs", "parallel", "find", "fd"})
# These decide who runs a command, and can start any program.
_SETS_USER = frozenset({"sudo", "su"})


class Launch(NamedTuple):
    folder: str
    variables: dict[str, str]
    wrappers: list[str]  # the words between the variables and the program


def same_launch(calls: Sequence[Call], index: int) -> Launch | None:
    """Starts the call's program again with other arguments. None: no plain words can do that."""
    call = calls[index]
    wrappers = _wrappers(calls, index)
    if wrappers is None:
        return None
    folder = call.cwd
    for each in (call, *reversed(wrappers)):
        for step in reversed(_folder_options(each)):
            if not (step.startswith("/") or folder.endswith(f"/{step}")):
                return None  # a `cd` lies between the wrapper and the call
            folder = folder if step.startswith("/") else folder.removesuffix(f"/{step}")
    return _launch(call, folder, wrappers)


def launch_beside(calls: Sequence[Call], index: int, as_same_user: bool) -> Launch | None:
    """Starts another program in the folder where the call works."""
    wrappers = _wrappers(calls, index)
    if wrappers is None:
        return None
    kept = [each for each in wrappers if as_same_user and each.invocation.program in _SETS_USER]
    if any(map(_folder_options, kept)):
        return None
    return _launch(calls[index], calls[index].cwd, kept)


def _launch(call: Call, folder: str, wrappers: list[Call]) -> Launch:
    variables = (wrappers[0] if wrappers else call).assignments
    words = [word for wrapper in wrappers for word in wrapper.invocation.argv[: -wrapper.wrapped]]
    # Those that are set behind a wrapper stay behind it, since sudo would drop them.
    later = [f"{name}={value}" for name, value in call.assignments.items() if variables.get(name) != value]
    later = [word for word in later if word not in words]
    return Launch(folder, variables, [*words, "env", *later] if later else words)


def _folder_options(call: Call) -> list[str]:
    description = call.invocation.description
    return list(filter(None, select(call.invocation, description.chdir))) if description else []


def _wrappers(calls: Sequence[Call], index: int) -> list[Call] | None:
    """Outermost first. None: one of them does not take its command as its last words, as `su -c`."""
    found: list[Call] = []
    inner = calls[index]
    for outer in _callers(calls, index):
        if outer.invocation.program not in _NEUTRAL:
            if not outer.wrapped or outer.invocation.argv[-outer.wrapped :] != inner.invocation.argv:
                return None
            found.insert(0, outer)
        inner = outer
    return found


def _callers(calls: Sequence[Call], index: int) -> Iterator[Call]:
    """The programs that lead to the call, innermost first."""
    via = calls[index].via
    for depth in reversed(range(len(via))):
        at = next((at for at in reversed(range(index)) if len(calls[at].via) <= depth), None)
        if at is not None and " ".join(calls[at].invocation.path) == via[depth]:
            index = at
            yield calls[at]
