"""Sets up the clone's own virtual environment. It runs before anything is installed, on any Python 3."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

CLONE = Path(__file__).resolve().parent.parent
ENVIRONMENT = CLONE / ".venv"
OLDEST_PYTHON = (3, 11)


def program(name: str) -> str:
    return str(ENVIRONMENT / "bin" / name)


def run(*command: str) -> None:
    """Standard output is left to the program that is being set up for."""
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"Set-up failed at: {' '.join(command)}")


def install(extras: str = "") -> None:
    """Does nothing if these extras are installed and pyproject.toml has not changed since."""
    wanted = hashlib.sha256(bytes(CLONE) + (CLONE / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing shellguard into {ENVIRONMENT}", file=sys.stderr)
    if not Path(program("pip")).exists():
        run(_python(), "-m", "venv", str(ENVIRONMENT))
    run(program("python"), "-m", "pip", "install", "--quiet", "--editable", f"{CLONE}{extras}")
    stamp.write_text(wanted)


def _python() -> str:
    if sys.version_info >= OLDEST_PYTHON:
        return sys.executable
    found = (shutil.which(f"python3.{minor}") for minor in range(20, OLDEST_PYTHON[1] - 1, -1))
    return next(filter(None, found), None) or sys.exit("shellguard needs Python 3.11 or later.")
