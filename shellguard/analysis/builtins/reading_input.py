"""`read` and `mapfile`."""

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Result, State
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import one_of
from shellguard.analysis.words.fields import separator_pattern, separators_in
from shellguard.programs.selectors import select


def read(call: Call, state: State, scope: Scope) -> Result:
    invocation, text = call.invocation, _input(call)
    arrays = select(invocation, "-a") or (invocation.operands if "-A" in invocation.options else ())
    if arrays:
        state = state.assign({arrays[-1]: (unknown_from(text),)})
        return Result(state, state)
    names = invocation.operands or ("REPLY",)
    unknown = state.assign(dict.fromkeys(names, unknown_from(text)))
    separators, lines = separators_in(state), _lines(call)
    if separators is None or not lines or "\\" in text or (len(names) > 1 and marks.has_mark(text)):
        return Result(unknown, unknown)
    is_first = scope.is_first_reader() and not marks.has_mark(text)
    rows = [_split(line, len(names), separators) for line in (lines[:1] if is_first else set(lines))]
    filled = state.assign({name: one_of(sorted(row[at] for row in rows)) for at, name in enumerate(names)})
    return Result(filled, filled if is_first else unknown)


def read_lines(call: Call, state: State, scope: Scope) -> Result:
    invocation, text = call.invocation, _input(call)
    is_whole = invocation.options.keys() <= {"-t", "-d"} and scope.is_first_reader()
    lines = _lines(call) if is_whole and "-t" in invocation.options else ()
    name = invocation.operands[-1] if invocation.operands else "MAPFILE"
    return Result(state.assign({name: lines or (unknown_from(text),)}), None)


def _input(call: Call) -> str:
    return marks.UNKNOWN if call.stdin is None or "-u" in call.invocation.options else call.stdin


def _lines(call: Call) -> tuple[str, ...]:
    """Empty, if it is not known where they end."""
    invocation, text = call.invocation, _input(call)
    if not text or invocation.options.keys() & {"-n", "-N", "-k"} or any(select(invocation, "-d")):
        return ()
    end, other = ("\0", "\n") if "-d" in invocation.options else ("\n", "\0")
    return () if other in text else tuple(text.removesuffix(end).split(end))


def _split(line: str, count: int, separators: str) -> list[str]:
    """The last name takes the rest of the line."""
    line = line.strip("".join(set(separators) & set(" \t")))
    fields = separator_pattern(separators).split(line, count - 1)[::2] if count > 1 else [line]
    if fields[-1].endswith(tuple(separators)):  # whether it is kept depends on the shell and on the rest
        fields[-1] = unknown_from(fields[-1])
    return fields + [""] * (count - len(fields))
