"""`apply_patch`, which Codex puts on its shell's PATH."""

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.effects import make_effect
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.file_tools import with_settings_read
from shellguard.languages.patches import patch_effects


def run_apply_patch(call: Call, state: State, scope: Scope) -> bool:
    patch = next(iter(call.invocation.argv[1:]), call.stdin or "")
    for change in patch_effects(patch):
        effect = make_effect(change.action, change.path, call, scope, change.source)
        if effect.host == "here" and not marks.has_mark(effect.path + patch):
            effect = with_settings_read(effect, change, scope.trace.workspace)
        call.effects.append(effect)
    return False
