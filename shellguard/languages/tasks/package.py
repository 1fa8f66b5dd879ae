"""The scripts in package.json that npm, pnpm, Yarn or Bun would run."""

import fnmatch
import posixpath
import shlex
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import msgspec

from shellguard.languages.scripting.tokens import Source
from shellguard.languages.steps import ShellText
from shellguard.languages.tasks.surroundings import Surroundings, Unreadable, line_of
from shellguard.languages.values import without_raw_bytes
from shellguard.programs.invocation import Invocation

_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
_OTHER_PACKAGES = ("--workspace", "--workspaces", "--filter", "--recursive")
_OWN_COMMANDS = {
    "pnpm": "remove rm un uninstall update up upgrade link ln unlink import rebuild prune fetch dedupe patch "
    "list ls ll outdated why licenses create init pack store root bin env setup config deploy view info help "
    "unpublish deprecate owner dist-tag login logout whoami version",
    "yarn": "remove up upgrade link unlink dedupe rebuild list info why outdated audit licenses create init "
    "pack cache bin config set global workspaces version versions publish owner tag login logout npm help",
    "bun": "remove rm update link unlink outdated why info audit pm create init test build upgrade repl",
}


class _Package(msgspec.Struct):
    scripts: dict[str, object] = {}
    main: object = None


class _Scripts(NamedTuple):
    path: str
    text: str  # of the whole file
    by_name: dict[str, str]

    def steps(self, *names: str) -> list[ShellText]:
        folder = posixpath.dirname(self.path)
        return [
            ShellText(self.by_name[name], line_of(self.text, '"scripts"', f'"{name}"'), self.path, folder)
            for name in names
            if name in self.by_name
        ]


def find(invocation: Invocation, surroundings: Surroundings) -> list[ShellText]:
    if invocation.program in ("concurrently", "npm-run-all"):
        return _by_pattern(invocation, surroundings)
    subcommand = invocation.path[1] if len(invocation.path) > 1 else "run"
    words = invocation.operands if subcommand == "run" else (subcommand, *invocation.operands)
    if subcommand in ("install", "ci") or (not words and invocation.path == ("yarn",)):
        return _install(invocation, surroundings)
    if not words or _is_not_a_script(invocation, words[0]):
        return []
    with suppress(Unreadable):
        return _script(words[0], words[1:], invocation, surroundings)
    # All but npm run an installed program where no script has the name.
    if subcommand == "run" and invocation.program != "npm" and "--recursive" not in invocation.options:
        return [ShellText(shlex.join(words))]
    raise Unreadable


def _install(invocation: Invocation, surroundings: Surroundings) -> list[ShellText]:
    if not invocation.operands and "--ignore-scripts" not in invocation.options:
        with suppress(Unreadable):
            return _read_scripts(invocation, surroundings).steps(*_INSTALL_SCRIPTS)
    return []


def _script(
    name: str, arguments: tuple[str, ...], invocation: Invocation, surroundings: Surroundings
) -> list[ShellText]:
    scripts = _read_scripts(invocation, surroundings)
    if name not in scripts.by_name:
        raise Unreadable
    if invocation.program != "npm" and arguments[:1] == ("--",):
        arguments = arguments[1:]
    scripts.by_name[name] = " ".join([scripts.by_name[name], *map(shlex.quote, arguments)])
    if "--ignore-scripts" in invocation.options:
        return scripts.steps(name)
    return scripts.steps(f"pre{name}", name, f"post{name}")


def _by_pattern(invocation: Invocation, surroundings: Surroundings) -> list[ShellText]:
    """Each operand is a pattern of script names; to `concurrently`, only if it starts with `npm:`."""
    steps = []
    for operand in invocation.operands:
        if invocation.program == "concurrently" and not operand.startswith("npm:"):
            steps.append(ShellText(operand))
            continue
        pattern, _, arguments = operand.removeprefix("npm:").partition(" ")
        names = fnmatch.filter(_read_scripts(invocation, surroundings).by_name, pattern)
        steps += [ShellText(f"npm run {shlex.quote(name)} {arguments}".rstrip()) for name in names]
    return steps


def _is_not_a_script(invocation: Invocation, word: str) -> bool:
    if invocation.program == "bun" and word.endswith(("-", ".js", ".ts", ".jsx", ".tsx", ".mjs", ".cjs")):
        return True
    return len(invocation.path) == 1 and word in _OWN_COMMANDS.get(invocation.program, "").split()


def main_file(text: str) -> str | None:
    """What Node runs when it is given the folder of this package.json."""
    with suppress(Unreadable):
        return main if isinstance(main := _decode(text).main, str) else None
    return None


def _decode(text: str) -> _Package:
    text = without_raw_bytes(text)
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=_Package)
    # Bun also accepts comments and trailing commas.
    tokens = pairwise(Source("javascript", text).tokens)
    text = "".join(token for token, following in tokens if token != "," or following not in ("}", "]"))
    try:
        return msgspec.json.decode(text, type=_Package)
    except msgspec.DecodeError as error:
        raise Unreadable from error


def _read_scripts(invocation: Invocation, surroundings: Surroundings) -> _Scripts:
    if any(option in invocation.options for option in _OTHER_PACKAGES):
        # A workspace is found only where it is named by its folder.
        folders = invocation.options.get("--workspace") or invocation.options.get("--filter") or []
        path, text = surroundings.first_of([f"{folder}/package.json" for folder in folders])
    else:
        path, text = surroundings.first_of(["package.json"], upwards=True)
    scripts = _decode(text).scripts
    return _Scripts(path, text, {name: script for name, script in scripts.items() if isinstance(script, str)})
