"""Keeps the settings in step with the files, and the last good version of a file that breaks."""

import hashlib
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from shellguard import locations
from shellguard.config import exceptions, schema, settings, source, trust
from shellguard.config.schema import ConfigFile
from shellguard.config.settings import Settings
from shellguard.config.source import Source
from shellguard.errors import UserError
from shellguard.files import write_atomically
from shellguard.policy.schema import Rule
from shellguard.policy.validation import validate

_MAX_CACHED = 256


class _Inputs(NamedTuple):
    system: Source | None
    user: Source | None
    project: Source | None
    trusted: bool
    exceptions: Source | None


class ConfigStore:
    """Thread-safe. Files are compared by content, since two quick edits can share a timestamp."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[tuple[str, str, str | None], tuple[_Inputs, Settings]] = {}
        self._last_good: dict[str, bytes] = {}  # for a read-only home

    def load(self, project_root: str | None, environment: Mapping[str, str]) -> Settings:
        """Never raises: a broken file is reported in `Settings.error`."""
        user_path = str(source.user_config_path(environment))
        project = source.read(f"{project_root}/{locations.PROJECT_CONFIG_NAME}") if project_root else None
        inputs = _Inputs(
            source.read(locations.SYSTEM_CONFIG),
            source.read(user_path),
            project,
            bool(project and trust.is_trusted(project, environment)),
            source.read(exceptions.path(environment)),
        )
        key = (locations.home(environment), user_path, project.path if project else None)
        with self._lock:
            if key not in self._latest or self._latest[key][0] != inputs:
                if len(self._latest) >= _MAX_CACHED:
                    self._latest.clear()
                self._latest[key] = inputs, self._build(inputs, environment)
            return self._latest[key][1]

    def _build(self, inputs: _Inputs, environment: Mapping[str, str]) -> Settings:
        home, result = locations.home(environment), Settings()
        if inputs.system:
            system, error = self._parse_or_last_good(inputs.system, (), environment)
            result = _with_error(settings.from_system(system, home), inputs.system.path, error)
        if inputs.user:
            user, error = self._parse_or_last_good(inputs.user, result.rules.rule, environment)
            result = _with_error(_with_user(result, user, inputs.user, home), inputs.user.path, error)
        else:
            self.forget(str(source.user_config_path(environment)), environment)
        if inputs.project:
            project, error = self._parse_or_last_good(inputs.project, result.rules.rule, environment)
            result = _with_project(result, project, inputs.project, inputs.trusted and not error, home)
            result = _with_error(result, inputs.project.path, error)
        try:
            return replace(result, exceptions=frozenset(exceptions.parse(inputs.exceptions)))
        except UserError as problem:
            return _with_notice(result, str(problem))

    def _parse_or_last_good(
        self, file: Source, earlier_rules: tuple[Rule, ...], environment: Mapping[str, str]
    ) -> tuple[ConfigFile, str | None]:
        """The file's content, or else its last good content and what is wrong with it now."""
        try:
            config = checked(file, earlier_rules)
        except UserError as error:
            with suppress(UserError):
                if earlier := self._read_last_good(file.path, environment):
                    return checked(earlier, earlier_rules), f"{error}. Its last good version stays in force."
            return ConfigFile(), f"{error}. The file is not in force."
        self._save_last_good(file, environment)
        return config, None

    def _read_last_good(self, path: str, environment: Mapping[str, str]) -> Source | None:
        if path in self._last_good and not os.access(_last_good_path(path, environment), os.W_OK):
            return Source(path, self._last_good[path])
        copy = source.read(str(_last_good_path(path, environment)))
        return copy and copy._replace(path=path)

    def _save_last_good(self, file: Source, environment: Mapping[str, str]) -> None:
        self._last_good[file.path] = file.data
        copy = _last_good_path(file.path, environment)
        if source.read(str(copy)) != Source(str(copy), file.data):
            with suppress(OSError):
                write_atomically(copy, file.data.decode())

    def forget(self, path: str, environment: Mapping[str, str]) -> None:
        """A mistake in a later file must not bring a deleted one back."""
        self._last_good.pop(path, None)
        with suppress(OSError):
            _last_good_path(path, environment).unlink()


def checked(file: Source, earlier_rules: tuple[Rule, ...] = ()) -> ConfigFile:
    """`earlier_rules` are those of the files that it adds to. Raises UserError."""
    in_project = os.path.basename(file.path) == locations.PROJECT_CONFIG_NAME
    try:
        # Whoever wrote a project's file, it may tighten; `trust` refuses one that others can write.
        if problem := file.unreadable or (None if in_project else file.exposed):
            raise UserError(problem)
        config = schema.parse(file.data, in_project=in_project)
        # It may set the verdict of an earlier rule, but not take its id.
        validate(structs.replace(config, rule=earlier_rules + config.rule), config.verdicts)
        return config
    except UserError as error:
        raise UserError(f"{file.path}: {str(error).rstrip('.')}") from error


def _last_good_path(path: str, environment: Mapping[str, str]) -> Path:
    name = hashlib.sha256(os.fsencode(path)).hexdigest()
    return locations.state_folder(environment) / "last-good" / f"{name}.toml"


def _with_error(result: Settings, path: str, error: str | None) -> Settings:
    if error and not result.error:
        result = replace(result, error=error, broken_file=path)
    return _with_notice(result, error) if error else result


def _with_notice(result: Settings, notice: str) -> Settings:
    return replace(result, notices=(*result.notices, notice))


def _with_user(base: Settings, user: ConfigFile, file: Source, home: str) -> Settings:
    if base.has_floor:
        return settings.above_floor(_with_floor_notice(base, user, file), user, home)
    return settings.from_user(user, home)


def _with_floor_notice(base: Settings, config: ConfigFile, file: Source) -> Settings:
    if keys := ", ".join(settings.loosening_keys(base, config)):
        return _with_notice(base, f"{file.path}: its {keys} cannot loosen {locations.SYSTEM_CONFIG}.")
    return base


def _with_project(base: Settings, project: ConfigFile, file: Source, trusted: bool, home: str) -> Settings:
    root, defaults = os.path.dirname(file.path), ConfigFile()
    if keys := [key for key in settings.USER_ONLY_KEYS if getattr(project, key) != getattr(defaults, key)]:
        base = _with_notice(base, f"{file.path}: only your own config can set {', '.join(keys)}.")
    if base.has_floor:
        base = _with_floor_notice(base, project, file)
    elif trusted:
        return settings.with_trusted(base, project, root, home)
    elif keys := settings.loosening_keys(base, project):
        remedy = f"It {file.exposed}." if file.exposed else "Read it, then run `shellguard trust`."
        problem = f"{file.path} is new or changed, so its {', '.join(keys)} cannot loosen anything."
        base = _with_notice(base, f"{problem} {remedy}")
    return settings.with_untrusted(base, project, root, home)
