"""Where shellguard's own files are."""

import os
import pwd
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

SHIPPED = Path(__file__).parent / "shipped"
RULES = SHIPPED / "rules"
SYSTEM_CONFIG = "/etc/shellguard/config.toml"
PROJECT_CONFIG_NAME = ".shellguard.toml"


def _lasting_hooks() -> Path:
    """A wheel puts the package in PREFIX/lib/python3.N/site-packages, and the hooks in PREFIX/share too."""
    packages = SHIPPED.parent.parent
    shared = packages.parent.parent.parent / "share/shellguard/shell"
    return shared if packages.name.endswith("-packages") and shared.is_dir() else SHIPPED / "shell"


def _lasting_python() -> str:
    """In a virtual environment, `python` lasts where `python3.N` does not."""
    plain = os.path.join(sys.prefix, "bin/python")
    return plain if sys.prefix != sys.base_prefix and os.path.exists(plain) else sys.executable


# Installed hooks name these two, so they stay the same when the environment is rebuilt on a newer Python.
HOOKS = _lasting_hooks()
PYTHON = _lasting_python()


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
    folder = _xdg_folder("XDG_STATE_HOME", ".local/state", environment)
    return _for_root(folder) if os.geteuid() == 0 else folder


@lru_cache(maxsize=64)
def _for_root(folder: Path) -> Path:
    """With another user's HOME, as under `sudo -E`, what root made there would lock that user out."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return _own_folder(pwd.getpwuid(0).pw_dir, ".local/state") if nearest.stat().st_uid else folder


def runtime_folder(environment: Mapping[str, str] = os.environ) -> Path:
    """The daemon's folder. The hooks in shell/ work out the same path."""
    base = environment.get("XDG_RUNTIME_DIR", "")
    return _own_folder(base) if os.path.isabs(base) else Path(f"/tmp/shellguard-{os.getuid()}")
