"""What surrounds a command as it is evaluated: its streams, how it was reached, and the line's record."""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct, field
from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis import limits
from shellguard.analysis.calls import REMOTE_HOME, Branch, Call, Effect, Host, Origin
from shellguard.analysis.context.inherited import Inheritance, is_credential_name
from shellguard.analysis.context.state import CWD, Result, State
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import (
    Choice,
    Inherited,
    LoopCarried,
    Stored,
    Value,
    as_unknown,
    size_of,
)
from shellguard.analysis.files.tracker import FileTracker
from shellguard.programs.invocation import Invocation
from shellguard.programs.registry import Programs
from shellguard.programs.schema import Action
from shellguard.request import Dialect
from shellguard.syntax.tree import Node
from shellguard.workspace import Workspace

# The environment is nothing to these, and a copy of it for each would make a list of exports quadratic.
_ONLY_ASSIGNING = frozenset({"=", "export", "declare", "typeset", "local", "readonly"})
_QUICKLY_COPIED = 100  # characters


class Stream(Struct):
    """A pipe, a substitution, a redirected file or the screen."""

    parts: list[str] = []
    conditions: int = 0  # of the scope that opened it, with the jumps until then
    is_screen: bool = False
    is_pipe: bool = False
    file: str | None = None  # set while it carries exactly this file
    file_host: Host = "here"
    sources: set[tuple[Host, str]] = set()  # the files that its text was made from, however changed
    size: int = 0
    readers: int = 0

    @property
    def text(self) -> str:
        if len(self.parts) > 1:  # so that many readers share one copy
            self.parts = ["".join(self.parts)]
        return "".join(self.parts)

    def add_unknown(self) -> None:
        """Something that is not followed, such as an error message, may be written here."""
        if not (self.is_screen or (self.parts and marks.has_opaque(self.parts[-1][-1:]))):
            self.parts.append(marks.UNKNOWN)


class Process(Struct):
    """One shell process."""

    # By the handler's text, and the command and file that set it, so that one that sets itself is read once.
    traps: dict[tuple[str, str, str | None], Callable[[State, Stream], State | None]] = {}
    exit: State | None = None  # one of the states in which it may end early
    trapped: list[State] = []  # the states in which a trap may run, other than the last
    traps_failures: bool = False


class Loop(Struct):
    """Where `break` and `continue` leave their states."""

    breaks: list[State] = []
    continues: list[State] = []


class Frame(Struct):
    """One call of a function."""

    name: str
    conditions: int
    forks: int
    local_names: set[str] = set()


class Trace(Struct):
    """All that the evaluation of one line shares and finds."""

    programs: Programs
    workspace: Workspace
    inheritance: Inheritance
    files: FileTracker
    trusted_installers: tuple[str, ...]
    # Evaluation is recursive through every module; these two are handed in so that imports are not.
    run: Callable[[Node, State, "Scope"], Result]
    launch: Callable[[tuple[str, ...], State, "Scope"], Result]
    snapshot: Node | None = None  # the `source` command of an agent's wrapper
    calls: list[Call] = []
    comments: list[str] = []
    problem: str | None = None
    has_background_job: bool = False
    tested_paths: set[str] = set()
    jumps: int = 0  # commands so far that may have skipped the rest of their process, function or iteration
    expanded: int = 0
    steps: int = 0
    script_steps: Counter[str | None] = field(default_factory=Counter)  # by file
    harmless_functions: set[tuple[str | None, str]] = set()  # by file and name: read, and changed no file
    clock: limits.Clock = field(default_factory=limits.Clock)

    def report_unread(self, name: str, cause: str) -> None:
        self.problem = self.problem or f"{marks.shown(name)} was not read to its end. {cause}"


class Scope(Struct):
    trace: Trace
    dialect: Dialect
    out: Stream
    process: Process
    stdin: Stream | None = None
    descriptors: dict[int, Stream] = {}  # the outputs from 2 on that the line has redirected
    source: str = ""
    line: int = 1
    first_line: int = 1  # of the text that is being read, in its file
    source_is_fixed: bool = False  # in an alias or in unknown code, the part at fault is what was typed
    via: tuple[str, ...] = ()
    host: Host = "here"
    mounts: tuple[tuple[str, str], ...] = ()  # a folder in the container, and the host's path for it
    file: str | None = None  # the script that is being read; None on the line itself
    on_disk: bool = False
    runs_text: bool = False  # the code is partly unknown, so an unknown command may be any code
    in_calling_shell: bool = True  # where its aliases and functions are in force
    frames: tuple[Frame, ...] = ()
    returns: list[State] | None = None  # where `return` leaves its state
    caught: list[State] | None = None  # where an error leaves its state, inside zsh's `eval` or `source`
    loops: tuple[Loop, ...] = ()  # outermost first
    reads: list[tuple[str, Stored]] | None = None  # of variables, inside a loop that needs to know
    expanding: frozenset[str] = frozenset()  # aliases and scripts that are being read, against cycles
    branch: Branch | None = None
    conditions: int = 0  # conditions that must hold for the command to run
    forks: int = 0  # pipelines and background jobs around it
    repeats: int = 1
    tested: bool = False  # its failure does not end a `set -e` shell
    after: frozenset[int] = frozenset()

    @property
    def home(self) -> str:
        return self.trace.workspace.home if self.host == "here" else REMOTE_HOME

    def inside(self, construct: str) -> "Scope":
        if len(self.via) >= limits.DEEPEST_NESTING:
            raise self.limit_error(f"It is nested deeper than the limit of {limits.DEEPEST_NESTING} levels.")
        return replace(self, via=(*self.via, construct))

    def conditional(self) -> "Scope":
        return replace(self, branch=Branch(len(self.trace.calls)), conditions=self.conditions + 1)

    def capturing(self) -> "Scope":
        return replace(self, out=self.stream())

    def stream(self, *parts: str) -> Stream:
        return Stream(list(parts), self.conditions + self.trace.jumps)

    def output(self, descriptor: int) -> Stream:
        return self.out if descriptor == 1 else self.descriptors.get(descriptor, Stream(is_screen=True))

    def is_sure_to_reach(self, stream: Stream) -> bool:
        """Whether the command runs exactly once for each time that the stream is opened."""
        return self.conditions + self.trace.jumps <= stream.conditions

    def is_first_reader(self) -> bool:
        return self.stdin is not None and self.stdin.readers == 1 and self.is_sure_to_reach(self.stdin)

    def may_exit(self, state: State) -> None:
        self.trace.jumps += 1
        self.process.exit = state
        if self.caught is not None:
            self.caught.append(state)
        if self.process.traps or self.process.traps_failures:
            self.process.trapped.append(state)

    def limit_error(self, problem: str) -> Exception:
        if not self.on_disk:
            return limits.LimitReached(problem)
        self.trace.report_unread(str(self.file), problem)
        return limits.ScriptUnread()

    def step(self) -> None:
        trace = self.trace
        if self.on_disk:
            trace.script_steps[self.file] += 1
            if trace.clock.has_taken(seconds := limits.MOST_SCRIPT_SECONDS):
                raise self.limit_error(f"Reading it took more than the limit of {seconds:g} seconds.")
            return
        trace.steps += 1
        if trace.steps > limits.MOST_STEPS:
            raise limits.BudgetSpent(f"It would run more than the limit of {limits.MOST_STEPS:,} commands.")
        self._check_time()

    def spend(self, characters: int) -> None:
        """One command can copy a large value many times, so steps alone bound neither time nor memory."""
        trace = self.trace
        trace.expanded += characters
        if trace.expanded > limits.MOST_EXPANDED:
            most = limits.MOST_EXPANDED
            raise self.limit_error(f"It expands past the limit of {most:,} characters in all.")
        if characters > _QUICKLY_COPIED:
            self._check_time()

    def _check_time(self) -> None:
        if self.trace.clock.has_taken(seconds := limits.MOST_SECONDS):
            raise limits.BudgetSpent(f"Reading it took more than the limit of {seconds:g} seconds.")

    def check_size(self, size: int) -> None:
        if size > limits.LONGEST_VALUE:
            most = limits.LONGEST_VALUE
            raise self.limit_error(f"A value in it expands past the limit of {most:,} characters.")

    def note_read(self, name: str, stored: Stored) -> None:
        if self.reads is not None:
            self.reads.append((name, stored))

    def variable(self, name: str, state: State, is_bare: bool = True) -> Value:
        """`is_bare`: there is no default to fall back on, as `${x:-}` has."""
        stored = state.stored(name)
        self.note_read(name, stored)
        if isinstance(stored, Inherited):
            return self._inherited(name, state, is_bare)
        self.spend(size_of(stored))
        return as_unknown([stored]) if isinstance(stored, Choice | LoopCarried) else stored

    def _inherited(self, name: str, state: State, is_bare: bool) -> Value:
        if name == "PWD":
            return self.cwd(state)
        if self.host != "here" and name != "IFS":
            unseen = marks.CREDENTIAL if is_credential_name(name) else marks.UNKNOWN
            return REMOTE_HOME if name == "HOME" else unseen
        value = self.trace.inheritance.variable(name, in_script=self.file is not None)
        if value == marks.CREDENTIAL and (state.loaded_secrets or self.trace.inheritance.is_exported(name)):
            return value
        if "nounset" in state.options and value in (None, marks.UNSET) and is_bare:
            return marks.UNKNOWN  # the shell only goes on if there is a value after all
        # With no secret file behind it, a credential's name says no more than any other name.
        may_have_been_set = state.unread_setup and value in (None, marks.UNSET, marks.CREDENTIAL)
        return marks.UNKNOWN if may_have_been_set else value

    def cwd(self, state: State) -> str:
        stored = state.variables[CWD]
        return stored if isinstance(stored, str) else marks.UNKNOWN

    def record(self, invocation: Invocation, state: State) -> Call:
        origin = None
        if self.file is not None:
            is_download = not self.expanding.isdisjoint(self.trace.files.run_downloads)
            origin = Origin(self.file, self.line, is_download)
        call = Call(invocation, self.cwd(state), self.source, self.via, self.host, origin)
        call.branch, call.after, call.absent = self.branch, self.after, state.absent
        if self.stdin is not None:
            call.stdin = self.stdin.text
            self.stdin.readers += 1
        for name in () if invocation.program in _ONLY_ASSIGNING else sorted({*state.exported, "PATH"}):
            if name in state.variables:
                value = state.variables[name]
                call.assignments[name] = value if isinstance(value, str) else marks.UNKNOWN if value else ""
        self.trace.calls.append(call)
        return call

    def note_effect(self, call: Call, effect: Effect, output: str) -> None:
        self.trace.files.note(call, effect, output, always_runs=not (self.conditions or self.trace.jumps))

    def write(self, text: str, call: Call, file: str | None = None) -> None:
        """The call prints the text."""
        out = self.out
        if out.is_screen:
            # A script that mentions a variable may never have been given it.
            if marks.SECRET in text or (marks.CREDENTIAL in text and self.file is None):
                call.signs.add("prints-secret")
        elif text:
            self.check_size(out.size + len(text))
            self.spend(len(text))
            out.file, out.file_host = None if out.parts else file, self.host
            out.size += len(text)
            out.sources.update((one.host, one.path) for one in call.effects if one.action is Action.READ)
            if stdin := self.stdin:
                out.sources |= {(stdin.file_host, stdin.file)} if stdin.file else stdin.sources
            is_kept = self.is_sure_to_reach(out) or not text.strip(marks.OPAQUE)
            out.parts.append(text if is_kept else unknown_from(text))
