"""An agent's read, write, edit or patch tool, as a call that the rules can judge like a redirect."""

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.analysis.context.values import joined
from shellguard.programs.registry import Programs
from shellguard.programs.schema import Action
from shellguard.request import Request
from shellguard.workspace import Workspace

_REDIRECT = ">"


def file_tool_call(request: Request, programs: Programs, workspace: Workspace) -> Call:
    cwd = marks.scrub(request.cwd)
    call = Call(programs.read((_REDIRECT,)), cwd, request.line, transparent=True)
    for given in request.effects:
        word, source = marks.scrub(given.path), given.source and joined(cwd, marks.scrub(given.source))
        if given.action is not Action.READ:
            call.effects.append(Effect(given.action, joined(cwd, word), word, source))
        elif workspace.is_secret(word):
            call.signs.add("prints-secret")
    return call
