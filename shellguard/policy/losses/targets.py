"""From the path in an effect to the places that it can mean."""

import os
import re

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import REMOTE_HOME, Call, Effect
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.places import listed

_ACTS_ON_A_LINK_ITSELF = (Action.DELETE, Action.DELETE_TREE, Action.MOVE)
_PROGRAMS_THAT_REPLACE_A_LINK = ("ln", "install", "rsync")
_PROGRAMS_WITH_HOST_PREFIX = ("rsync", "scp")
_HOST_PREFIX = re.compile(r"[^/:]+:(.*)", re.DOTALL)
_EVERYTHING_BELOW = re.compile(f"(/({marks.STAR}+|{marks.DESCEND}))+$")
_VAGUE_ENDING = re.compile(f"(/[{marks.STAR}{marks.DESCEND}{marks.OPAQUE}]+)+$")
_GLOBSTAR = f"/{marks.STAR * 2}/"


class Target(Struct, frozen=True):
    path: str  # normalised; if it is local, with symlinks followed as far as the command follows them
    written: str  # normalised only: `/bin` is a system folder, also where it is a link
    is_local: bool

    @property
    def is_on_disk(self) -> bool:
        """Whether this machine's files can say what is there."""
        return self.is_local and not marks.has_opaque(self.path)

    @property
    def whole(self) -> str:
        return whole(self.path)

    @property
    def certain_part(self) -> str:
        """What it is sure to lie in: `/tmp/$x` may be /tmp itself, and `/tmp/run-$x` may not."""
        return _VAGUE_ENDING.sub("", self.path) or "/"


def whole(path: str) -> str:
    """`X/*`, and a `find X` that nothing narrows, count as X."""
    return _EVERYTHING_BELOW.sub("", path) or "/"


def targets(call: Call, effect: Effect) -> list[Target]:
    """A path with an unset variable means both what it is without it, and anything."""
    follows = effect.action not in _ACTS_ON_A_LINK_ITSELF
    follows &= call.invocation.program not in _PROGRAMS_THAT_REPLACE_A_LINK
    if call.invocation.program in _PROGRAMS_WITH_HOST_PREFIX and (far := _HOST_PREFIX.fullmatch(effect.word)):
        return [_target(os.path.join(REMOTE_HOME, far[1].removeprefix("~/")), is_local=False, follows=False)]
    readings = [effect.path]
    if marks.UNSET in effect.path:
        readings = _without_unset(call, effect) + ([] if call.origin else readings)
    return [_target(path, effect.host == "here", follows) for path in readings]


def source_of(call: Call, effect: Effect) -> Target | None:
    """What a copy or a move takes, if that is known and on this machine."""
    if effect.source is None or effect.host != "here":
        return None
    far_words = filter(_HOST_PREFIX.fullmatch, call.invocation.operands)
    if call.invocation.program in _PROGRAMS_WITH_HOST_PREFIX and effect.source.endswith(tuple(far_words)):
        return None
    follows = effect.action is not Action.MOVE
    source = _target(effect.source, is_local=True, follows=follows)
    return source if source.is_on_disk else None


def local_target(path: str) -> Target:
    return _target(path, is_local=True, follows=True)


def _without_unset(call: Call, effect: Effect) -> list[str]:
    word = effect.word.replace(marks.UNSET, "")
    if not word:
        return []
    if word.startswith("/") and effect.path.endswith(effect.word):
        return [word]
    return [os.path.join(call.cwd, effect.path).replace(marks.UNSET, "")]


def _target(path: str, is_local: bool, follows: bool) -> Target:
    path = os.path.join("/", path.partition("\0")[0]).replace(_GLOBSTAR, f"/{marks.DESCEND}/")
    written = paths.normalise(path)
    if marks.has_opaque(path) and not marks.has_opaque(written):
        # `..` climbed out of an unknown folder, into another.
        path = written = paths.normalise(f"/{marks.UNKNOWN}/{os.path.basename(written)}")
    # /dev/stdout would lead to the checker's own output.
    if not is_local or written in listed("sinks"):
        return Target(written, written, is_local)
    resolved = _resolve(path, follows)
    return Target(resolved, resolved if "/.." in path else written, is_local)  # `link/..` is not `.`


def _resolve(path: str, follows: bool) -> str:
    base, rest = paths.split_at_marks(path)
    if not rest and not follows:
        base, *rest = os.path.split(path)  # `link/` and `link/.` leave the link in the part that is followed
    return paths.normalise(os.path.join(os.path.realpath(base), *rest))
