"""Where a copy or a move puts each of its sources."""

import os
from collections.abc import Callable, Sequence

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.policy.losses.targets import Target

_ARCHIVERS = ("tar", "zip")  # an archive counts as a folder that holds its members
_MAKING_NO_FULL_COPY = ("ln", "dd")
_RECURSING = ("--recursive", "--archive")
_SPARING = ("--no-clobber", "--interactive", "--backup", "-b", "--ignore-existing")
_FILTERING = ("--exclude", "--exclude-from", "--include", "--filter", "--update")
_INEXACT = (*_FILTERING, "--directory", "--symbolic-link")
_ELSEWHERE = f"/{marks.UNKNOWN}"


class Transfer(Struct, frozen=True):
    source: str | None  # None: not on this machine, or not known
    landing: str
    can_work: bool
    is_exact: bool  # if it works, the landing holds all that the source did
    replaces: bool  # what is already at the landing is lost


def plan_transfers(
    call: Call, effect: Effect, sources: Sequence[str], destination: Target, is_folder: Callable[[str], bool]
) -> list[Transfer]:
    program, options = call.invocation.program, call.invocation.options
    written = effect.source or marks.UNKNOWN
    replaces = not any(option in options for option in _SPARING)
    is_exact = program not in _MAKING_NO_FULL_COPY and marks.SOME not in written
    is_exact &= not any(option in options for option in _INEXACT)
    if not destination.is_on_disk:
        landing = _ELSEWHERE + destination.path
        return [Transfer(source, f"{landing}/{source}", False, is_exact, False) for source in sources]

    path = destination.path
    needs_folder = effect.path.endswith("/") or sum(other.source is not None for other in call.effects) > 1
    makes_folder = program in _ARCHIVERS or (program == "rsync" and (needs_folder or is_folder(written)))
    is_fresh_folder = path.endswith(marks.FRESH) and (needs_folder or len(sources) > 1)
    goes_inside = (
        makes_folder or is_fresh_folder or is_folder(path)
    ) and "--no-target-directory" not in options
    # `cp -r a/. b` and `rsync -r a/ b` copy what is in the folder, and not the folder.
    spills = written.endswith("/.") or (program == "rsync" and written.endswith("/"))
    if goes_inside and os.path.islink(path):
        path = os.path.realpath(path)

    def plan(source: str | None) -> Transfer:
        if goes_inside:
            landing = (
                path
                if spills
                else os.path.join(path, os.path.basename(source or written.rstrip("/").rpartition(":")[2]))
            )
            can_work = True
        else:
            parent = os.path.dirname(path)
            renames_folder = len(sources) == 1 and is_folder(sources[0])
            landing = path
            can_work = (is_folder(parent) or marks.FRESH in parent) and (renames_folder or not needs_folder)
        is_spared = not replaces and os.path.lexists(landing)
        return Transfer(source, landing, can_work, is_exact and not is_spared, replaces)

    if effect.source is not None and marks.has_wildcard(written) and not sources:
        return []
    return [plan(source) for source in sources] or [plan(None)]


def copies_whole_folders(call: Call) -> bool:
    invocation = call.invocation
    return invocation.program == "tar" or any(option in invocation.options for option in _RECURSING)
