"""Programs whose output is worked out exactly. None of them is ever run."""

import base64
import binascii
import posixpath
import re
from collections.abc import Callable
from itertools import dropwhile, takewhile

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.effects import contents
from shellguard.analysis.commands.outputs import environment_dump
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.context.values import joined, unknown_from
from shellguard.analysis.context.variables import items
from shellguard.analysis.words.formats import echoed, formatted
from shellguard.programs.schema import Action

# A model gives the output of a command that surely succeeds, or None if it cannot tell.
Model = Callable[[Call, State, Scope], str | None]

_ECHO_OPTIONS = re.compile(r"-[neE]+")
_ONLY_NAMES = frozenset({"-1", "-t", "-r", "-d", "-A", "-a", "-S", "-v"})  # ls prints nothing else with these
_TEMPLATE_END = re.compile(r"X{3,}(?=[^X/]*$)")


def _echo(call: Call, state: State, scope: Scope) -> str:
    argv = call.invocation.argv
    if scope.out.is_screen:  # only the marks matter there
        return "".join(argv)
    options = list(takewhile(_ECHO_OPTIONS.fullmatch, argv[1:]))
    letters, words = "".join(options), argv[1 + len(options) :]
    rest = list(dropwhile(lambda word: word and not word.strip(marks.OPAQUE), words))
    if 0 < len(rest) < len(words) and rest[0].startswith("-"):  # an option, if nothing comes before it
        return unknown_from(*argv)
    is_zsh = scope.dialect == "zsh"
    text = " ".join(words[1:] if is_zsh and words[:1] == ("-",) else words)
    escapes = letters.rfind("e") > letters.rfind("E") or (is_zsh and "E" not in letters)
    return (echoed(text) if escapes else text) + ("" if "n" in letters else "\n")


def _printf(call: Call, state: State, scope: Scope) -> str | None:
    operands = call.invocation.operands
    if scope.out.is_screen:
        return "".join(operands)
    return formatted(operands[0], operands[1:], scope.check_size) if operands else None


def _dirname(call: Call, state: State, scope: Scope) -> str | None:
    paths = [path.rstrip("/") or path for path in call.invocation.operands]
    if any(path[-1:] in marks.OPAQUE for path in paths):
        return None
    return "".join((posixpath.dirname(path) or ".") + "\n" for path in paths)


def _basename(call: Call, state: State, scope: Scope) -> str | None:
    if call.invocation.options or not 1 <= len(call.invocation.operands) <= 2:
        return None
    path, *suffix = call.invocation.operands
    name = posixpath.basename(path.rstrip("/")) or path[:1]
    return (name.removesuffix("".join(suffix)) or name) + "\n"


def _realpath(call: Call, state: State, scope: Scope) -> str | None:
    invocation = call.invocation
    resolves = invocation.program == "realpath" or invocation.options
    is_relative = any("relative" in name for name in invocation.options)
    if not resolves or is_relative or len(invocation.operands) != 1:
        return None
    path = joined(call.cwd, invocation.operands[0])
    if marks.has_mark(path) or call.host != "here":
        return path + "\n"
    return scope.trace.workspace.disk.resolved(path) + "\n" if path.isprintable() else None


def _mktemp(call: Call, state: State, scope: Scope) -> str:
    invocation = call.invocation
    template = invocation.operands[0] if invocation.operands else "tmp.XXXXXX"
    given = invocation.options.get("-p", []) + invocation.options.get("--tmpdir", [])
    temp = state.stored("TMPDIR")
    if not temp or not isinstance(temp, str):
        temp = scope.trace.workspace.temp if call.host == "here" else "/tmp"
    in_temp = given or "-t" in invocation.options or not invocation.operands
    name, has_random_part = _TEMPLATE_END.subn(marks.FRESH, template)
    name = name if has_random_part else f"{name}.{marks.FRESH}"
    name = joined(next(filter(None, given), temp), name) if in_temp else name
    is_folder = "-d" in invocation.options or "--directory" in invocation.options
    return scope.trace.files.fresh(call, name, is_folder) + "\n"


def _git(call: Call, state: State, scope: Scope) -> str | None:
    invocation = call.invocation
    if invocation.words[1:] != ("rev-parse",) or "--show-toplevel" not in invocation.options:
        return None
    root = call.host == "here" and not marks.has_mark(call.cwd) and scope.trace.workspace.git_root(call.cwd)
    return root + "\n" if root else None


def _ls(call: Call, state: State, scope: Scope) -> str | None:
    invocation = call.invocation
    if scope.out.is_screen or not _ONLY_NAMES.issuperset(invocation.options.keys() - {"-l", "-h"}):
        return None
    # A folder's entries are listed without the folder.
    is_listed = "-d" in invocation.options
    names = [word if is_listed or marks.has_wildcard(word) else marks.SOME for word in invocation.operands]
    details = f"{marks.UNKNOWN} " if "-l" in invocation.options else ""
    return "".join(f"{details}{name}\n" for name in names or [marks.STAR])


def _decoded(call: Call, state: State, scope: Scope) -> str | None:
    invocation = call.invocation
    if not invocation.options.keys() & {"-d", "-D"}:
        return None
    try:
        encoded = "".join(contents(call, Action.READ, scope)).encode("ascii")
        return marks.scrub(base64.b64decode(encoded).decode(errors="surrogateescape"))
    except (UnicodeEncodeError, binascii.Error):
        return None


def _printenv(call: Call, state: State, scope: Scope) -> str:
    names = call.invocation.operands
    if not names:
        return environment_dump(call, scope)
    return "".join(" ".join(items(scope.variable(name, state))) + "\n" for name in names)


def _located_program(call: Call, state: State, scope: Scope) -> str | None:
    """`$(which rm)` is still rm."""
    operands = call.invocation.operands
    return f"{marks.UNKNOWN}/{operands[0]}\n" if len(operands) == 1 and not scope.out.is_screen else None


MODELS: dict[str, Model] = {
    "echo": _echo,
    "printf": _printf,
    "pwd": lambda call, state, scope: call.cwd + "\n",
    "dirname": _dirname,
    "basename": _basename,
    "realpath": _realpath,
    "readlink": _realpath,
    "mktemp": _mktemp,
    "git": _git,
    "ls": _ls,
    "base64": _decoded,
    "printenv": _printenv,
    "which": _located_program,
}
