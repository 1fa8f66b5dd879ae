"""What a call of an agent's tool amounts to: a shell line, or effects on files.

Agents load each other's hooks and mix their names, so one table serves them all.
"""

import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from shellguard.languages.patches import patch_effects
from shellguard.programs.schema import Action
from shellguard.request import FileEffect, Replacement

Arguments = Mapping[str, Any]
LineOrEffects = str | list[FileEffect]  # empty: there is nothing to check

_PATH = ("file_path", "filePath", "path", "notebook_path")
_CONTENT = ("content", "contents", "file_text")
_OLD, _NEW = ("old_string", "oldString", "old_str"), ("new_string", "newString", "new_str")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_PATCH = ("command", "input", "patch", "patchText")
_SHELL_CELL = re.compile(r"^%%(?:bash|sh)\b.*\n", re.MULTILINE)
_SHELL_ESCAPE = re.compile(r"^([ \t]*)(?:\w+ *= *)?!(?!=)(.*)", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)%\w.*", re.MULTILINE)


class MalformedEvent(Exception):
    """The event may be about a call that needs checking, but what it does cannot be read."""


def text_at(arguments: Arguments, *keys: str) -> str | None:
    """The first of these that holds text."""
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return well_formed(value)
    return None


def well_formed(text: str) -> str:
    """JSON can spell half a surrogate pair. The agent hands its shell a replacement character for it."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _required(arguments: Arguments, *keys: str) -> str:
    text = text_at(arguments, *keys)
    if text is None:
        raise MalformedEvent(f"the call has no text at {keys[0]}")
    return text


def _shell(arguments: Arguments) -> LineOrEffects:
    line, variables = _required(arguments, "command"), arguments.get("env")
    if not (variables and isinstance(variables, dict)):
        return line
    return f"{shlex.join(['export', *(f'{name}={value}' for name, value in variables.items())])}\n{line}"


def _monitor(arguments: Arguments) -> LineOrEffects:
    """It watches a command or else a web socket."""
    return text_at(arguments, "command") or ""


def _process(arguments: Arguments) -> LineOrEffects:
    if arguments.get("op") != "start":
        return ""
    return shlex.join([_required(arguments, "application"), *map(str, arguments.get("args") or ())])


def _code(arguments: Arguments) -> LineOrEffects:
    """A notebook cell. In Python, `!` starts a shell line and `%%bash` a whole script."""
    code = _required(arguments, "code")
    if text_at(arguments, "language") == "js":
        return shlex.join(["node", "-e", code])
    code, *script = _SHELL_CELL.split(code, maxsplit=1)
    escapes = [line for _, line in _SHELL_ESCAPE.findall(code)]
    python = _MAGIC.sub(r"\1pass", _SHELL_ESCAPE.sub(r"\1pass", code))
    lines = [shlex.join(["python3", "-c", python])] if python.strip() else []
    return "\n".join([*lines, *(shlex.join(["bash", "-c", line]) for line in (*escapes, *script))])


def _search(arguments: Arguments) -> LineOrEffects:
    """As the ripgrep line that prints the same."""
    if arguments.get("names_only") or arguments.get("output_mode", "content") != "content":
        return ""
    given = arguments.get("paths") or text_at(arguments, "path", "dir_path") or "."
    paths = [path for path in (given if isinstance(given, list) else [given]) if isinstance(path, str)]
    options = ["--hidden", "-e", _required(arguments, "pattern")]
    if arguments.get("-i"):
        options.append("-i")
    if glob := text_at(arguments, "glob", "include", "include_pattern"):
        options += ["-g", glob]
    return shlex.join(["rg", *options, "--", *paths])


def _search_for_names(arguments: Arguments) -> LineOrEffects:
    return _search({"output_mode": "files_with_matches", **arguments})


def _read(arguments: Arguments) -> LineOrEffects:
    path = _required(arguments, *_PATH)
    return "" if "://" in path else [FileEffect(Action.READ, path)]


def _write(arguments: Arguments) -> LineOrEffects:
    return [FileEffect(Action.WRITE, _required(arguments, *_PATH), content=text_at(arguments, *_CONTENT))]


def _delete(arguments: Arguments) -> LineOrEffects:
    return [FileEffect(Action.DELETE, _required(arguments, *_PATH))]


def _edit(arguments: Arguments) -> LineOrEffects:
    """One replacement, a list of `edits`, or a patch."""
    if effects := patch_effects(text_at(arguments, *_PATCH) or ""):
        return effects
    path, listed = _required(arguments, *_PATH), arguments.get("edits")
    edits = [edit for edit in listed if isinstance(edit, dict)] if isinstance(listed, list) else [arguments]
    if any(edit.get("op") == "delete" for edit in edits):
        return _delete(arguments)
    replacements = tuple(filter(None, map(_replacement, edits)))
    if len(replacements) == 1 and not replacements[0].old:
        return [FileEffect(Action.WRITE, path, content=replacements[0].new)]
    destinations = filter(None, (text_at(edit, "rename") for edit in edits))
    return [
        FileEffect(Action.EDIT, path, replacements=replacements if len(replacements) == len(edits) else ()),
        *(FileEffect(Action.MOVE, destination, source=path) for destination in destinations),
    ]


def _replacement(edit: Arguments) -> Replacement | None:
    old, new = text_at(edit, *_OLD), text_at(edit, *_NEW)
    if old is None or new is None:
        return None
    return Replacement(old, new, any(edit.get(key) for key in _EVERYWHERE))


def _editor(arguments: Arguments) -> LineOrEffects:
    readers = {"view": _read, "create": _write}
    return readers.get(text_at(arguments, "command") or "", _edit)(arguments)


_READERS_BY_NAMES: dict[str, Callable[[Arguments], LineOrEffects]] = {
    "Bash Shell bash shell run_shell_command": _shell,
    "Monitor": _monitor,
    "hub": _process,
    "eval": _code,
    "Grep rg": _search_for_names,
    "grep grep_search": _search,
    "Read read view read_file": _read,
    "Write write create write_file": _write,
    "Delete": _delete,
    "Edit MultiEdit NotebookEdit edit multiedit replace apply_patch patch": _edit,
    "str_replace_editor": _editor,
}
READERS = {name: reader for names, reader in _READERS_BY_NAMES.items() for name in names.split()}


def runs_commands(tool: str) -> bool:
    return READERS.get(tool) in (_shell, _monitor)
