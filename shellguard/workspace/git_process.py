"""Runs git so that it writes nothing and starts nothing that a repository names."""

import os
import shutil
import subprocess
from collections.abc import Hashable, Mapping, Sequence
from functools import cache

from propcache import cached_property

TIMEOUT_SECONDS = 1.0

_INERT_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "log.showSignature=false")
_INERT_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone fetches missing objects, through whatever transport its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
_USER_CONFIG_VARIABLES = ("HOME", "XDG_CONFIG_HOME")


class GitUnreadable(Exception):
    """Git is missing, failed or took too long, so what it would have said is not known."""


class Quota:
    """Limits how many different questions of one kind a request may put to git."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._granted: set[Hashable] = set()

    def covers(self, question: Hashable) -> bool:
        if len(self._granted) < self._limit:
            self._granted.add(question)
        return question in self._granted


@cache
def _program() -> str | None:
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return shutil.which("git", path=os.pathsep.join(folders))


class GitProcess:
    """For one request, in which no question is asked twice. `location` may set GIT_DIR and GIT_WORK_TREE."""

    def __init__(
        self,
        folder: str,
        environment: Mapping[str, str],
        location: Mapping[str, str] = {},
        timeout: float | None = None,
    ) -> None:
        self._folder = folder
        self._timeout = timeout or TIMEOUT_SECONDS
        inherited = {name: environment[name] for name in _USER_CONFIG_VARIABLES if name in environment}
        self._environment = {**inherited, **location, **_INERT_ENVIRONMENT}
        self.home = tuple(environment.get(name, "") for name in _USER_CONFIG_VARIABLES)
        self._has_hung = False
        self._answers: dict[tuple[str, ...], str | None] = {}  # None: it failed

    def read(self, *arguments: str, settings: Sequence[str] = (), stdin: str = "") -> str:
        question = (*arguments, stdin)
        if question not in self._answers:
            self._answers[question] = self._run(arguments, settings, stdin)
        if (answer := self._answers[question]) is None:
            raise GitUnreadable("git is missing, failed or did not answer")
        return answer

    def _run(self, arguments: Sequence[str], settings: Sequence[str], stdin: str) -> str | None:
        program = _program()
        if program is None or self._has_hung:
            return None
        overrides = [word for setting in (*_INERT_SETTINGS, *settings) for word in ("-c", setting)]
        try:
            done = subprocess.run(
                [program, "-C", self._folder, "--no-pager", *overrides, *arguments],
                env=self._environment,
                input=os.fsencode(stdin),
                capture_output=True,
                timeout=self._timeout,
                check=True,
            )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            self._has_hung = isinstance(error, subprocess.TimeoutExpired)
            return None
        return os.fsdecode(done.stdout)

    def read_comparing_files(self, *arguments: str) -> str:
        """For commands that compare the work tree with the index, which would run clean filters."""
        if any("=" in name for name in self.filters):
            raise GitUnreadable("a filter's name cannot be given to `git -c`")
        switches = ("clean=", "smudge=", "process=", "required=false")
        settings = [f"filter.{name}.{off}" for name in self.filters for off in switches]
        return self.read(*arguments, settings=settings)

    @cached_property
    def filters(self) -> set[str]:
        keys = (key.removeprefix("filter.") for key in self.config if key.startswith("filter."))
        return {key.rpartition(".")[0] for key in keys}

    @cached_property
    def config(self) -> dict[str, str]:
        entries = (record.partition("\n") for record in records(self.read("config", "--list", "-z")))
        return {key: value if has_value else "true" for key, has_value, value in entries}


def records(output: str) -> list[str]:
    """Splits what git prints under -z."""
    return output.split("\0")[:-1]
