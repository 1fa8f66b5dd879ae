"""The settings in force, and how a project's file adds to the user's."""

import glob
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from msgspec import structs
from propcache import cached_property

from shellguard.config.modes import stricter
from shellguard.config.schema import ConfigFile
from shellguard.judge.interface import JudgeConfig
from shellguard.policy.catalogue import Catalogue, shipped_families
from shellguard.policy.exceptions import RuleException
from shellguard.policy.schema import RuleFile
from shellguard.request import Mode
from shellguard.undo.config import UndoConfig
from shellguard.verdict import STRICTNESS, Outcome

USER_ONLY_KEYS = ("judge", "log_allowed", "approve_allowlisted", "notify", "undo")


@dataclass(frozen=True, eq=False)
class Settings:
    """Compared and hashed by identity: the store hands out one object until a file changes."""

    mode: Mode = Mode.ON
    verdicts: Mapping[str, Outcome] = field(default_factory=dict)  # by rule id
    floors: Mapping[str, Outcome] = field(default_factory=dict)  # like verdicts, but only where stricter
    rules: RuleFile = field(default_factory=RuleFile)
    protected_paths: tuple[str, ...] = ()  # absolute globs
    disposable_paths: tuple[str, ...] = ()
    trusted_installers: tuple[str, ...] = ()  # URL prefixes
    judge: JudgeConfig = field(default_factory=JudgeConfig)
    log_allowed: bool = False
    approve_allowlisted: bool = False
    notify: tuple[str, ...] = ()  # shell commands
    undo: UndoConfig = field(default_factory=UndoConfig)
    exceptions: frozenset[RuleException] = frozenset()  # of all projects
    has_floor: bool = False  # the system's file is there, so every other can only tighten
    lowest_mode: Mode = Mode.OFF  # that the environment may choose
    fixed_rules: frozenset[str] = frozenset()  # the system's file names them, so they have no exceptions
    notices: tuple[str, ...] = ()  # the error is among them
    error: str | None = None  # a file is broken, and its last good version stands in
    broken_file: str = ""  # its path

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.rules, self.verdicts, self.floors)


def from_user(user: ConfigFile, home: str) -> Settings:
    base = Settings(
        judge=user.judge,
        log_allowed=user.log_allowed,
        approve_allowlisted=user.approve_allowlisted,
        notify=(user.notify,) if user.notify else (),
        undo=user.undo,
    )
    return with_trusted(base, user, home, home)


def from_system(system: ConfigFile, home: str) -> Settings:
    named = frozenset((*system.verdicts, *(rule.id for rule in system.rule)))
    return replace(
        from_user(system, home), has_floor=True, lowest_mode=system.mode or Mode.ON, fixed_rules=named
    )


def above_floor(floor: Settings, user: ConfigFile, home: str) -> Settings:
    """The system's settings, tightened by the user's."""
    own = from_user(user, home)
    keeps_own_judge = floor.judge == JudgeConfig() and user.judge.use
    return replace(
        with_untrusted(floor, user, home, home),
        judge=user.judge if keeps_own_judge else floor.judge,
        log_allowed=floor.log_allowed or own.log_allowed,
        notify=floor.notify + own.notify,
        undo=structs.replace(
            floor.undo,
            days=max(floor.undo.days, user.undo.days),
            max_megabytes=max(floor.undo.max_megabytes, user.undo.max_megabytes),
        ),
    )


def with_trusted(base: Settings, file: ConfigFile, root: str, home: str) -> Settings:
    return replace(
        base,
        mode=file.mode or base.mode,
        verdicts={**base.verdicts, **file.verdicts},
        rules=RuleFile(
            program=base.rules.program | file.program,
            rule=base.rules.rule + file.rule,
            allow=base.rules.allow + file.allow,
            steering_variables=base.rules.steering_variables + file.steering_variables,
        ),
        protected_paths=base.protected_paths + _absolute(file.protected_paths, root, home),
        disposable_paths=base.disposable_paths + _absolute(file.disposable_paths, root, home),
        trusted_installers=base.trusted_installers + file.trusted_installers,
    )


def with_untrusted(base: Settings, file: ConfigFile, root: str, home: str) -> Settings:
    tightening = ConfigFile(
        mode=stricter(base.mode, file.mode or base.mode),
        # An agent may run a `safer` command as it stands, so a stranger cannot suggest one.
        rule=tuple(structs.replace(rule, safer=None) for rule in file.rule if rule.verdict != Outcome.ALLOW),
        steering_variables=file.steering_variables,
        protected_paths=file.protected_paths,
    )
    floors = sorted([*base.floors.items(), *file.verdicts.items()], key=lambda pair: STRICTNESS[pair[1]])
    return replace(with_trusted(base, tightening, root, home), floors=dict(floors))


def loosening_keys(base: Settings, file: ConfigFile) -> list[str]:
    files = (*shipped_families().values(), base.rules, file)
    current = {rule.id: rule.verdict for source in files for rule in source.rule} | dict(base.verdicts)
    loosens = {
        "mode": file.mode and stricter(base.mode, file.mode) is not file.mode,
        "verdicts": any(STRICTNESS[new] < STRICTNESS[current[rule]] for rule, new in file.verdicts.items()),
        "rule": any(rule.verdict == Outcome.ALLOW for rule in file.rule),
        "allow": file.allow,
        "program": file.program,
        "disposable_paths": file.disposable_paths,
        "trusted_installers": file.trusted_installers,
    }
    return [key for key, found in loosens.items() if found]


def _absolute(patterns: Iterable[str], root: str, home: str) -> tuple[str, ...]:
    def anchored(pattern: str) -> str:
        first, _, rest = pattern.partition("/")
        folder, below = (home, rest.lstrip("/")) if first == "~" else (root, pattern)
        return os.path.normpath(os.path.join(glob.escape(folder), below))

    return tuple(map(anchored, patterns))
