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
from shellguard.config import schema, settings, source, trust
from shellguard.config.schema import ConfigFile
from shellguard.config.settings import Settings
from shellguard.config.source import Source
from shellguard.errors import UserError
from shellguard.files import write_atomically
from shellguard.policy.validation import validate

_MAX_REMEMBERED = 256


class _Inputs(NamedTuple):
    user: Source | None
    project: Source | None
    trusted: bool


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
            source.read(user_path), project, bool(project and trust.is_trusted(project, environment))
        )
        key = (locations.home(environment), user_path, project.path if project else None)
        with self._lock:
            if key not in self._latest or self._latest[key][0] != inputs:
                if len(self._latest) >= _MAX_REMEMBERED:
                    self._latest.clear()
                self._latest[key] = inputs, self._build(inputs, environment)
            return self._latest[key][1]

    def _build(self, inputs: _Inputs, environment: Mapping[str, str]) -> Settings:
        home, user_path = locations.home(environment), str(source.user_config_path(environment))
        if inputs.user:
            user, error = self._usable(inputs.user, None, environment)
        else:
            user, error = ConfigFile(), None
            self.forget(user_path, environment)
        result = _reporting(settings.from_user(user, home), user_path, error)
        if not inputs.project:
            return result
        project, error = self._usable(inputs.project, user, environment)
        trusted = inputs.trusted and not error
        notices = _ignored_keys(inputs.project, project, result, trusted)
        add = settings.with_trusted if trusted else settings.with_untrusted
        result = add(result, project, os.path.dirname(inputs.project.path), home)
        return _reporting(replace(result, notices=result.notices + notices), inputs.project.path, error)

    def _usable(
        self, file: Source, user: ConfigFile | None, environment: Mapping[str, str]
    ) -> tuple[ConfigFile, str | None]:
        """The file's content, or else its last good content and what is wrong with it now."""
        try:
            config = checked(file, user)
        except UserError as error:
            with suppress(UserError):
                if earlier := self._recall(file.path, environment):
                    return checked(earlier, user), f"{error}. Its last good version stays in force."
            return ConfigFile(), f"{error}. The file is not in force."
        self._remember(file, environment)
        return config, None

    def _recall(self, path: str, environment: Mapping[str, str]) -> Source | None:
        if path in self._last_good and not os.access(_copy_of(path, environment), os.W_OK):
            return Source(path, self._last_good[path])
        return source.read(str(_copy_of(path, environment)))

    def _remember(self, file: Source, environment: Mapping[str, str]) -> None:
        self._last_good[file.path] = file.data
        copy = _copy_of(file.path, environment)
        if source.read(str(copy)) != Source(str(copy), file.data):
            with suppress(OSError):
                write_atomically(copy, file.data.decode())

    def forget(self, path: str, environment: Mapping[str, str]) -> None:
        """A mistake in a later file must not bring a deleted one back."""
        self._last_good.pop(path, None)
        with suppress(OSError):
            _copy_of(path, environment).unlink()


def checked(file: Source, user: ConfigFile | None = None) -> ConfigFile:
    """Reads the user's file or, given the user's config, a project's. Raises UserError."""
    try:
        # Whoever wrote a project's file, it may tighten; `trust` refuses one that others can write.
        if problem := file.unreadable or (file.exposed if user is None else None):
            raise UserError(problem)
        config = schema.parse(file.data, in_project=user is not None)
        # A project may set the verdict of one of the user's rules, but not take its id.
        validate(structs.replace(config, rule=(user.rule if user else ()) + config.rule), config.verdicts)
        return config
    except UserError as error:
        raise UserError(f"{file.path}: {str(error).rstrip('.')}") from error


def _copy_of(path: str, environment: Mapping[str, str]) -> Path:
    name = hashlib.sha256(os.fsencode(path)).hexdigest()
    return locations.state_folder(environment) / "last-good" / f"{name}.toml"


def _reporting(result: Settings, path: str, error: str | None) -> Settings:
    if error is None:
        return result
    first = result if result.error else replace(result, error=error, broken_file=path)
    return replace(first, notices=(*result.notices, error))


def _ignored_keys(file: Source, project: ConfigFile, base: Settings, trusted: bool) -> tuple[str, ...]:
    notices = []
    if keys := [
        key for key in settings.USER_ONLY_KEYS if getattr(project, key) != getattr(ConfigFile(), key)
    ]:
        notices.append(f"{file.path}: only your own config can set {', '.join(keys)}.")
    if not trusted and (keys := settings.keys_needing_trust(base, project)):
        remedy = f"It {file.exposed}." if file.exposed else "Read it, then run `shellguard trust`."
        notices.append(
            f"{file.path} is new or changed, so its {', '.join(keys)} cannot loosen anything. {remedy}"
        )
    return tuple(notices)
