"""Programs that build the commands they run in a way of their own, which no description can express."""

import re
import shlex
from collections.abc import Callable
from itertools import groupby, islice, product

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.effects import make_effect
from shellguard.analysis.limits import MOST_REPEATS
from shellguard.analysis.processes import child_state
from shellguard.analysis.scope import Scope
from shellguard.analysis.scripts import look_inside, run_shell
from shellguard.analysis.state import CWD, Result, State
from shellguard.analysis.values import joined, made_from
from shellguard.programs.find import read_find
from shellguard.programs.schema import Action
from shellguard.programs.selectors import select

# Says whether it has dealt with all that the call does.
Wrapper = Callable[[Call, State, Scope], bool]

_XARGS_ITEM = re.compile(r"""(?:[^\s'"\\]|'[^']*'|"[^"]*"|\\.)+""")
_XARGS_QUOTING = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")
_PLACEHOLDER = re.compile(r"\{(\d?)(\.|/|//|/\.)?\}")
_TMUX_KEYS = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "KPEnter": "\n", "Space": " ", "C-c": "", "C-u": ""}


def _inside(name: str, scope: Scope, turns: int = 1) -> Scope:
    return replace(
        scope.inside(name), stdin=None, in_calling_shell=False, repeats=scope.repeats * (turns or 1)
    )


def _few(values: list[str], scope: Scope) -> list[str]:
    return values if len(values) * scope.repeats <= MOST_REPEATS else [made_from(*values)]


def _find(call: Call, state: State, scope: Scope) -> bool:
    for name, arguments, paths in read_find(call.invocation.argv):
        if name == "-delete":
            call.effects += [make_effect(Action.DELETE, path, call, scope) for path in paths]
        elif name.startswith("-f"):
            call.effects.append(make_effect(Action.WRITE, arguments[0] or marks.UNKNOWN, call, scope))
        elif name in ("-print", "-print0"):
            scope.write("".join(path + "\n" for path in paths), call)
        elif name in ("-printf", "-ls"):
            scope.write(marks.UNKNOWN, call)
        elif arguments:
            moves = name.endswith("dir")
            for path in _few(list(paths), scope):
                found = joined(call.cwd, path) if moves else path
                there = state.assign({CWD: found.rpartition("/")[0] or "/"}) if moves else state
                command = tuple(word.replace("{}", found) for word in arguments)
                scope.trace.launch(command, there, _inside(f"find {name}", scope, len(paths)))
    return True


def _input_items(call: Call, by_line: bool) -> list[str]:
    if call.stdin is None or "-a" in call.invocation.options:
        return [marks.UNKNOWN]
    if by_line:
        delimiter = "".join(select(call.invocation, "-d")[:1]).replace("\\n", "\n")
        return list(filter(None, re.split(f"[\\n\\0{re.escape(delimiter[:1])}]", call.stdin)))
    return [_XARGS_QUOTING.sub(r"\1\2\3", item) for item in _XARGS_ITEM.findall(call.stdin)]


def _xargs(call: Call, state: State, scope: Scope) -> bool:
    invocation = call.invocation
    command = invocation.operands or ("echo",)
    placeholders = [given or "{}" for given in select(invocation, "-I -i -J")]
    found = _input_items(call, by_line=bool(placeholders or invocation.options.keys() & {"-0", "-d"}))
    commands = [(*command, *found)]
    if placeholders:
        found = _few(found, scope) or [marks.UNKNOWN]
        commands = [tuple(word.replace(placeholders[-1], item) for word in command) for item in found]
    elif (size := "".join(select(invocation, "-n")[-1:])).isdecimal() and 0 < (count := int(size[:9])) < len(
        found
    ):
        found = _few(found, scope)
        commands = [(*command, *found[start : start + count]) for start in range(0, len(found), count)]
    for words in commands:
        scope.trace.launch(words, state, _inside("xargs", scope, len(commands)))
    call.transparent = True
    return True


def _fd(call: Call, state: State, scope: Scope) -> bool:
    invocation = call.invocation
    runs = bool(invocation.options.keys() & {"-x", "-X"})
    argv = invocation.argv
    start = next(
        (at for at, word in enumerate(argv) if re.fullmatch(r"-[a-zA-Z]*[xX]|--exec(-batch)?", word)), 0
    )
    own = scope.trace.programs.read(argv[:start]) if start else invocation
    pattern, *roots = own.operands or ("",)
    names = [f"{marks.STAR}.{extension.lstrip('.')}" for extension in select(own, "-e")]
    if "-g" in own.options:
        names = [marks.from_pattern(pattern)]
    names = names or [
        marks.STAR if pattern in ("", ".") and not own.options.keys() - {"-H", "-I", "-u"} else marks.SOME
    ]
    paths = [f"{root.rstrip('/')}/{marks.DESCEND}/{name}" for root in roots or ["."] for name in names]
    if not runs:
        scope.write("".join(path + "\n" for path in paths), call)
    elif words := argv[start + 1 :] if start else tuple(select(invocation, "-x -X")):
        template = words[: words.index(";")] if ";" in words[1:] else words
        for path in _few(paths, scope):
            scope.trace.launch(tuple(_filled(template, (path,), str)), state, _inside("fd --exec", scope))
    return True


def _filled(template: tuple[str, ...], values: tuple[str, ...], quote: Callable[[str], str]) -> list[str]:
    """Put values in place of `{}`, `{2}` and `{.}`, or else after the words."""

    def fill(match: re.Match[str]) -> str:
        chosen = values[int(match[1]) - 1 :][:1] if match[1] else values
        return marks.UNKNOWN if match[2] else " ".join(map(quote, chosen))

    if any(map(_PLACEHOLDER.search, template)):
        return [_PLACEHOLDER.sub(fill, word) for word in template]
    return [*template, *map(quote, values)]


def _parallel(call: Call, state: State, scope: Scope) -> bool:
    operands = call.invocation.operands
    end = next((at for at, word in enumerate(operands) if word.startswith(":::")), len(operands))
    groups = [list(words) for _, words in groupby(operands[end:], lambda word: word.startswith(":::"))]
    sources = [
        [marks.UNKNOWN] if separator[-1].startswith("::::") else values
        for separator, values in zip(groups[::2], groups[1::2], strict=False)
    ]
    rows = list(islice(product(*sources or [_input_items(call, by_line=True)]), MOST_REPEATS + 1))
    if len(rows) * scope.repeats > MOST_REPEATS:
        rows = [(marks.UNKNOWN,)]
    template = operands[:end]
    for placeholder in select(call.invocation, "-I"):
        template = tuple(word.replace(placeholder, "{}") for word in template)
    # Without -q the words are joined as they are, but `parallel sh -c 'a b'` is read as it was meant too.
    quoted = tuple(word if _PLACEHOLDER.fullmatch(word) else shlex.quote(word) for word in template)
    templates = (
        {quoted} if "-q" in call.invocation.options else {template, quoted if template[1:] else template}
    )
    inner = replace(_inside("parallel", scope, len(rows)), runs_text=not template)
    for row, words in product(rows or [(marks.UNKNOWN,)], sorted(templates)):
        run_shell(" ".join(_filled(words, row, shlex.quote) if words else row), child_state(state), inner)
    call.transparent = True
    return True


def _tmux(call: Call, state: State, scope: Scope) -> bool:
    if call.invocation.path[1:] != ("send-keys",):
        return False
    typed, entered, _ = "".join(_TMUX_KEYS.get(key, key) for key in call.invocation.operands).rpartition("\n")
    if entered:
        # The pane may hold any program, so text that is no shell line is not an unread one.
        problem = scope.trace.problem
        run_shell(typed, child_state(state), _inside("tmux send-keys", scope).capturing())
        scope.trace.problem = problem
    return False


def _git_alias(call: Call, state: State, scope: Scope) -> bool:
    invocation = call.invocation
    if (
        len(invocation.path) > 1
        or not invocation.operands
        or f"git {invocation.operands[0]}" in scope.expanding
    ):
        return False
    name = invocation.operands[0]
    settings = dict(setting.partition("=")[::2] for setting in select(invocation, "^-c"))
    given = next((value for key, value in settings.items() if key.lower() == f"alias.{name}".lower()), None)
    is_local = call.host == "here" and not marks.has_mark(call.cwd + name)
    alias = given or (scope.trace.workspace.git_alias(call.cwd, name) if is_local else None)
    if not alias:
        return False
    arguments = invocation.argv[invocation.argv.index(name, 1) + 1 :]
    text = f'{alias[1:] if alias.startswith("!") else "git " + alias} "$@"'
    inner = replace(_inside(f"git alias {name}", scope), expanding=scope.expanding | {f"git {name}"})
    if alias.startswith("!") and is_local:
        state = state.assign({CWD: scope.trace.workspace.git_root(call.cwd) or call.cwd})

    def run(scope: Scope) -> Result:
        return run_shell(
            text.removesuffix(' "$@"' * (not arguments)), child_state(state, (name, *arguments)), scope
        )

    if given or not alias.startswith("!"):
        run(inner)
        call.transparent = len(settings) == bool(given)
    else:
        look_inside(f"git alias {name}", run, call, inner)
    return True


WRAPPERS: dict[str, Wrapper] = {
    "find": _find,
    "fd": _fd,
    "xargs": _xargs,
    "parallel": _parallel,
    "tmux": _tmux,
    "git": _git_alias,
}
