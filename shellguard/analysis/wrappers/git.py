"""git's aliases, from `-c alias.NAME=…` or from its config."""

from functools import partial

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.scripts import run_as_script, run_shell
from shellguard.analysis.context.processes import child_state
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import CWD, State
from shellguard.analysis.wrappers.templates import wrapped_scope
from shellguard.programs.selectors import select


def run_git_alias(call: Call, state: State, scope: Scope) -> bool:
    invocation, workspace = call.invocation, scope.trace.workspace
    if invocation.path[1:] or not invocation.operands:
        return False
    name = invocation.operands[0]
    label = f"git alias {name}"
    pairs = (setting.partition("=") for setting in select(invocation, "^-c"))
    settings = {key.lower(): value for key, _, value in pairs}
    given = settings.pop(f"alias.{name.lower()}", None)
    is_local = call.host == "here" and not marks.has_mark(call.cwd + name)
    alias = given or (workspace.git_alias(call.cwd, name) if is_local else None)
    if not alias or label in scope.expanding:
        return False

    is_shell_code = alias.startswith("!")
    if is_shell_code and is_local:
        state = state.assign({CWD: workspace.git_root(call.cwd) or call.cwd})
    arguments = invocation.argv[invocation.argv.index(name, 1) + 1 :]
    text = (alias[1:] if is_shell_code else f"git {alias}") + (' "$@"' if arguments else "")
    run = partial(run_shell, text, child_state(state, (name, *arguments)))
    inner = replace(wrapped_scope(label, scope), expanding=scope.expanding | {label})
    if is_shell_code and not given:
        run_as_script(label, run, call, inner)
    else:
        run(inner)
        call.transparent = not settings  # any other setting may change what git runs
    return True
