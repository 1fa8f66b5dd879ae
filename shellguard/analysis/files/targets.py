"""From the path in an effect to the places that it can mean."""

import os
import re

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import REMOTE_HOME, Call, Effect
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.overlay import View
from shellguard.workspace.places import listed

_ACTS_ON_A_LINK_ITSELF = (Action.DELETE, Action.DELETE_TREE, Action.MOVE)
_PROGRAMS_THAT_REPLACE_A_LINK = ("ln", "install", "rsync")
_PROGRAMS_WITH_HOST_PREFIX = ("rsync", "scp")
_HOST_PREFIX = re.compile(r"[^/:]+:(.*)", re.DOTALL)
_EVERYTHING_BELOW = re.compile(f"(/({marks.STAR}+|{marks.DESCEND}))+$")
_VAGUE_ENDING = re.compile(f"(/[{marks.STAR}{marks.DESCEND}{marks.OPAQUE}]+)+$")
_GLOBSTAR = f"/{marks.STAR * 2}/"


class Target(Struct, frozen=True, gc=False):
    path: str  # normalised; if it is local, with symlinks followed as far as the command follows them
    written: str  # normalised only: `/bin` is a system folder, also where it is a link
    is_local: bool
    is_on_disk: bool = False  # this machine's files can say what is there

    @property
    def names(self) -> tuple[str, ...]:
        return (self.path,) if self.path == self.written else (self.path, self.written)

    @property
    def whole(self) -> str:
        return whole(self.path)

    @property
    def certain_part(self) -> str:
        """What it is sure to lie in: `/tmp/$x` may be /tmp itself, and `/tmp/run-$x` may not."""
        return _VAGUE_ENDING.sub("", self.path) or "/"


def whole(path: str) -> str:
    """`X/*`, and a `find X` that nothing narrows, count as X."""
    return path if path.isascii() else _EVERYTHING_BELOW.sub("", path) or "/"


def follows_link(call: Call, effect: Effect) -> bool:
    """Whether the effect goes through a link at the end of its path."""
    return not (
        call.invocation.program in _PROGRAMS_THAT_REPLACE_A_LINK or effect.action in _ACTS_ON_A_LINK_ITSELF
    )


def targets_of(view: View, call: Call, effect: Effect) -> list[Target]:
    """A path with an unset variable means both what it is without it, and anything."""
    if (far := far_path(call, effect.word)) is not None:
        return [_remote_target(os.path.join(REMOTE_HOME, far.removeprefix("~/")))]
    readings = [effect.path]
    if marks.UNSET in effect.path:
        readings = _without_unset(call, effect) + ([] if call.origin else readings)
    if effect.host != "here":
        return list(map(_remote_target, readings))
    return [target for path in readings for target in locate(view, path, follows_link(call, effect))]


def sources_of(view: View, call: Call, effect: Effect) -> list[Target]:
    """What a copy or a move takes."""
    source = effect.source or marks.UNKNOWN
    if effect.host != "here" or far_path(call, source.removeprefix(call.cwd.rstrip("/") + "/")) is not None:
        return [_remote_target(source)]
    return locate(view, source, follows=effect.action is not Action.MOVE)


def locate(view: View, path: str, follows: bool = True) -> list[Target]:
    """There are several where the line only may have made a link."""
    path = _absolute(path)
    written = paths.normalise(path)
    is_seen = not view.disk.is_blind
    if written.startswith(("/dev/", "/proc/")) and written in listed("sinks"):
        return [Target(written, written, True, is_seen)]  # /dev/stdout would lead to the checker's own output
    base, rest = paths.split_at_marks(path)
    if not rest and not follows:
        # `link/` and `link/.` leave the link in the part that is followed.
        base, _, name = path.rpartition("/")
        rest = [name]
    found = []
    for folder in view.resolve(base or "/"):
        resolved = paths.normalise("/".join([folder, *rest])) if rest else folder
        named = resolved if "/.." in path else written  # `link/..` is not `.`
        found.append(Target(resolved, named, True, is_seen and not marks.has_opaque(resolved)))
    return found


def far_path(call: Call, word: str) -> str | None:
    """The path in `host:path`."""
    far = _HOST_PREFIX.fullmatch(word) if call.invocation.program in _PROGRAMS_WITH_HOST_PREFIX else None
    return far[1] if far else None


def _without_unset(call: Call, effect: Effect) -> list[str]:
    word = effect.word.replace(marks.UNSET, "")
    if not word:
        return []
    if word.startswith("/") and effect.path.endswith(effect.word):
        return [word]
    return [os.path.join(call.cwd, effect.path).replace(marks.UNSET, "")]


def _remote_target(path: str) -> Target:
    written = paths.normalise(_absolute(path))
    return Target(written, written, is_local=False)


def _absolute(path: str) -> str:
    path = "/" + path.partition("\0")[0].lstrip("/")
    if marks.has_opaque(path) and not marks.has_opaque(tidy := paths.normalise(path)):
        # `..` climbed out of an unknown folder, into another.
        return paths.normalise(f"/{marks.UNKNOWN}/{os.path.basename(tidy)}")
    return path.replace(_GLOBSTAR, f"/{marks.DESCEND}/")
