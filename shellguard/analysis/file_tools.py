"""An agent's read, write, edit or patch tool, as a call that the rules can judge like a redirect."""

from shellguard import marks
from shellguard.analysis.calls import REDIRECT, Call, Effect
from shellguard.analysis.context.values import joined
from shellguard.analysis.files.tracker import FileTracker
from shellguard.languages import agent_settings
from shellguard.programs.registry import Programs
from shellguard.programs.schema import Action
from shellguard.request import FileEffect, Request
from shellguard.workspace import Workspace


class SettingsChange(Effect, frozen=True):
    """An effect on an agent's settings file whose new text is known."""

    disables_hook: bool = False


def file_tool_call(request: Request, programs: Programs, workspace: Workspace, files: FileTracker) -> Call:
    call = Call(programs.read((REDIRECT,)), marks.scrub(request.cwd), request.line, transparent=True)
    for given in request.effects:
        word, source = marks.scrub(given.path), given.source and joined(call.cwd, marks.scrub(given.source))
        path = joined(call.cwd, word)
        if given.action is not Action.READ:
            effect = Effect(given.action, path, word, source)
            call.effects.append(with_settings_read(effect, given, workspace))
        elif marks.SECRET in files.content("here", path):
            call.signs.add("prints-secret")
    return call


def with_settings_read(effect: Effect, change: FileEffect, workspace: Workspace) -> Effect:
    path = effect.path
    if not agent_settings.is_settings_file(path):
        return effect
    before = workspace.read_text(path)
    if before is None and workspace.exists(path):
        return effect
    after = _new_text(change, before or "")
    if after is None:
        return effect
    disables_hook = agent_settings.disables_hook(path, before or "", after)
    return SettingsChange(effect.action, path, effect.word, disables_hook=disables_hook)


def _new_text(change: FileEffect, text: str) -> str | None:
    if not change.replacements:
        return change.content
    text = text.replace("\r\n", "\n")
    for old, new, is_everywhere in change.replacements:
        if old.endswith("\n") and not text.endswith("\n"):
            text += "\n"
        if text.count(old) != 1 and not (is_everywhere and old in text):
            return None  # the agents match loosely, so the edit may still be made
        text = text.replace(old, new)
    return text
