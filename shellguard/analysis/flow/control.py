"""Control flow: walks the tree, carrying the shell's state along every branch."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Branch
from shellguard.analysis.context.processes import EXPORTED_FUNCTION, in_subshell, run_branch
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import Defined, Result, State, merge, merge_results
from shellguard.analysis.flow import zsh_quirks
from shellguard.analysis.flow.conditions import ARITHMETIC_TESTS, after_testing, run_test
from shellguard.analysis.flow.loops import run_for, run_while
from shellguard.analysis.flow.redirects import with_redirects
from shellguard.analysis.flow.simple import run_simple
from shellguard.analysis.limits import LimitReached
from shellguard.analysis.words import parameters
from shellguard.analysis.words.arithmetic import run_subscripts
from shellguard.analysis.words.choices import for_each_choice
from shellguard.analysis.words.expansion import Expander
from shellguard.syntax import tree

# A command only needs to know of the last few that it depends on; all of them would be quadratic.
_MOST_PREDECESSORS = 64
_STOPPED_BY_ERREXIT = frozenset({tree.Simple, tree.Pipeline, tree.Subshell, tree.Test})


def run(node: tree.Node, state: State, scope: Scope) -> Result:
    try:
        result = _HANDLERS[type(node)](node, state, scope)
    except LimitReached as limit:  # go on, since a later command may be one to block
        scope.trace.problem = str(limit)
        return Result(state, state)
    if scope.dialect == "zsh":
        result = zsh_quirks.without_sure_errexit(node, result, scope)
    failed = result.failed
    if failed is None:
        return result
    if scope.process.traps_failures:
        scope.process.trapped.append(failed)
    if scope.tested or type(node) not in _STOPPED_BY_ERREXIT or not failed.may_have("errexit"):
        return result
    scope.may_exit(failed)
    return Result(result.ok, None) if "errexit" in failed.options else result


def _having_succeeded(node: tree.Node, first_call: int, scope: Scope) -> Scope:
    """The scope of commands that only run if the node's calls have succeeded."""
    calls = scope.trace.calls
    if type(node) is not tree.Simple or len(calls) == first_call:
        return scope
    after = scope.after.union(range(first_call, len(calls))[-_MOST_PREDECESSORS:])
    if len(after) > 2 * _MOST_PREDECESSORS:
        after = frozenset(sorted(after)[-_MOST_PREDECESSORS:])
    return replace(scope, after=after)


def _sequence(node: tree.Sequence, state: State, scope: Scope) -> Result:
    result = Result(state, None)
    for item in node.items:
        current = result.either
        state = current or state
        first_call = len(scope.trace.calls)
        result = run_branch(item, current, state, scope)
        if "errexit" in state.options and not scope.tested:
            scope = _having_succeeded(item, first_call, scope)
    return result


def _and_or(node: tree.AndOr, state: State, scope: Scope) -> Result:
    previous, first_call = node.first, len(scope.trace.calls)
    current = replace(scope, tested=True)
    if scope.dialect == "zsh" and (scope.loops or scope.returns is not None):
        state = zsh_quirks.before_chain(node, state)
    result = run(previous, state, current)
    for position, (operator, item) in enumerate(node.rest, 1):
        state = result.either or state
        taken, skipped = result if operator == "&&" else result[::-1]
        if operator == "||":
            current = replace(current, branch=Branch(len(scope.trace.calls)), after=scope.after)
        else:
            current = _having_succeeded(previous, first_call, current)
        is_last = position == len(node.rest)
        conditions = current.conditions + 1 if skipped else current.conditions
        current = replace(current, conditions=conditions, tested=scope.tested or not is_last)
        previous, first_call = item, len(scope.trace.calls)
        ok, failed = run_branch(item, taken, state, current)
        if operator == "&&":
            result = Result(ok, merge(skipped, failed))
        else:
            result = Result(merge(skipped, ok), failed)
            current, previous = replace(current, branch=scope.branch), node
    return result


def _pipeline(node: tree.Pipeline, state: State, scope: Scope) -> Result:
    """Its commands share one folder and one value of each variable, so it is read whole for each choice."""
    words = (word for command in node.commands if type(command) is tree.Simple for word in command.words)
    return for_each_choice(words, partial(_stages, node), state, replace(scope, forks=scope.forks + 1))


def _stages(node: tree.Pipeline, state: State, scope: Scope) -> Result:
    stdin = scope.stdin
    for command in node.commands[:-1]:
        stage = replace(scope, stdin=stdin, out=replace(scope.stream(), is_pipe=True))
        in_subshell(command, state, stage)
        stdin = stage.out
    last = replace(scope, stdin=stdin)
    if scope.dialect == "zsh":  # which runs the last command in the shell itself
        state = run(node.commands[-1], state, last).either or state
    elif state.may_have("lastpipe"):  # bash does so only without job control
        state = merge(state, run(node.commands[-1], state, last).either) or state
    else:
        in_subshell(node.commands[-1], state, last)
    return Result(state, state)


def _not(node: tree.Not, state: State, scope: Scope) -> Result:
    ok, failed = run(node.body, state, replace(scope, tested=True))
    return Result(failed, ok)


def _background(node: tree.Background, state: State, scope: Scope) -> Result:
    scope.trace.has_background_job |= scope.file is None  # a script mostly waits for its own
    in_subshell(node.body, state, replace(scope, forks=scope.forks + 1))
    return Result(state, None)


def _redirected(node: tree.Redirected, state: State, scope: Scope) -> Result:
    def evaluate(state: State, scope: Scope) -> Result:
        expander = Expander(state, scope)
        return with_redirects(node.redirects, expander, lambda scope: run(node.body, expander.state, scope))

    return for_each_choice(node.redirects, evaluate, state, scope)


def _if(node: tree.If, state: State, scope: Scope) -> Result:
    ok, failed = run(node.condition, state, replace(scope, tested=True))
    state = ok or failed or state

    def side(body: tree.Node | None, entry: State | None) -> Result:
        inner = scope.conditional() if ok and failed else scope
        return run_branch(body, entry, state, inner) if body else Result(entry, None)

    return merge_results((side(node.then, ok), side(node.otherwise, failed)))


def _case(node: tree.Case, state: State, scope: Scope) -> Result:
    expander = Expander(state, scope)
    subject = expander.text(node.subject)
    is_decided = scope.file is not None and not marks.has_mark(subject)
    results: list[Result] = []
    fallen: State | None = None
    for arm in node.arms:
        patterns = [expander.text(pattern, as_pattern=True) for pattern in arm.patterns]
        is_decided = is_decided and all(map(parameters.is_modelled, patterns))
        if is_decided and not any(parameters.matches(pattern)(subject) for pattern in patterns):
            continue
        inner = scope if is_decided else scope.conditional()
        results.append(run(arm.body, merge(expander.state, fallen) or state, inner))
        if arm.falls_through:  # to the next arm, or to any later one that matches
            fallen, is_decided = merge(fallen, results[-1].either), False
        elif is_decided or (patterns == [marks.STAR] and arm is node.arms[-1]):
            return merge_results(results)
    return merge_results([*results, Result(merge(expander.state, fallen), None)])


def _test(node: tree.Test, state: State, scope: Scope) -> Result:
    scope.step()
    expander = Expander(state, scope)
    if node.arithmetic:
        words = [expander.arithmetic(word) for word in node.words]
    else:
        words = [expander.text(word, as_pattern=True) for word in node.words]
        if not ARITHMETIC_TESTS.isdisjoint(words):
            run_subscripts(map(marks.shown, words), expander.state, scope)
    return after_testing(node.words, run_test(words, expander.state, scope), scope)


def _function(node: tree.Function, state: State, scope: Scope) -> Result:
    scope.step()
    if state.may_have("allexport"):  # which in bash takes in functions too
        name = {EXPORTED_FUNCTION + node.name}
        state = replace(state, exported=state.exported | name, uncertain=state.uncertain | name)
    functions = state.functions | {node.name: (Defined(node.body, scope.file),)}
    return Result(replace(state, functions=functions), None)


_HANDLERS: dict[type, Callable[[Any, State, Scope], Result]] = {
    tree.Simple: run_simple,
    tree.Sequence: _sequence,
    tree.AndOr: _and_or,
    tree.Pipeline: _pipeline,
    tree.Not: _not,
    tree.Background: _background,
    tree.Subshell: lambda node, state, scope: in_subshell(node.body, state, scope),
    tree.Redirected: _redirected,
    tree.If: _if,
    tree.Case: _case,
    tree.While: run_while,
    tree.For: run_for,
    tree.Test: _test,
    tree.Function: _function,
}
