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
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.limits import MOST_REPEATS
from shellguard.analysis.words.formats import unescaped
from shellguard.analysis.wrappers.templates import PLACEHOLDER, capped, filled, substituted, wrapped_scope
from shellguard.programs.invocation import Invocation
from shellguard.programs.selectors import select

_ITEM = re.compile(r"""(?:[^\s'"\\]|'[^']*'|"[^"]*"|\\.)+""")
_QUOTING = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")
_is_batch_size = re.compile(r"[1-9][0-9]{0,8}").fullmatch


def _unquoted(item: str) -> str:
    return _QUOTING.sub(r"\1\2\3", item)


def _words(text: str) -> list[str]:
    return list(map(_unquoted, _ITEM.findall(text)))


def _delimiter(invocation: Invocation) -> str | None:
    """What ends each item, where the items are taken just as they are."""
    given = [unescaped(value)[:1] for value in select(invocation, "-d")]
    return next(filter(None, reversed(given)), "\0" if "-0" in invocation.options else None)


def _input_items(call: Call, delimiter: str | None) -> list[str]:
    text = call.stdin
    if text is None or "-a" in call.invocation.options:
        return [marks.UNKNOWN]
    if "\0" in text and delimiter != "\0":  # no argument can hold one
        return [unknown_from(text)]
    if delimiter is None:
        return _words(text)
    return text.removesuffix(delimiter).split(delimiter) if text else []


def run_xargs(call: Call, state: State, scope: Scope) -> bool:
    commands = _xargs_commands(call, scope)
    for words in commands:
        scope.trace.launch(words, state, wrapped_scope("xargs", scope, len(commands)))
    call.transparent = True
    return True


def _xargs_commands(call: Call, scope: Scope) -> list[tuple[str, ...]]:
    invocation = call.invocation
    command = invocation.operands or ("echo",)
    placeholders = [given or "{}" for given in select(invocation, "-I -i -J")]
    delimiter = _delimiter(invocation)
    if placeholders:
        found = _input_items(call, delimiter or "\n")
        if delimiter is None:
            found = [_unquoted(item.lstrip(" \t")) for item in found if item.strip()]
        found = capped(found, scope) or [marks.UNKNOWN]
        return [substituted(command, placeholders[-1], item, scope) for item in found]
    return [(*command, *batch) for batch in _batches(call, _input_items(call, delimiter), scope)]


def _batches(call: Call, found: list[str], scope: Scope) -> list[list[str]]:
    options = call.invocation.options
    if "-L" in options or "-l" in options:
        return _by_lines(call, found, scope)
    sizes = [int(size) for size in select(call.invocation, "-n") if _is_batch_size(size)]
    if not sizes or sizes[-1] >= len(found):
        return [found]
    found = capped(found, scope)
    return [found[start : start + sizes[-1]] for start in range(0, len(found), sizes[-1])]


def _by_lines(call: Call, found: list[str], scope: Scope) -> list[list[str]]:
    lines = [line for line in (call.stdin or "").split("\n") if line]
    is_plain = not (_delimiter(call.invocation) or any(line[-1].isspace() for line in lines))
    if len(found) <= 1 or (is_plain and len(lines) == 1):
        return [found]
    if is_plain and select(call.invocation, "-L -l") in (["1"], [""]):
        return [_words(line) for line in capped(lines, scope)]
    return [found, [unknown_from(*found)]]  # which of them go together is not worked out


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
    inner = replace(wrapped_scope("parallel", scope, len(rows)), runs_text=not template)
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
    sources = sources or [_input_items(call, _delimiter(call.invocation) or "\n")]
    rows = list(islice(product(*sources), MOST_REPEATS + 1))
    return rows if 0 < len(rows) * scope.repeats <= MOST_REPEATS else [(marks.UNKNOWN,)]
