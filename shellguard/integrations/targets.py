"""The shells and agents that shellguard can be installed into, and the changes that this takes."""

import json
import re
import shlex
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from string import Template

from shellguard import locations
from shellguard.errors import UserError
from shellguard.integrations import json_hooks, startup_files
from shellguard.integrations.agent_commands import hook_command, hook_line, launcher_change
from shellguard.integrations.agents import AGENTS, HOOK_SECONDS, Phase
from shellguard.integrations.changes import Change, read_text
from shellguard.integrations.hook_lines import SHELLS

TARGETS = (*SHELLS, *AGENTS)
_PLUGINS = Path(__file__).parent / "plugins"
_PLUGIN_MARK = "// Written by `shellguard install`, which replaces this file.\n"


def plan(target: str, environment: Mapping[str, str], project: str | None, *, wanted: bool) -> list[Change]:
    """What it takes for the hook to be in place, or else gone. Empty if that is so already."""
    if target not in SHELLS:
        paths = _settings_paths(target, environment, project)
        changes = [_agent_change(target, path, bool(project), wanted) for path in paths]
        if project and wanted:
            changes.append(launcher_change(environment))
    elif project:
        raise UserError(f"--project is for agents: {target} is guarded in every folder.")
    else:
        changes = startup_files.plan(target, environment, wanted=wanted)
    return [change for change in changes if change.before != change.after]


def is_installed(target: str, environment: Mapping[str, str], project: str | None) -> bool:
    return bool(plan(target, environment, project, wanted=False))


def is_outdated(agent: str, environment: Mapping[str, str], project: str | None) -> bool:
    """Whether `install` would change a hook that is there, such as by adding events to it."""
    changes = plan(agent, environment, project, wanted=True)
    return any(change.path in _settings_paths(agent, environment, project) for change in changes)


def installed_command(agent: str, environment: Mapping[str, str], project: str | None) -> str | None:
    """What the agent runs as our hook, as a line for a shell."""
    hook, path = AGENTS[agent].hook, settings_path(agent, environment, project)
    text = read_text(path)
    try:
        if hook:
            return json_hooks.installed_command(text, hook)
        found = re.search(r"^const HOOK = (.*);", text or "", re.MULTILINE)
        return shlex.join(json_hooks.parse(found[1]).get("command", ())) if found else None
    except UserError as error:
        raise UserError(f"{path} {error}.") from error


def is_present(target: str, environment: Mapping[str, str]) -> bool:
    """Whether the shell or agent itself is on this machine."""
    programs = AGENTS[target].programs if target in AGENTS else (target,)
    on_path = any(shutil.which(program, path=environment.get("PATH")) for program in programs)
    return on_path or (target in AGENTS and _folder(target, environment).is_dir())


def settings_path(agent: str, environment: Mapping[str, str], project: str | None) -> Path:
    if project:
        return Path(project, AGENTS[agent].project_file)
    return _folder(agent, environment) / AGENTS[agent].user_file


def _settings_paths(agent: str, environment: Mapping[str, str], project: str | None) -> list[Path]:
    """A hook in one profile does not guard the others."""
    paths, pattern = [settings_path(agent, environment, project)], AGENTS[agent].profiles
    if pattern and not project:
        profiles = sorted(Path(locations.home(environment)).glob(pattern))
        paths += [folder / AGENTS[agent].user_file for folder in profiles]
    return list(dict.fromkeys(paths))


def _folder(agent: str, environment: Mapping[str, str]) -> Path:
    values = {name: value for name, value in environment.items() if value}
    values["HOME"] = locations.home(environment)
    choices = map(Template, AGENTS[agent].folders)
    usable = next(choice for choice in choices if set(choice.get_identifiers()) <= set(values))
    return Path(usable.substitute(values))


def _agent_change(agent: str, path: Path, for_project: bool, wanted: bool) -> Change:
    hook, before = AGENTS[agent].hook, read_text(path)
    try:
        if hook is None:
            after = _plugin_text(agent, for_project) if wanted else None
            if before and _PLUGIN_MARK.strip() not in before:
                raise UserError("was not written by shellguard")
        elif wanted:
            after = json_hooks.with_hook(before, hook, partial(hook_line, agent, for_project=for_project))
        else:
            after = json_hooks.without_hook(before, hook)
            is_our_file = path.stem == "shellguard" and not path.is_symlink()
            if is_our_file and json_hooks.parse(after) == {**hook.header, "hooks": {}}:
                after = None
    except UserError as error:
        raise UserError(f"{path} {error}, so it was left untouched.") from error
    return Change(path, before, after)


def _plugin_text(agent: str, for_project: bool) -> str:
    tools = AGENTS[agent].tools
    hook = {
        "command": hook_command(agent, Phase.BEFORE, for_project=for_project),
        "report": hook_command(agent, Phase.AFTER, for_project=for_project),
        "seconds": HOOK_SECONDS,
        "before": f"^({tools.before})$",
        "after": tools.after,
    }
    sources = ((_PLUGINS / f"{name}.js").read_text() for name in ("client", agent))
    return "\n".join((f"{_PLUGIN_MARK}const HOOK = {json.dumps(hook)};\n", *sources))
