"""`shellguard install sandbox`: guards every user's shells in an image, where no person answers a card."""

import os
import shlex
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path

from shellguard import locations
from shellguard.errors import UserError
from shellguard.integrations import startup_files
from shellguard.integrations.changes import Change, read_text
from shellguard.integrations.hook_lines import IS_STRICT, StartupEdit, init_lines

NAME = "sandbox"
BASH_ENV = Path("/etc/shellguard.bash")
SH = Path("/bin/sh")

_PROFILE = Path("/etc/profile.d/shellguard.sh")
_APT_HOOK = Path("/etc/apt/apt.conf.d/99shellguard")
# Distributions differ. Only those that exist are edited: a package manager would stop to ask about a new one.
_SYSTEM_FILES = {
    "bash": (Path("/etc/bash.bashrc"), Path("/etc/bash/bashrc"), Path("/etc/bashrc")),
    "zsh": (Path("/etc/zsh/zshenv"), Path("/etc/zshenv")),
}
_OWN_FOLDER = Path("/usr/local/lib/shellguard")
_REAL_SH = _OWN_FOLDER / "sh"  # bash and BusyBox act as sh only under that name
_GUARDED_SH = _OWN_FOLDER / "guarded-sh"
_FORMER_LINK = _OWN_FOLDER / "former-link"  # what /bin/sh pointed to, as it was spelled

_NO_CARDS = "export SHELLGUARD_PROMPT=never;\n"
# The real sh runs this, so that the environment reaches the command as it would have.
_GUARDED_SH_TEXT = """\
#!{real}
# Written by `shellguard install sandbox`. Checks the string of `sh -c`, and then becomes the real sh.
case $#:${{1-}} in 2:-c) set -- "$@" "${{0#/usr/bin/}}" ;; esac
__sg_check() {{
  __sg_has_string=
  while [ $# -gt 1 ]; do
    case $1 in -- | -) shift && break ;; --*) ;; -*c*) __sg_has_string=yes ;; [-+]*) ;; *) break ;; esac
    case $1 in [-+]o | [-+][!-]*o) shift ;; esac
    shift
  done
  [ -n "$__sg_has_string" ] || return 0
  [ $# -gt 1 ] || set -- "${{1-}}" sh
  if [ -r {check} ]; then
    LC_ALL=C {bash} -p {check} {python} "$@" </dev/null
  else
    echo 'shellguard: its files are gone, so this shell is not guarded. Install it again.' >&2
    ! {is_strict}
  fi
}}
__sg_check "$@" || exit 126
exec {real} "$@"
"""


@dataclass(frozen=True)
class _PublicFile(Change):
    """A file that every user must be able to read."""

    mode: int = 0o644

    def apply(self) -> None:
        if not self.path.parent.exists():
            self.path.parent.mkdir(parents=True)
            self.path.parent.chmod(0o755)
        super().apply()
        if self.after is not None:
            self.path.chmod(self.mode)
        elif self.path.parent == _OWN_FOLDER:
            shutil.rmtree(_OWN_FOLDER)


@dataclass(frozen=True)
class _Link(Change):
    """`before` and `after` are what it points to."""

    def apply(self) -> None:
        if self.after is None:
            self.path.unlink()
        else:  # in one step, so that there is always an sh
            draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
            draft.symlink_to(self.after)
            draft.replace(self.path)


def plan(*, wanted: bool) -> list[Change]:
    """In an order that leaves sh working after each step."""
    if os.geteuid() != 0:
        raise UserError("It changes /etc and /bin/sh, so it needs root. It is meant for a sandbox's image.")
    loading = {"bash": f". {BASH_ENV}\n", "zsh": _NO_CARDS + init_lines("zsh")}
    changes = [_file(path, text if wanted else None) for path, text in _own_files().items()]
    for shell, paths in _SYSTEM_FILES.items():
        for path in filter(Path.exists, paths):
            edits = [StartupEdit(path, "top", loading[shell])] if wanted else []
            changes.append(startup_files.change(path, shell, edits))
    changes += _sh_changes(wanted)
    changes = [change for change in changes if change.before != change.after]
    return changes if wanted else changes[::-1]


def is_installed() -> bool:
    return _GUARDED_SH.exists()


def next_steps() -> str:
    steps = f"For `bash -c` and a piped bash, the image also needs: ENV BASH_ENV={BASH_ENV} SHLVL=1"
    needed = (locations.HOOKS, Path(locations.PYTHON), Path(locations.PYTHON).resolve())
    if private := next((up for path in needed for up in path.parents if not _is_public(up)), None):
        steps += f"\n  Other users cannot enter {private}. To guard them too, install shellguard under /opt."
    return steps


def _is_public(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_IXOTH)


def _own_files() -> dict[Path, str]:
    files = {
        BASH_ENV: _NO_CARDS + f'export BASH_ENV="${{BASH_ENV:-{BASH_ENV}}}";\n' + init_lines("bash"),
        _PROFILE: f'[ -z "${{BASH_VERSION-}}" ] || . {BASH_ENV}\n',
    }
    if _APT_HOOK.parent.is_dir():  # an upgrade of dash puts /bin/sh back, and zsh may come later
        again = f"{shlex.quote(locations.PYTHON)} -E -P -m shellguard install {NAME} >/dev/null || true"
        files[_APT_HOOK] = f'DPkg::Post-Invoke {{ "{again}"; }};\n'
    return files


def _file(path: Path, text: str | None, mode: int = 0o644) -> Change:
    return _PublicFile(path, read_text(path), text, mode)


def _link(path: Path, target: str | None) -> Change:
    return _Link(path, os.readlink(path) if path.is_symlink() else None, target)


def _sh_changes(wanted: bool) -> list[Change]:
    if not SH.is_symlink():
        if wanted:
            raise UserError(f"{SH} is no symbolic link, so `sh -c` cannot be guarded. Make it one.")
        return []
    current = os.readlink(SH)
    is_guarded = current == str(_GUARDED_SH)
    former = os.readlink(_FORMER_LINK) if is_guarded else current
    return [
        _file(_GUARDED_SH, _guarded_sh_text() if wanted else None, 0o755),
        _link(_REAL_SH, os.path.realpath(SH.parent / former) if wanted else None),
        _link(_FORMER_LINK, former if wanted else None),
        _link(SH, str(_GUARDED_SH) if wanted else former),
    ]


def _guarded_sh_text() -> str:
    bash = shutil.which("bash", path=os.defpath)
    if bash is None:
        raise UserError("The hooks need bash, which is not installed.")
    check = str(locations.HOOKS / "sandbox/check-sh.bash")
    paths = {"real": str(_REAL_SH), "bash": bash, "check": check, "python": locations.PYTHON}
    return _GUARDED_SH_TEXT.format(is_strict=IS_STRICT, **{key: shlex.quote(paths[key]) for key in paths})
