"""A command's words, sorted out by its program's description."""

from msgspec import Struct

from shellguard.programs.schema import Description


class Invocation(Struct, frozen=True):
    argv: tuple[str, ...]
    path: tuple[str, ...]  # the program and its described subcommands, by their main names
    options: dict[str, list[str]]  # under every spelling; a flag has one "" for each time it was given
    operands: tuple[str, ...]
    description: Description | None = None  # of the last subcommand, with what it inherits
    dashes_at: int | None = None  # how many operands stand before `--`
    leading: int = 1  # how many words stand before the first subcommand or operand

    @property
    def program(self) -> str:
        return self.path[0]

    @property
    def typed_program(self) -> str:
        return self.argv[0].rpartition("/")[2]

    @property
    def words(self) -> tuple[str, ...]:
        return self.path + self.operands
