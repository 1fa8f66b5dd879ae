"""How far analysis goes. Past a limit the line is an ask."""

import time

MOST_STEPS = 100_000  # commands evaluated in one line, counting each iteration of a loop
MOST_SECONDS = 3.0  # of processor time
LONGEST_STRETCH = 4  # how many times its processor time a busy machine may take, by the clock
DEEPEST_NESTING = 48  # wrappers, substitutions, functions and scripts inside each other
LONGEST_VALUE = 8_000_000  # characters that one word or one command's output may grow to
MOST_EXPANDED = 64_000_000  # characters that all of a line's expansions and outputs add up to
MOST_WORDS = 200_000  # that one command may expand to
LONGEST_PATH = 4_096  # characters
DEEPEST_PATH = 128  # folders; each of a path's parents is looked at, which is quadratic

# Files on disk that a line runs.
LONGEST_SCRIPT = 8_000_000  # bytes; SQL has no limit but time
MOST_SCRIPT_SECONDS = 2.0  # which leaves some for the rest of the line
# After this many of one script's commands, a function that has changed no file is not read again each time
# that another function calls it.
THOROUGH_SCRIPT_STEPS = 1_000

# Past these a value is simply unknown, which never loosens a verdict to less than an ask about it.
MOST_ALTERNATIVES = 16  # values that the variables of one command may have, multiplied
MOST_REPEATS = 256  # iterations of nested loops over known words, multiplied
LONGEST_SEQUENCE = 64  # items of a `{1..N}`

PATH_TOO_LONG = f"A path in it is past the limit of {LONGEST_PATH:,} characters or {DEEPEST_PATH} folders."


def is_too_long(path: str) -> bool:
    return len(path) > LONGEST_PATH or path.count("/") > DEEPEST_PATH


class Clock:
    """Processor time counts, so that a busy machine gives the same answer."""

    def __init__(self) -> None:
        self._started, self._started_working = time.monotonic(), time.thread_time()

    def has_taken(self, seconds: float) -> bool:
        elapsed = time.monotonic() - self._started
        if elapsed <= seconds:  # which is quicker to ask than the processor's time
            return False
        return elapsed > seconds * LONGEST_STRETCH or time.thread_time() - self._started_working > seconds


class LimitReached(Exception):
    """One command cannot be followed, but those after it can. Its text is the sentence for the user."""


class BudgetSpent(Exception):
    """Nothing more of the line is read. Its text is the sentence for the user."""


class ScriptUnread(Exception):
    """The rest of a script is not read, for a syntax error in it or a limit. What follows the script is."""
