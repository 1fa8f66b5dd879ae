"""The project files that a person has read and accepted, each by its path and content."""

import hashlib
import os
from collections.abc import Mapping
from typing import Literal

import msgspec

from shellguard import locations
from shellguard.config import source
from shellguard.config.source import Source
from shellguard.workspace.worktrees import main_work_tree


class _TrustList(msgspec.Struct):
    version: Literal[1] = 1
    files: dict[str, str] = {}  # SHA-256 of the folder's path: SHA-256 of the content


def is_trusted(file: Source, environment: Mapping[str, str]) -> bool:
    """The same content is trusted in the project's linked work trees too."""
    trusted = _load(environment)
    return not file.exposed and any(trusted.get(key) == _digest(file.data) for key in _keys(file))


def grant(file: Source, environment: Mapping[str, str]) -> None:
    (own, main), files = _keys(file), _load(environment)
    _save({main: _digest(file.data)} | files | {own: _digest(file.data)}, environment)


def revoke(file: Source, environment: Mapping[str, str]) -> None:
    files = _load(environment)
    kept = {key: digest for key, digest in files.items() if key not in _keys(file)}
    if kept != files:
        _save(kept, environment)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _keys(file: Source) -> list[str]:
    """For its own folder, and for the main work tree."""
    # The file itself is not resolved: a link to a trusted file would borrow its trust for other paths.
    folder = os.path.realpath(os.path.dirname(file.path))
    return [_digest(os.fsencode(root)) for root in (folder, main_work_tree(folder))]


def _path(environment: Mapping[str, str]) -> str:
    return str(locations.data_folder(environment) / "trusted.json")


def _load(environment: Mapping[str, str]) -> dict[str, str]:
    """A list that is damaged, or that others can write, trusts nothing."""
    file = source.read(_path(environment))
    try:
        return msgspec.json.decode(file.data, type=_TrustList).files if file and not file.exposed else {}
    except msgspec.DecodeError:
        return {}


def _save(files: dict[str, str], environment: Mapping[str, str]) -> None:
    source.write(_path(environment), msgspec.json.encode(_TrustList(files=files)).decode(), make_private=True)
