"""How shells and agents are pointed at the hooks in shell/."""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from shellguard import locations

SHELLS = ("bash", "zsh")
# `shellguard run` points ZDOTDIR here, and keeps the user's own in SHELLGUARD_ZDOTDIR.
RUN_ZDOTDIR = locations.HOOKS / "run"
# The hooks find their other files and the checker by these.
HOOK_VARIABLES = {"SHELLGUARD_PYTHON": locations.PYTHON, "SHELLGUARD_HOOKS": str(locations.HOOKS)}

# A POSIX condition that needs none of our files: the mode lets nothing run unchecked.
IS_STRICT = (
    """{ ! echo "${SHELLGUARD_MODE-}" | grep -Eiqx '(on|watch|off|0|false|no)?' ||\n"""
    """    grep -Eiqs '^[^#]*mode *=.*(strict|guarded)' /etc/shellguard/config.toml"""
    """ .shellguard.toml"""
    """ "${XDG_CONFIG_HOME-}/shellguard/config.toml" ~/.config/shellguard/config.toml; }"""
)
_IS_NO_SCRIPT = {
    "bash": "case $-:${0##*[/-]} in *[cis]*:* | *:bash) ;; *) false ;; esac",
    "zsh": '[ -z "${ZSH_SCRIPT-}" ]',
}
# Plain POSIX, since other shells read .profile too. The semicolons survive an unquoted `eval`.
_LOAD = """\
if {condition}[ -r {hook} ]; then
  export {variables};
  . {hook};
  [ -z "${{__sg_needs_trap-}}" ] || __sg_install;
elif {condition}[ -z "${{__sg_is_gone-}}" ] && {is_no_script}; then
  __sg_is_gone=yes;
  echo 'shellguard: its files are gone, so this shell is not guarded. Install it again.' >&2;
  if {is_strict}; then
    case $-:${{SHELLGUARD_PROMPT-}} in *c*:* | *:?*) false ;; esac && [ -t 0 ] &&
      printf 'Go on unguarded? [y/N] ' >&2 && read -r __sg_answer && [ "$__sg_answer" = y ] || exit 126;
  fi;
fi
"""


class StartupEdit(NamedTuple):
    """One file can get an edit at its top and another at its bottom."""

    path: Path
    position: Literal["top", "bottom"]
    lines: str  # ends in a newline


def init_lines(shell: str, condition: str = "") -> str:
    """Safe to run twice, and in any kind of shell. If shellguard has been removed, the mode decides."""
    return _LOAD.format(
        condition=condition,
        hook=shlex.quote(str(locations.HOOKS / f"hook.{shell}")),
        variables=" ".join(f"{name}={shlex.quote(value)}" for name, value in HOOK_VARIABLES.items()),
        is_no_script=_IS_NO_SCRIPT[shell],
        is_strict=IS_STRICT,
    )


def startup_edits(shell: str, environment: Mapping[str, str]) -> list[StartupEdit]:
    """Prompt hooks load last, so that the user's own settings do not replace them."""
    lines = init_lines(shell)
    if shell == "zsh":
        folder = Path(own_zdotdir(environment) or locations.home(environment))
        return [StartupEdit(folder / name, "bottom", lines) for name in (".zshenv", ".zshrc")]
    home = Path(locations.home(environment))
    # A login shell reads only the first of these that exists, and it need not source .bashrc.
    profiles = [home / name for name in (".bash_profile", ".bash_login", ".profile")]
    profile = next((path for path in profiles if path.exists()), profiles[-1])
    return [
        # With a socket for standard input, `bash -c` reads .bashrc, most of which return early.
        StartupEdit(home / ".bashrc", "top", init_lines(shell, '[ -z "${PS1-}" ] && ')),
        StartupEdit(home / ".bashrc", "bottom", lines),
        StartupEdit(profile, "bottom", init_lines(shell, '[ -n "${BASH_VERSION-}" ] && ')),
    ]


def shell_program(shell: str, environment: Mapping[str, str]) -> str | None:
    """The user's own shell if it is of that kind, since the one on PATH may be another version."""
    own = environment.get("SHELL", "")
    names = [own, shell] if os.path.basename(own) == shell else [shell]
    return next(filter(None, (shutil.which(name, path=environment.get("PATH")) for name in names)), None)


def is_under_run(environment: Mapping[str, str]) -> bool:
    return environment.get("ZDOTDIR") == str(RUN_ZDOTDIR)


def own_zdotdir(environment: Mapping[str, str]) -> str:
    """The user's ZDOTDIR, also under `shellguard run`; empty if they have none."""
    return environment.get("SHELLGUARD_ZDOTDIR" if is_under_run(environment) else "ZDOTDIR", "")
