"""Builtins that set variables, options and aliases."""

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.expansion import Expander, items
from shellguard.analysis.fields import separator_pattern
from shellguard.analysis.formats import formatted
from shellguard.analysis.outputs import environment_dump
from shellguard.analysis.processes import EXPORTED_FUNCTION, assigned
from shellguard.analysis.scope import Scope
from shellguard.analysis.state import ARGUMENTS, Result, State, Stored, one_of
from shellguard.analysis.values import made_from
from shellguard.programs.selectors import select

_SHELL_OPTIONS = {"e": "errexit", "f": "noglob", "a": "allexport", "u": "nounset"}
# With these a variable holds something other than the text that is assigned to it.
_CHANGING_ATTRIBUTES = frozenset({"-n", "-i", "-l", "-u", "-A"})


def _done(call: Call, state: State) -> Result:
    call.transparent = True
    return Result(state, None)


def declare(call: Call, state: State, scope: Scope) -> Result:
    program, options, operands = call.invocation.argv[0], call.invocation.options, call.invocation.operands
    names = [operand.partition("=")[0] for operand in operands]
    exports = (program == "export" and "-n" not in options) or "-x" in options
    if "-f" in options or "-F" in options:
        functions = [EXPORTED_FUNCTION + name for name in names if exports]
        return _done(call, replace(state, exported=state.exported.union(functions)))
    if "-p" in options or not operands:
        shown = "".join(" ".join(items(scope.variable(name, state))) for name in names)
        scope.write(made_from(shown) if names else environment_dump(call, scope), call)
        return _done(call, state)
    given = dict(operand.split("=", 1) for operand in operands if "=" in operand)
    call.assignments |= given
    values: dict[str, Stored] = dict(given)
    if scope.frames and program not in ("export", "readonly") and "-g" not in options:
        scope.frames[-1].local_names.update(names)
        values = dict.fromkeys(names) | values
    if program != "export" and not _CHANGING_ATTRIBUTES.isdisjoint(options):
        values = {name: made_from(given.get(name, "")) for name in names}
    state = replace(state, unread_setup=True) if any(map(marks.has_mark, names)) else state
    state = assigned(state, scope, values)
    return _done(call, replace(state, exported=state.exported.union(names)) if exports else state)


def unset(call: Call, state: State, scope: Scope) -> Result:
    names = call.invocation.operands
    if "-f" in call.invocation.options:
        return _done(call, replace(state, functions=state.functions | dict.fromkeys(names, (None,))))
    call.assignments |= dict.fromkeys(names, "")
    values = {name.partition("[")[0]: marks.UNKNOWN if "[" in name else None for name in names}
    return _done(call, state.assign(values))


def set_options(call: Call, state: State, scope: Scope) -> Result:
    words = list(reversed(call.invocation.argv[1:]))
    if not words:
        scope.write(environment_dump(call, scope), call)
    options = set(state.options)
    while words and words[-1].startswith(("-", "+")) and words[-1] not in ("-", "--"):
        word = words.pop()
        sign, letters = word[0], word[1:]
        names = {_SHELL_OPTIONS.get(letter, "") for letter in letters}
        names.update([words.pop()] if "o" in letters and words else [])
        options = options | names if sign == "-" else options - names
    if words:
        arguments = tuple(reversed(words[:-1] if words[-1] in ("-", "--") else words))
        state = state.assign({ARGUMENTS: arguments})
    return _done(call, replace(state, options=frozenset(options)))


def shift(call: Call, state: State, scope: Scope) -> Result:
    arguments = items(scope.variable(ARGUMENTS, state))
    count = "".join(call.invocation.operands[:1]) or "1"
    if not count.isdecimal():
        arguments = (made_from(*arguments),)
    elif len(arguments) != 1 or not marks.has_mark(arguments[0]):  # which may stand for many
        arguments = arguments[int(count[:9]) :] if int(count[:9]) <= len(arguments) else arguments
    return _done(call, state.assign({ARGUMENTS: arguments}))


def read(call: Call, state: State, scope: Scope) -> Result:
    """The variables may hold any line of the input."""
    call.transparent = True
    invocation = call.invocation
    text = marks.UNKNOWN if call.stdin is None or "-u" in invocation.options else call.stdin
    lines = [line for line in text.replace("\0", "\n").split("\n") if line] or [marks.UNKNOWN]
    values: dict[str, Stored]
    if invocation.argv[0] != "read":
        values = {(invocation.operands or ("MAPFILE",))[-1]: tuple(lines)}
    elif arrays := select(invocation, "-a"):
        values = {arrays[-1]: (made_from(text),)}
    else:
        names = invocation.operands or ("REPLY",)
        rows = [_split_for(names, line, Expander(state, scope).separators()) for line in dict.fromkeys(lines)]
        is_cut = invocation.options.keys() & {"-n", "-N"} or any(select(invocation, "-d")) or "\\" in text
        values = {
            name: made_from(text) if is_cut else one_of(row[at] for row in rows)
            for at, name in enumerate(names)
        }
    state = state.assign(values)
    return Result(state, state)


def _split_for(names: tuple[str, ...], line: str, separators: str) -> list[str]:
    line = line.strip("".join(set(separators) & set(" \t")))
    if len(names) == 1:
        return [line]
    fields = separator_pattern(separators).split(line, len(names) - 1)[::2]
    return fields + [made_from(line) if marks.has_mark(line) else ""] * (len(names) - len(fields))


def printf_to_variable(call: Call, state: State, scope: Scope) -> Result | None:
    names, operands = select(call.invocation, "-v"), call.invocation.operands
    if not names or not operands:
        return None
    call.assignments[names[-1]] = value = formatted(operands[0], operands[1:], scope.bound)
    return _done(call, assigned(state, scope, {names[-1]: value}))


def compute(call: Call, state: State, scope: Scope) -> Result:
    """`let` and `getopts` give values that are not worked out."""
    call.transparent = True
    words = call.invocation.argv
    names = (
        words[2:3] if words[0] == "getopts" else [word.partition("=")[0].strip("+-*/ ") for word in words[1:]]
    )
    state = state.assign(dict.fromkeys(names, marks.UNKNOWN))
    return Result(state, state)


def alias(call: Call, state: State, scope: Scope) -> Result:
    defined = dict(operand.split("=", 1) for operand in call.invocation.operands if "=" in operand)
    return _done(call, replace(state, aliases=state.aliases | defined))
