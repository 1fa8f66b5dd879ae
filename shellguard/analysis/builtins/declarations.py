"""Builtins that set variables and aliases."""

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.builtins.local_variables import made_local
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.outputs import environment_dump
from shellguard.analysis.context.processes import EXPORTED_FUNCTION, assigned, exporting
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import ARGUMENTS, Result, State
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import Stored, items
from shellguard.analysis.words.arithmetic import computed, run_subscripts, targets_in
from shellguard.analysis.words.formats import formatted
from shellguard.programs.selectors import select

# With these a variable holds something other than the text that is assigned to it.
_CHANGING_ATTRIBUTES = frozenset({"-n", "-i", "-l", "-u", "-A"})


def declare(call: Call, state: State, scope: Scope) -> Result:
    program, options, operands = call.invocation.argv[0], call.invocation.options, call.invocation.operands
    names = [operand.partition("=")[0] for operand in operands]
    if "-i" in options or "-n" in options:  # the values are then read as arithmetic, or as names
        run_subscripts([operand.partition("=")[2] for operand in operands], state, scope)
    exports = (program == "export" and "-n" not in options) or "-x" in options
    if "-f" in options or "-F" in options:
        functions = [EXPORTED_FUNCTION + name for name in names if exports]
        return Result(exporting(state, functions), state)
    if "-p" in options or not operands:
        shown = "".join(" ".join(items(scope.variable(name, state))) for name in names)
        scope.write(unknown_from(shown) if names else environment_dump(call, scope), call)
        return Result(state, None)
    given = dict(operand.split("=", 1) for operand in operands if "=" in operand)
    call.assignments |= given
    is_global = "-g" in options or (exports and scope.dialect == "zsh" and program != "local")
    if scope.frames and program not in ("export", "readonly") and not is_global:
        state = made_local(names, state, scope)
    elif program == "local" and scope.dialect == "bash":
        return Result(state, state)
    values: dict[str, Stored] = dict(given)
    if scope.dialect == "zsh":
        values |= _declared_bare([name for name in names if name not in given], call, state, scope)
    if program != "export" and not _CHANGING_ATTRIBUTES.isdisjoint(options):
        # Whatever is assigned to a reference changes the variable that it names.
        changed = [*names, *given.values()] if "-n" in options else names
        state = replace(state, untracked=state.untracked.union(changed))
        values = dict.fromkeys(changed) | values
    elif program == "export" and "-n" in options:
        state = replace(state, uncertain=state.uncertain.union(names))
    state = replace(state, unread_setup=True) if any(map(marks.has_mark, names)) else state
    state = assigned(state, scope, values)
    state = exporting(state, names) if exports else state
    # It fails on a word that is no name, and still declares the others.
    return Result(state, None) if all(map(str.isidentifier, names)) else Result(state, state)


def _declared_bare(names: list[str], call: Call, state: State, scope: Scope) -> dict[str, Stored]:
    """zsh makes a new variable empty, and may print one that exists."""
    if names and call.invocation.argv[0] != "export" and not scope.out.is_screen:
        scope.write(marks.UNKNOWN, call)
    missing = [name for name in names if scope.variable(name, state, is_bare=False) is None]
    return dict.fromkeys(missing, "")


def unset(call: Call, state: State, scope: Scope) -> Result:
    names, options = call.invocation.operands, call.invocation.options
    if "-f" in options:
        return Result(replace(state, functions=state.functions | dict.fromkeys(names, (None,))), state)
    call.assignments |= dict.fromkeys(names, "")
    # With no variable of that name, bash removes the function.
    functions = {name: (*state.functions[name], None) for name in names if name in state.functions}
    # In a function, it may uncover a variable that the caller's had hidden.
    values = {
        name.partition("[")[0]: marks.UNKNOWN if "[" in name or scope.frames else None for name in names
    }
    uncertain = state.uncertain | state.exported.intersection(values)
    state = replace(state.assign(values), functions=state.functions | functions, uncertain=uncertain)
    return Result(state, None)


def shift(call: Call, state: State, scope: Scope) -> Result:
    arguments = items(scope.variable(ARGUMENTS, state))
    word = "".join(call.invocation.operands[:1]) or "1"
    count = int(word[:9]) if word.isdecimal() else None
    if count is None or any(map(marks.has_mark, arguments[:count])):  # which may stand for any number
        rest = arguments if arguments == (marks.UNSET,) else (unknown_from(*arguments),)
        return Result(state.assign({ARGUMENTS: rest}), state)
    if count > len(arguments):
        return Result(state, state)
    return Result(state.assign({ARGUMENTS: arguments[count:]}), None)


def printf_to_variable(call: Call, state: State, scope: Scope) -> Result | None:
    names, operands = select(call.invocation, "-v"), call.invocation.operands
    if not names or not operands:
        return None
    call.assignments[names[-1]] = value = formatted(operands[0], operands[1:], scope.check_size)
    return Result(assigned(state, scope, {names[-1]: value}), None)


def compute(call: Call, state: State, scope: Scope) -> Result:
    """`let` and `getopts` give values that are not worked out."""
    name, *words = call.invocation.argv
    run_subscripts(words, state, scope)
    state = computed(words[1:2] if name == "getopts" else targets_in(" ".join(words)), state, scope)
    return Result(state, state)


def alias(call: Call, state: State, scope: Scope) -> Result:
    defined = dict(operand.split("=", 1) for operand in call.invocation.operands if "=" in operand)
    return Result(replace(state, aliases=state.aliases | defined), None)
