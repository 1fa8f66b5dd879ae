"""The file that holds a user's lasting exceptions."""

from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec

from shellguard import locations
from shellguard.config import source
from shellguard.config.source import Source
from shellguard.errors import UserError
from shellguard.policy.exceptions import RuleException


class _File(msgspec.Struct):
    version: Literal[1] = 1
    exceptions: list[RuleException] = []


def path(environment: Mapping[str, str]) -> str:
    return f"{locations.data_folder(environment)}/exceptions.json"


def parse(file: Source | None) -> list[RuleException]:
    """Raises UserError."""
    if file is None:
        return []
    try:
        if problem := file.unreadable or file.exposed:
            raise ValueError(problem)
        return msgspec.json.decode(file.data.decode("utf-8-sig"), type=_File).exceptions
    except (ValueError, msgspec.DecodeError) as error:
        raise UserError(f"{file.path}: {error}. No exception is in force.") from error


def load(environment: Mapping[str, str]) -> list[RuleException]:
    return parse(source.read(path(environment)))


def add(exceptions: Iterable[RuleException], environment: Mapping[str, str]) -> None:
    save(list(dict.fromkeys([*load(environment), *exceptions])), environment)


def save(exceptions: list[RuleException], environment: Mapping[str, str]) -> None:
    try:
        text = msgspec.json.format(msgspec.json.encode(_File(exceptions=exceptions))).decode()
    except UnicodeError as error:
        raise UserError(f"{path(environment)} cannot be written: {error}.") from error
    source.write(path(environment), text + "\n", make_private=True)
