"""`shellguard doctor`."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import click
import humanize

from shellguard.audit.chain import Tampered
from shellguard.audit.database import Database
from shellguard.cli.here import current_project
from shellguard.config import ConfigStore, Settings
from shellguard.config.modes import effective_mode
from shellguard.daemon import control
from shellguard.daemon.transport import folder
from shellguard.display import visible
from shellguard.errors import UserError
from shellguard.integrations import agent_switches, probes, sandbox, targets
from shellguard.integrations.agents import AGENTS
from shellguard.integrations.changes import read_text
from shellguard.integrations.hook_lines import SHELLS, is_under_run, shell_program, startup_edits
from shellguard.judge.status import route_statuses
from shellguard.languages.agent_settings import HOOK_MARK
from shellguard.request import Mode
from shellguard.undo import limits, location
from shellguard.undo.store import Store

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}
# What `install` writes, or a line of the user's own that runs `shellguard init`.
_HOOK = re.compile(r"^[^#\n]*shellguard((/shipped)?/shell/|\S? init )", re.MULTILINE)
_OLD_BASH = "is older than 4.4: a refused `( … ) > file` at its prompt still empties the file"


class _Result(NamedTuple):
    state: Literal["ok", "note", "FAIL"]
    subject: str
    detail: str
    fix: str = ""


@click.command()
def doctor() -> None:
    """Test the hooks, daemon, config, judge, log and saved copies. Exits 1 if something is broken."""
    project = current_project()
    settings = ConfigStore().load(project, os.environ)
    has_failed = False
    for results in (
        _hooks(project),
        _daemon(),
        _config(settings),
        _judge(settings),
        _log(),
        _saved_copies(settings),
    ):
        for state, subject, detail, fix in results:
            click.echo(f"{click.style(f'{state:4}', fg=_COLOURS[state])}  {subject:12}  {visible(detail)}")
            if fix:
                click.echo(f"{'':20}fix: {visible(fix)}")
            has_failed |= state == "FAIL"
    sys.exit(1 if has_failed else 0)


def _hooks(project: str | None) -> Iterator[_Result]:
    tested = set()
    for result in _tested_hooks(project):
        tested.add(result.subject)
        yield result
    others = [name for name in targets.TARGETS if name not in tested and targets.is_present(name, os.environ)]
    if others:
        fix = f"shellguard install {' '.join(others)}"
        yield _Result("note", "hooks", f"not guarded: {', '.join(others)}", fix)


def _tested_hooks(project: str | None) -> Iterator[_Result]:
    for shell in SHELLS:
        yield from _shell_hook(shell)
    if sandbox.is_installed():
        yield from _sandbox_hooks()
    elif (startup := os.environ.get("BASH_ENV")) and _names_a_hook(Path(startup)):
        problem = probes.probe_command_string("bash", os.environ)
        yield _hook_result("BASH_ENV", problem, f"shellguard init bash >> {shlex.quote(startup)}")
    for agent in AGENTS:
        for root in dict.fromkeys((None, project)):
            yield from _agent_hook(agent, root, project)


def _shell_hook(shell: str) -> Iterator[_Result]:
    program = shell_program(shell, os.environ)
    is_installed = any(_names_a_hook(edit.path) for edit in startup_edits(shell, os.environ))
    if not (program and (is_installed or sandbox.is_installed() or is_under_run(os.environ))):
        return
    fix = f"shellguard install {sandbox.NAME if sandbox.is_installed() else shell}"
    yield _hook_result(shell, probes.probe_terminal(program, os.environ), fix)
    if shell == "bash" and probes.is_old_bash(program):
        yield _Result("note", "old bash", f"{program} {_OLD_BASH}", "use zsh or a newer bash")


def _sandbox_hooks() -> Iterator[_Result]:
    fix = f"shellguard install {sandbox.NAME}"
    yield _hook_result("sh", probes.probe_command_string(str(sandbox.SH), os.environ), fix)
    problem = probes.probe_command_string("bash", os.environ)
    fix = f"export BASH_ENV={sandbox.BASH_ENV}"
    yield _hook_result(sandbox.NAME, problem and f"`bash -c`: {problem}", fix)


def _names_a_hook(path: Path, mark: re.Pattern[str] = _HOOK) -> bool:
    try:
        return mark.search(read_text(path) or "") is not None
    except UserError:
        return False


def _agent_hook(agent: str, root: str | None, project: str | None) -> Iterator[_Result]:
    path = targets.settings_path(agent, os.environ, root)
    if not _names_a_hook(path, HOOK_MARK):
        return
    try:
        command = targets.installed_command(agent, os.environ, root)
        if switch := next(agent_switches.switches_off(agent, os.environ, project), None):
            file, key = switch
            yield _Result("FAIL", agent, f"`{key}` in {file} switches the hook off", _edit(file))
        elif command:
            yield from _tested_agent_hook(agent, root, command)
    except UserError as error:
        yield _Result("FAIL", agent, str(error), _edit(path))


def _tested_agent_hook(agent: str, root: str | None, command: str) -> Iterator[_Result]:
    fix = f"shellguard install {agent}{' --project' if root else ''}"
    problem = probes.probe_agent(agent, command, os.environ)
    yield _hook_result(agent, problem, fix)
    if problem:
        return
    if targets.is_outdated(agent, os.environ, root):
        yield _Result("note", agent, "its hook is out of date, and may miss file tools and sessions", fix)
    if agent == "codex" and agent_switches.awaits_codexs_trust(os.environ, root):
        yield _Result("note", agent, "Codex skips the hook until you trust it", "start codex and open /hooks")


def _hook_result(subject: str, problem: str | None, fix: str) -> _Result:
    if problem:
        return _Result("FAIL", subject, problem, fix)
    return _Result("ok", subject, "the hook stopped a test line")


def _daemon() -> Iterator[_Result]:
    restart = "shellguard daemon stop; shellguard daemon start"
    for step, fix in ((folder.prepare, "export XDG_RUNTIME_DIR=A_PRIVATE_FOLDER"), (control.start, restart)):
        try:
            step(os.environ)
        except UserError as error:
            yield _Result("FAIL", "daemon", str(error), fix)
            return
    status = control.status()
    if status and status.answers:
        yield _Result("ok", "daemon", f"process {status.pid} answers in {status.folder}")
    else:
        yield _Result("FAIL", "daemon", "it does not answer", restart)


def _config(settings: Settings) -> Iterator[_Result]:
    mode, notice = effective_mode(settings.mode, os.environ, settings.lowest_mode)
    if settings.error:
        yield _Result("FAIL", "config", settings.error, _edit(settings.broken_file))
    elif mode is Mode.OFF:
        yield _Result("note", "config", "the mode is off: nothing is checked", "export SHELLGUARD_MODE=on")
    else:
        yield _Result("ok", "config", f"the mode is {mode}")
    for text in (*settings.notices, notice):
        if text and text != settings.error:
            yield _Result("note", "config", text)


def _judge(settings: Settings) -> Iterator[_Result]:
    routes = route_statuses(settings.judge, os.environ)
    use_builtin = "shellguard judge use builtin"
    if not routes:
        yield _Result("note", "judge", "it is off", use_builtin)
    for route in routes:
        detail = f"{route.name}: {route.detail}"
        if route.ready:
            yield _Result("ok", "judge", detail)
        else:
            yield _Result("FAIL", "judge", detail, route.fix or use_builtin)


def _log() -> Iterator[_Result]:
    database = Database(os.environ)
    try:
        database.append([])
        yield _Result("ok", "log", f"{database.path} verifies; entries: {database.verify()}")
    except (UserError, Tampered) as error:
        if os.access(database.path.parent, os.W_OK):
            fix = shlex.join(["mv", str(database.path.parent), f"{database.path.parent}.damaged"])
        else:
            fix = "export XDG_STATE_HOME=A_WRITABLE_FOLDER"
        yield _Result("FAIL", "log", str(error), fix)


def _saved_copies(settings: Settings) -> Iterator[_Result]:
    config, folder = settings.undo, location.store_folder(os.environ)
    if not config.enabled:
        yield _Result("note", "undo", "saving is switched off")
    elif folder is None:
        yield _Result("FAIL", "undo", "no folder can be written", "export XDG_STATE_HOME=A_WRITABLE_FOLDER")
    else:
        try:
            store = Store(folder)
            limits.trim(store, config)
            size, budget = (humanize.naturalsize(n, binary=True) for n in (store.size(), config.max_bytes))
            detail = f"{folder} holds {size} of at most {budget}, for {config.days:g} days"
            if limits.spare_bytes(config, folder) < 0:
                yield _Result("note", "undo", f"{detail}; the disk is almost full, so little is saved")
            else:
                yield _Result("ok", "undo", detail)
        except UserError as error:
            yield _Result("FAIL", "undo", str(error), shlex.join(["mv", folder, f"{folder}.damaged"]))


def _edit(path: str | Path) -> str:
    return f"{os.environ.get('EDITOR') or 'vi'} {shlex.quote(str(path))}"
