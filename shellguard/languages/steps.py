"""What code in another language, or a task file, hands back to be analysed in its turn."""

from msgspec import Struct


class ShellText(Struct, frozen=True):
    text: str  # may hold marks
    line: int = 1
    file: str | None = None  # set by a task file
    cwd: str | None = None
    variables: dict[str, str] = {}  # exported to it
    prints: bool = True  # its output is that of the program which runs it


class Words(Struct, frozen=True):
    """A program that is started without a shell. A deleted tree is `rm -r -- PATH`."""

    argv: tuple[str, ...]
    line: int = 1
    prints: bool = True


class Statement(Struct, frozen=True):
    kind: str  # the language, a colon and lower-case keywords: "sql:drop table"; "sql:read" only reads
    line: int = 1


class Include(Struct, frozen=True):
    """A file of statements that a database client reads in its turn."""

    path: str


class TooIntricate(Exception):
    """Reading it takes more work than code written by hand does. It becomes the step below."""


TOO_INTRICATE = Statement("code:past a limit")

Step = ShellText | Words | Statement | Include
