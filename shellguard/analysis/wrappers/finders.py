"""`find` and `fd`."""

import re
from collections.abc import Iterable

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.effects import make_effect
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import CWD, State
from shellguard.analysis.context.values import joined
from shellguard.analysis.wrappers.templates import capped, filled, substituted, wrapped_scope
from shellguard.programs.find import FindAction, read_find, starting_points
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action
from shellguard.programs.selectors import select

_is_fd_exec = re.compile(r"-[a-zA-Z]*[xX]|--exec(-batch)?").fullmatch
_FD_NUL = ("-0", "--print0")
_FD_WIDENING_OPTIONS = frozenset({"-H", "--hidden", "-I", "--no-ignore", "-u", "--unrestricted", *_FD_NUL})


def run_find(call: Call, state: State, scope: Scope) -> bool:
    for action in read_find(call.invocation.argv):
        name, arguments, paths, tests = action
        for path, own in zip(paths, tests, strict=True):
            if marks.TESTED in path or marks.DESCEND in path:
                scope.trace.files.find_tests[joined(call.cwd, path)].append(own)
        if name == "-delete":
            call.effects += [make_effect(Action.DELETE, path, call, scope) for path in paths]
        elif name.startswith("-f"):
            call.effects.append(make_effect(Action.WRITE, arguments[0] or marks.UNKNOWN, call, scope))
        elif name in ("-print", "-print0"):
            scope.write(_listing(paths, ends_in_nul=name == "-print0"), call)
        elif name in ("-printf", "-ls"):
            scope.write(marks.UNKNOWN, call)
        elif arguments:
            _run_for_each(action, call, state, scope)
    return True


def _listing(paths: Iterable[str], ends_in_nul: bool) -> str:
    return "".join(path + ("\0" if ends_in_nul else "\n") for path in paths)


def _run_for_each(action: FindAction, call: Call, state: State, scope: Scope) -> None:
    moves = action.name.endswith("dir")
    inner = wrapped_scope(f"find {action.name}", scope, len(action.paths))
    for path in capped(list(action.paths), scope):
        found = joined(call.cwd, path) if moves else path
        there = state.assign({CWD: found.rpartition("/")[0] or "/"}) if moves else state
        scope.trace.launch(substituted(action.arguments, "{}", found, scope), there, inner)


def run_fd(call: Call, state: State, scope: Scope) -> bool:
    invocation, argv = call.invocation, call.invocation.argv
    # The command takes every word after --exec, whether or not it looks like an option.
    exec_at = next((at for at, word in enumerate(argv) if at and _is_fd_exec(word)), None)
    paths = _found_by_fd(scope.trace.programs.read(argv[:exec_at]))
    for path in paths:  # an earlier `find` may have tested the same pattern
        scope.trace.files.find_tests[joined(call.cwd, path)].append(())
    words = argv[exec_at + 1 :] if exec_at else tuple(select(invocation, "-x -X"))
    if not words:
        scope.write(_listing(paths, ends_in_nul=not invocation.options.keys().isdisjoint(_FD_NUL)), call)
        return True
    template = words[: words.index(";", 1)] if ";" in words[1:] else words
    for path in capped(paths, scope):
        scope.trace.launch(tuple(filled(template, (path,), str)), state, wrapped_scope("fd --exec", scope))
    return True


def _found_by_fd(search: Invocation) -> list[str]:
    pattern, *roots = search.operands or ("",)
    if "-g" in search.options:
        names = [marks.from_pattern(pattern)]
    elif extensions := select(search, "-e"):
        names = [f"{marks.STAR}.{extension.lstrip('.')}" for extension in extensions]
    else:
        takes_all = pattern in ("", ".") and search.options.keys() <= _FD_WIDENING_OPTIONS
        names = [marks.STAR if takes_all else marks.SOME]
    folders = [folder.rstrip("/") for root in roots or ["."] for folder in starting_points(root)]
    return [f"{folder}/{marks.DESCEND}/{name}" for folder in folders for name in names]
