"""What the daemon remembers about each shell."""

import threading
from collections.abc import Callable, Container
from dataclasses import dataclass, field

import psutil

from shellguard.policy.decision import Decision
from shellguard.recent import Recent
from shellguard.request import Approval
from shellguard.undo.saver import SavedLine

_MAX_SHELLS = 256


@dataclass
class Card:
    """An ask that waits for the person's answer."""

    shown: Decision
    decisions: list[Decision]  # one for each spelling of the line
    choices: str
    offers_exception: bool = False  # the question is now whether to add one


@dataclass
class Turn:
    """One line of a long-lived shell. A paste, or a line with a subshell, is asked about several times."""

    name: str = ""
    # The hashes of its texts that were allowed, each with the names that were taken for programs.
    allowed: dict[int, set[str]] = field(default_factory=dict)
    is_refused: bool = False
    saved: SavedLine | None = None
    card: Card | None = None

    def has_allowed(self, line: str, function_names: Container[str] | None) -> bool:
        programs = self.allowed.get(hash(line))
        if programs is None:
            return False
        return not any(function_names is None or name in function_names for name in programs)


@dataclass
class Shell:
    pid: int
    turn: Turn = field(default_factory=Turn)
    said: set[str] = field(default_factory=set)  # notices
    always: dict[str, Approval] = field(default_factory=dict)  # by line
    has_person: bool = False  # it is an interactive shell that shows cards
    asking: "Shell | None" = None  # the shell under this one that last showed a card on its terminal
    next_line: str = ""  # to run at the next prompt: the safer command, or a line that was passed
    # Called once the line has run. A terminal shows the text that it returns.
    after_line: Callable[[], str] | None = None

    def finish_line(self) -> str:
        after_line, self.after_line = self.after_line, None
        return after_line() if after_line else ""

    def is_at_card(self) -> bool:
        return self.turn.card is not None and psutil.pid_exists(self.pid)


class Shells:
    """Keeps the shells that called last."""

    def __init__(self) -> None:
        self._by_name = Recent[str, Shell](_MAX_SHELLS)
        self._said_to_nameless: set[str] = set()  # or every `bash -c` would repeat each notice
        self._lock = threading.Lock()

    def get(self, name: str, pid: int) -> Shell:
        """A shell with no name checks one line, and is not remembered."""
        if not name:
            return Shell(pid, said=self._said_to_nameless)
        with self._lock:
            shell = self._by_name[name] = self._by_name.get(name) or Shell(pid)
        return shell

    def find(self, name: str) -> Shell | None:
        return self._by_name.get(name)

    def terminals(self) -> dict[int, Shell]:
        with self._lock:
            return {shell.pid: shell for shell in self._by_name.values() if shell.has_person}

    def claim_terminal(self, terminal: Shell, asking: Shell) -> bool:
        """Fails while another recipe of a parallel build shows its card there."""
        with self._lock:
            if terminal.asking is None or terminal.asking is asking or not terminal.asking.is_at_card():
                terminal.asking = asking
            return terminal.asking is asking

    def asking(self, pid: int) -> Shell | None:
        found = (terminal.asking for terminal in self.terminals().values())
        return next((shell for shell in found if shell and shell.pid == pid), None)

    def hold_answers(self) -> bool:
        with self._lock:
            return any(shell.always and psutil.pid_exists(shell.pid) for shell in self._by_name.values())
