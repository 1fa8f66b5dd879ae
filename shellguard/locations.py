"""Where shellguard's own files are."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

SHIPPED = Path(__file__).parent / "shipped"
RULES = SHIPPED / "rules"
HOOKS = SHIPPED / "shell"
SYSTEM_CONFIG = "/etc/shellguard/config.toml"
PROJECT_CONFIG_NAME = ".shellguard.toml"


def home(environment: Mapping[str, str] = os.environ) -> str:
    return environment.get("HOME") or os.path.expanduser("~")


def working_folder(given: str | os.PathLike[str] | None = None) -> str:
    try:
        return os.path.abspath(given or os.curdir)
    except FileNotFoundError:  # this process's own has been deleted
        return os.path.join(os.environ.get("PWD", "/"), given or "")


@lru_cache(maxsize=64)
def _own_folder(*base: str) -> Path:
    return Path(*base, "shellguard")


def _xdg_folder(variable: str, default: str, environment: Mapping[str, str]) -> Path:
    base = environment.get(variable, "")
    # The XDG specification has a relative value ignored.
    return _own_folder(base) if os.path.isabs(base) else _own_folder(home(environment), default)


def config_folder(environment: Mapping[str, str] = os.environ) -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", ".config", environment)


def data_folder(environment: Mapping[str, str] = os.environ) -> Path:
    return _xdg_folder("XDG_DATA_HOME", ".local/share", environment)


def state_folder(environment: Mapping[str, str] = os.environ) -> Path:
    return _xdg_folder("XDG_STATE_HOME", ".local/state", environment)


def runtime_folder(environment: Mapping[str, str] = os.environ) -> Path:
    """The daemon's folder. The hooks in shell/ work out the same path."""
    base = environment.get("XDG_RUNTIME_DIR", "")
    return _own_folder(base) if os.path.isabs(base) else Path(f"/tmp/shellguard-{os.getuid()}")
