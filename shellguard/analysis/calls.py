"""What analysis finds: the commands that a line would run, and their effects."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from shellguard import marks
from shellguard.analysis import limits
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action

Host = Literal["here", "remote", "container"]

REMOTE_HOME = f"/home/{marks.UNKNOWN}"
REDIRECT = ">"  # the program of a call that stands for a redirect
ASSIGNMENT = "="  # the program of a call that only sets variables
UNSEEN_SETTING = "unseen-setting"  # a sign: the calling shell may have a variable that stands for an option


class Effect(Struct, frozen=True, gc=False, cache_hash=True):
    """Paths hold marks, and are joined to the command's folder but not normalised: `link/` is not `link`.

    An unknown folder gives a path that starts with UNKNOWN. Elsewhere than "here", the home folder is
    `/home/<UNKNOWN>`, and a container's bind mounts have already become the host's paths.
    """

    action: Action
    path: str
    word: str  # the value that named it, for messages and safer commands
    source: str | None = None  # for a copy, move or mirror; one effect for each source
    host: Host = "here"

    @property
    def is_too_long(self) -> bool:
        return limits.is_too_long(self.path) or limits.is_too_long(self.source or "")


class Origin(Struct, frozen=True):
    file: str
    line: int
    is_download: bool = False  # an earlier line fetched the script, so it is read as strictly as a typed line


class Branch(Struct, eq=False):
    """A part of the line that may not run: one side of an `if`, or what follows `||`."""

    first_call: int


class Call(Struct):
    """One command that would run. Its redirects are a call of their own, just before it, to program ">"."""

    invocation: Invocation
    cwd: str
    source: str  # the text that it came from
    via: tuple[str, ...] = ()  # how it was reached, outermost first: ("sudo", "bash -c", "$( )")
    host: Host = "here"
    origin: Origin | None = None  # set inside a script or task file
    assignments: dict[str, str] = {}  # what the line has put into its environment
    stdin: str | None = None  # None: nothing on the line feeds it
    effects: list[Effect] = []
    statements: list[str] = []  # given to it in another language: "sql:drop table", "redis:read"
    signs: set[str] = set()  # what analysis noticed, by detector name: "fork-bomb", "runs-download"
    transparent: bool = False  # does nothing but run the calls that follow it, or change the shell's state
    branch: Branch | None = None  # the innermost one that it is in
    # Indexes of the calls that have succeeded whenever this one runs, through `&&` or `set -e`.
    after: frozenset[int] = frozenset()
    absent: frozenset[str] = frozenset()  # normalised paths at which a test has found no file before it runs
    inert: bool = False  # asks for help or a version, or is a dry run
    wrapped: int = 0  # how many of its last words are another call
    contains: range | None = None  # the calls of the script that it runs, if that was read in full
    reads_own_file: bool = False  # a redirect, whose command reads the file that it has just emptied
    is_plumbing: bool = False  # part of an agent's own wrapper: the rules see it, but nothing else does
    guessed_in: int | None = None  # the index of the call among whose arguments it seems to stand

    @property
    def is_in_local_script(self) -> bool:
        """There only definite findings count."""
        return self.origin is not None and not self.origin.is_download

    @property
    def has_changing_statement(self) -> bool:
        return any(not statement.endswith(":read") for statement in self.statements)


def has_run(calls: Sequence[Call], earlier: int, later: int) -> bool:
    """Whether the earlier call has run, with no sign of failure, whenever the later one runs."""
    first, second = calls[earlier], calls[later]
    if earlier == later or earlier in second.after:
        return True
    if first.branch is not second.branch:  # even an inner one may be taken because the earlier call failed
        return False
    # In `mkdir a && mv b a; rm b` the move runs, while in `make && mv b a; rm b` it may not.
    return all(calls[index].transparent or calls[index].effects for index in first.after - second.after)
