"""One command that was run in the past."""

from typing import NamedTuple

from shellguard.request import Caller, Dialect


class Entry(NamedTuple):
    number: int  # of the line in its file at which it starts
    command: str
    caller: Caller
    cwd: str = ""  # a shell's history has none
    dialect: Dialect = "bash"
    call_id: str = ""  # a resumed or forked session repeats its earlier calls under the same ids
