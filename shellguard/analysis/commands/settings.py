"""Options that a program also takes from its variables or its config file."""

import posixpath
import re

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import UNSEEN_SETTING, Call
from shellguard.analysis.context.processes import child_state
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.context.values import joined
from shellguard.programs.schema import Setting
from shellguard.programs.selectors import select
from shellguard.workspace import paths


def add_settings(settings: tuple[Setting, ...], call: Call, state: State, scope: Scope) -> None:
    """Gives the call these options as if they were typed, so that conditions and effects see them."""
    options = dict(call.invocation.options)
    for setting in settings:
        if setting.option not in options:
            value = _from_variables(setting, call, state, scope) or _from_files(setting, call, scope)
            if value:
                options[setting.option] = [value]
    call.invocation = replace(call.invocation, options=options)


def _from_variables(setting: Setting, call: Call, state: State, scope: Scope) -> str | None:
    for name in setting.variables.split():
        value = call.assignments.get(name)
        if value is None:
            inherited = scope.variable(name, child_state(state))
            if not isinstance(inherited, str) or marks.has_opaque(inherited):
                if inherited == marks.UNKNOWN:
                    call.signs.add(UNSEEN_SETTING)
                continue
            value = inherited
        return value or setting.if_empty
    return None


def _from_files(setting: Setting, call: Call, scope: Scope) -> str | None:
    """The nearest file decides. A path in it is relative to the folder where it was found."""
    if not setting.files or call.host != "here" or marks.has_mark(call.cwd):
        return None
    named = select(call.invocation, setting.file_option)
    cwd = paths.normalise(call.cwd)
    for folder in paths.lineage(cwd) if setting.in_parents else [cwd]:
        for name in named or setting.files.split():
            path = joined(folder, name)
            if marks.has_mark(path):
                continue
            if not setting.pattern:
                if scope.trace.workspace.exists(path):
                    return path
            elif (texts := scope.trace.files.texts("here", path)) and (
                match := re.search(setting.pattern, texts[-1].content, re.MULTILINE)
            ):
                base = posixpath.dirname(path) if named else folder
                value = posixpath.normpath(joined(base, match[1])) if setting.is_path else match[1]
                return None if setting.is_output and _is_ignored(joined(base, value), scope) else value
    return None


def _is_ignored(folder: str, scope: Scope) -> bool:
    folder = posixpath.normpath(folder)
    repository = scope.trace.workspace.repository(posixpath.dirname(folder))
    return repository is not None and repository.ignores(folder)
