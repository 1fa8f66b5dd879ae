"""`xargs` and `parallel`."""

import re
import shlex
from itertools import groupby, islice, product

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.scripts import run_shell
from shellguard.analysis.context.processes import child_state
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.limits import MOST_REPEATS
from shellguard.analysis.wrappers.templates import PLACEHOLDER, few, filled, substituted, under
from shellguard.programs.selectors import select

_ITEM = re.compile(r"""(?:[^\s'"\\]|'[^']*'|"[^"]*"|\\.)+""")
_QUOTING = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")
_is_batch_size = re.compile(r"[1-9][0-9]{0,8}").fullmatch


def _unquoted(item: str) -> str:
    return _QUOTING.sub(r"\1\2\3", item)


def _input_items(call: Call, by_line: bool) -> list[str]:
    if call.stdin is None or "-a" in call.invocation.options:
        return [marks.UNKNOWN]
    if by_line:
        delimiter = "".join(select(call.invocation, "-d")[:1]).replace("\\n", "\n")
        return list(filter(None, re.split(f"[\\n\\0{re.escape(delimiter[:1])}]", call.stdin)))
    return list(map(_unquoted, _ITEM.findall(call.stdin)))


def run_xargs(call: Call, state: State, scope: Scope) -> bool:
    commands = _xargs_commands(call, scope)
    for words in commands:
        scope.trace.launch(words, state, under("xargs", scope, len(commands)))
    call.transparent = True
    return True


def _xargs_commands(call: Call, scope: Scope) -> list[tuple[str, ...]]:
    invocation = call.invocation
    command = invocation.operands or ("echo",)
    placeholders = [given or "{}" for given in select(invocation, "-I -i -J")]
    found = _input_items(call, by_line=bool(placeholders or invocation.options.keys() & {"-0", "-d"}))
    if placeholders:
        if not invocation.options.keys() & {"-0", "-d"}:
            found = [_unquoted(item.lstrip(" \t")) for item in found]
        found = few(found, scope) or [marks.UNKNOWN]
        return [substituted(command, placeholders[-1], item, scope) for item in found]
    sizes = [int(size) for size in select(invocation, "-n") if _is_batch_size(size)]
    if not sizes or sizes[-1] >= len(found):
        return [(*command, *found)]
    found = few(found, scope)
    return [(*command, *found[start : start + sizes[-1]]) for start in range(0, len(found), sizes[-1])]


def _is_separator(word: str) -> bool:
    return word.startswith(":::")


def run_parallel(call: Call, state: State, scope: Scope) -> bool:
    operands = call.invocation.operands
    end = next((at for at, word in enumerate(operands) if _is_separator(word)), len(operands))
    template, rows = operands[:end], _parallel_rows(operands[end:], call, scope)
    for placeholder in select(call.invocation, "-I"):
        template = tuple(word.replace(placeholder, "{}") for word in template)
    # Without -q the words are joined as they are, but `parallel sh -c 'a b'` is read as it was meant too.
    readings = set() if "-q" in call.invocation.options else {template}
    if template[1:] or not readings:
        readings.add(tuple(word if PLACEHOLDER.fullmatch(word) else shlex.quote(word) for word in template))
    inner = replace(under("parallel", scope, len(rows)), runs_text=not template)
    for row, words in product(rows, sorted(readings)):
        scope.spend(sum(word.count("{") for word in words) * sum(map(len, row)))
        run_shell(" ".join(filled(words, row, shlex.quote) if words else row), child_state(state), inner)
    call.transparent = True
    return True


def _parallel_rows(words: tuple[str, ...], call: Call, scope: Scope) -> list[tuple[str, ...]]:
    """Every combination of the lists after `:::`. A list after `::::` is in a file."""
    groups = [list(group) for _, group in groupby(words, _is_separator)]
    sources = [
        [marks.UNKNOWN] if separator[-1].startswith("::::") else values
        for separator, values in zip(groups[::2], groups[1::2], strict=False)
    ]
    rows = list(islice(product(*sources or [_input_items(call, by_line=True)]), MOST_REPEATS + 1))
    return rows if 0 < len(rows) * scope.repeats <= MOST_REPEATS else [(marks.UNKNOWN,)]
