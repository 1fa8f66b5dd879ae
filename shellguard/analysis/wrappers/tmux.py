"""`tmux send-keys`."""

from shellguard.analysis.calls import Call
from shellguard.analysis.commands.scripts import run_shell
from shellguard.analysis.context.processes import child_state
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.wrappers.templates import wrapped_scope

_KEYS = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "KPEnter": "\n", "Space": " ", "C-c": "", "C-u": ""}


def run_sent_keys(call: Call, state: State, scope: Scope) -> bool:
    if call.invocation.path[1:] != ("send-keys",):
        return False
    typed, entered, _ = "".join(_KEYS.get(key, key) for key in call.invocation.operands).rpartition("\n")
    if entered:
        # The pane may hold any program, so text that is no shell line is not an unread one.
        problem = scope.trace.problem
        run_shell(typed, child_state(state), wrapped_scope("tmux send-keys", scope).capturing())
        scope.trace.problem = problem
    return False
