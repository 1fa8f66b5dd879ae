"""Where a copy or a move puts each of its sources."""

import os
from collections.abc import Callable, Sequence
from itertools import islice

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.impact.targets import Target
from shellguard.workspace.disk import Disk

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
    disk: Disk,
    call: Call,
    effect: Effect,
    sources: Sequence[str],
    destination: Target,
    is_folder: Callable[[str], bool],
) -> list[Transfer]:
    """`sources` are what the effect's source stands for; none if it is far away or unknown."""
    program, options = call.invocation.program, call.invocation.options
    written = effect.source or marks.UNKNOWN
    if not destination.is_on_disk:
        return [
            Transfer(source, _ELSEWHERE, can_work=False, is_exact=False, replaces=False) for source in sources
        ]
    if marks.has_wildcard(written) and not sources:
        return []

    path = destination.path
    needs_folder = effect.path.endswith("/") or _has_several_sources(call)
    takes_folder = len(sources) == 1 and is_folder(sources[0])
    makes_folder = program in _ARCHIVERS or (program == "rsync" and (needs_folder or takes_folder))
    goes_inside = (makes_folder or is_folder(path)) and "--no-target-directory" not in options
    can_work = goes_inside or (is_folder(os.path.dirname(path)) and (takes_folder or not needs_folder))
    replaces = not any(option in options for option in _SPARING)
    is_exact = marks.SOME not in written and _copies_faithfully(call)
    # `cp -r a/. b` and `rsync -r a/ b` copy what is in the folder, and not the folder.
    keeps_name = goes_inside and not written.endswith(("/.", "/") if program == "rsync" else "/.")

    def plan(source: str | None) -> Transfer:
        landing = disk.resolved(path) if goes_inside else path
        if keeps_name:
            name = os.path.basename(source or written.rstrip("/").rpartition(":")[2])
            landing = os.path.join(landing, name)
        is_spared = not replaces and disk.has_entry(landing)
        return Transfer(source, landing, can_work, is_exact and not is_spared, replaces)

    return [plan(source) for source in sources] or [plan(None)]


def _has_several_sources(call: Call) -> bool:
    transfers = (effect for effect in call.effects if effect.source is not None)
    return any(islice(transfers, 1, None))


def _copies_faithfully(call: Call) -> bool:
    invocation = call.invocation
    return invocation.program not in _MAKING_NO_FULL_COPY and invocation.options.keys().isdisjoint(_INEXACT)


def copies_whole_folders(call: Call) -> bool:
    invocation = call.invocation
    return invocation.program == "tar" or any(option in invocation.options for option in _RECURSING)
