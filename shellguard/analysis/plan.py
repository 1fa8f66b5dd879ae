"""From a request to its plan: the calls that it would make, and their effects."""

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.agent_wrappers import find_snapshot, is_wrapper, mark_wrapper_calls
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.launch import launch
from shellguard.analysis.context.inherited import Inheritance
from shellguard.analysis.context.processes import in_subshell, parse
from shellguard.analysis.context.scope import Process, Scope, Stream, Trace
from shellguard.analysis.context.state import ARGUMENTS, CWD, State
from shellguard.analysis.context.variables import Variables
from shellguard.analysis.file_tools import file_tool_call
from shellguard.analysis.files.tracker import FileTracker
from shellguard.analysis.flow.control import run
from shellguard.analysis.limits import PATH_TOO_LONG, BudgetSpent
from shellguard.programs.registry import Programs
from shellguard.request import Request
from shellguard.syntax.tree import Node
from shellguard.workspace import Workspace


class Plan(Struct, frozen=True):
    calls: list[Call]
    comments: list[str]
    problem: str | None  # why it could not be read in full
    inheritance: Inheritance
    files: FileTracker  # the files as each call finds them
    has_background_job: bool = False


def analyse(
    request: Request,
    programs: Programs,
    workspace: Workspace,
    trusted_installers: tuple[str, ...] = (),
    blind: bool = False,
) -> Plan:
    """With `blind`, the calling shell's variables are unknown and its aliases and functions unseen."""
    inheritance = Inheritance(request, workspace.home, blind)
    calls: list[Call] = []
    files = FileTracker(workspace, calls)
    files.remember(request.marked_files)
    if request.effects:
        calls.append(file_tool_call(request, programs, workspace, files))
        return Plan(calls, [], request.problem, inheritance, files)
    parsed = parse(marks.scrub(request.line), request.dialect)
    trace = Trace(programs, workspace, inheritance, files, trusted_installers, run, launch, calls=calls)
    _evaluate(parsed.tree, request, trace)
    problem = request.problem or parsed.problem or trace.problem
    comments = [*parsed.comments, *trace.comments]
    return Plan(calls, comments, problem, inheritance, files, trace.has_background_job)


def _evaluate(tree: Node, request: Request, trace: Trace) -> None:
    name, *arguments = map(marks.scrub, request.arguments or (request.dialect,))
    # Only a `-c` shell is known to have no positional parameters.
    positional = tuple(arguments) if request.arguments else (marks.UNSET,)
    state = State(Variables({CWD: marks.scrub(request.cwd), "0": name, ARGUMENTS: positional}))
    is_wrapped = "eval" in request.line and is_wrapper(tree)
    trace.snapshot = find_snapshot(tree) if is_wrapped else None
    try:
        scope = Scope(trace, request.dialect, Stream(is_screen=True), Process(), file=request.script or None)
        in_subshell(tree, state, scope)
    except BudgetSpent as limit:
        trace.problem = str(limit)
    except RecursionError:
        trace.problem = "It is nested too deeply to follow."
    for call in trace.calls:
        if call.effects and any(effect.is_too_long for effect in call.effects):
            call.effects = [effect for effect in call.effects if not effect.is_too_long]
            trace.problem = PATH_TOO_LONG
    if is_wrapped:
        mark_wrapper_calls(trace.calls)
