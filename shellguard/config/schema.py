"""The format of a config file, and reading it with errors that name the key."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

import msgspec
import rtoml

from shellguard.errors import UserError
from shellguard.judge.interface import JudgeConfig, RouteConfig, ServerKind
from shellguard.policy.schema import RuleFile
from shellguard.programs.schema import Description
from shellguard.request import Mode
from shellguard.undo.config import UndoConfig
from shellguard.verdict import Outcome

FORMAT_VERSION = 1
_T = TypeVar("_T")
_CASELESS_KEYS = {"mode", "verdict", "kind", "does", "language", "style", "where", "prints", "tasks"}
_CHOICES = {"mode": tuple(Mode), "verdict": tuple(Outcome), "kind": get_args(ServerKind)}
_is_url = re.compile(r"https?://[^/\s*]+(/\S*)?").fullmatch


class ConfigFile(RuleFile, frozen=True):
    version: int = FORMAT_VERSION
    mode: Mode | None = None
    verdicts: dict[str, Outcome] = {}
    protected_paths: tuple[str, ...] = ()
    disposable_paths: tuple[str, ...] = ()
    trusted_installers: tuple[str, ...] = ()
    judge: JudgeConfig = JudgeConfig()
    log_allowed: bool = False
    approve_allowlisted: bool = False
    notify: str = ""
    undo: UndoConfig = UndoConfig()


def parse(data: bytes, *, in_project: bool) -> ConfigFile:
    """Raises UserError with the key and the cause. The caller names the file."""
    try:
        table = rtoml.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError("is not UTF-8 text; save it as UTF-8") from error
    except rtoml.TomlParsingError as error:
        raise UserError(f"is not valid TOML: {error}") from error
    if table.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise UserError(f"version: this release reads version {FORMAT_VERSION}, not {table['version']!r}")
    config = _convert_file(_lowered(table))
    _refuse_loose_patterns(config, in_project)
    return config


def _lowered(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _lowered(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_lowered(item, key) for item in value]
    return value.lower() if isinstance(value, str) and key in _CASELESS_KEYS else value


def _convert_file(table: dict[str, Any]) -> ConfigFile:
    if isinstance(table.get("verdicts"), dict):
        table["verdicts"] = dict(_by_rule_id(table["verdicts"]))
    # msgspec leaves a table's own keys out of its messages, so those entries are tried one by one.
    for path, kind in (("verdicts", Outcome), ("program", Description), ("judge.route", RouteConfig)):
        for name, entry in _table_at(table, path).items():
            _convert(entry, kind, f'{path}."{name}"')
    return _convert(table, ConfigFile, "")


def _by_rule_id(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted `git.force-push` as a table inside a table."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _by_rule_id(value, f"{prefix}{name}.")
        else:
            yield prefix + name, _lowered(value, "verdict")


def _table_at(table: dict[str, Any], path: str) -> dict[str, Any]:
    for name in path.split("."):
        table = table[name] if isinstance(table.get(name), dict) else {}
    return table


def _convert(value: Any, kind: type[_T], key: str) -> _T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause, _, inner = str(error).partition(" - at `$")
        key = (key + inner.removesuffix("`")).lstrip(".")
        cause = cause.replace("Object contains unknown field", "unknown key")
        cause = cause.replace("Object missing required field", "missing key")
        choices = _CHOICES.get("verdict" if key.startswith("verdicts.") else key.rpartition(".")[2])
        if cause.startswith("Invalid enum value") and choices:
            cause = f"{cause.removeprefix('Invalid enum value ')} is not one of {', '.join(choices)}"
        raise UserError(f"{key}: {cause}" if key else cause) from error


def _refuse_loose_patterns(config: ConfigFile, in_project: bool) -> None:
    """What the types allow, but would match more than the user can have meant."""
    for key in ("protected_paths", "disposable_paths"):
        for path in getattr(config, key):
            if not path.strip():
                raise UserError(f"{key}: a path is empty")
            if not (in_project or path == "~" or path.startswith(("/", "~/"))):
                raise UserError(f"{key}: {path!r} must start with / or ~/")
    if not all(path.strip(" /") for path in config.undo.never_save):
        raise UserError("undo.never_save: a path is empty")
    for url in config.trusted_installers:
        if not _is_url(url):
            raise UserError(
                f"trusted_installers: {url!r} is not the start of a URL, such as https://example.com/"
            )
