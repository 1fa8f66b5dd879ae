"""The project files that a person has read and accepted, each by its path and content."""

import hashlib
import os
from collections.abc import Mapping
from typing import Literal

import msgspec

from shellguard import locations
from shellguard.config import source
from shellguard.config.source import Source
from shellguard.errors import UserError
from shellguard.files import write_atomically


class _TrustList(msgspec.Struct):
    version: Literal[1] = 1
    files: dict[str, str] = {}  # SHA-256 of the folder's path: SHA-256 of the content


def is_trusted(file: Source, environment: Mapping[str, str]) -> bool:
    return not file.exposed and _load(environment).files.get(_key(file)) == _digest(file.data)


def grant(file: Source, environment: Mapping[str, str]) -> None:
    _save(_load(environment).files | {_key(file): _digest(file.data)}, environment)


def revoke(file: Source, environment: Mapping[str, str]) -> None:
    files = _load(environment).files
    if files.pop(_key(file), None):
        _save(files, environment)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _key(file: Source) -> str:
    # The file itself is not resolved: a link to a trusted file would borrow its trust for other paths.
    return _digest(os.fsencode(os.path.realpath(os.path.dirname(file.path))))


def _path(environment: Mapping[str, str]) -> str:
    return str(locations.data_folder(environment) / "trusted.json")


def _load(environment: Mapping[str, str]) -> _TrustList:
    """A list that is damaged, or that others can write, trusts nothing."""
    file = source.read(_path(environment))
    try:
        return msgspec.json.decode(file.data, type=_TrustList) if file and not file.exposed else _TrustList()
    except msgspec.DecodeError:
        return _TrustList()


def _save(files: dict[str, str], environment: Mapping[str, str]) -> None:
    path = _path(environment)
    try:
        write_atomically(path, msgspec.json.encode(_TrustList(files=files)).decode())
        os.chmod(path, 0o600)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
