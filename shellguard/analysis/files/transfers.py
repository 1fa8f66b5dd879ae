"""Where a copy, a move or a link puts each of its sources."""

import os
from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.analysis.files.targets import Target, follows_link, locate, sources_of
from shellguard.programs.schema import Action
from shellguard.workspace.overlay import View
from shellguard.workspace.walk import Budget, Walk

TRANSFERS = (Action.COPY, Action.MOVE, Action.MIRROR)

_ARCHIVERS = ("tar", "zip")  # an archive counts as a folder that holds its members
_MAKING_NO_FULL_COPY = ("ln", "dd")
_RECURSING = ("--recursive", "--archive")
_KEEPING_PATH = {"cp": "--parents", "rsync": "--relative"}
_SPARING = ("--no-clobber", "--interactive", "--backup", "-b", "--ignore-existing")
_FILTERING = ("--exclude", "--exclude-from", "--include", "--filter", "--update")
_INEXACT = (*_FILTERING, "--directory", "--symbolic-link")


class Transfer(Struct, frozen=True):
    source: str  # it keeps its marks where it is unknown, or matches nothing
    landing: str
    can_work: bool
    is_exact: bool  # if it works, the landing holds all that the source did
    replaces: bool  # what is already at the landing is lost


def plan_transfers(
    view: View,
    budget: Budget,
    call: Call,
    effect: Effect,
    target: Target,
    accepts: Callable[[str], bool] | None,
) -> list[Transfer]:
    """`target` is one place that the effect's own path can mean, and `accepts` narrows its matches."""
    walk = Walk(view.disk, budget)
    sources = []
    for source in sources_of(view, call, effect):
        found = view.select(source.path, walk) if source.is_on_disk else []
        sources += found if found and walk.complete else [*found, source.path]
    destinations = [target.path]
    if target.is_on_disk and marks.has_wildcard(target.path):
        if len(call.invocation.operands) == 1 and effect.source == effect.path:
            *sources, destinations[0] = sources  # in `mv x*`, the last match is the destination
        elif not (marks.has_wildcard(effect.source or "") or target.path.endswith(marks.EMPTY)):
            # In `mv "$f" "$f.old"` each match has a destination of its own, which is not worked out.
            destinations = list(filter(accepts, view.select(target.path, walk)))
    is_seen = target.is_on_disk
    return [one for path in destinations for one in _transfers(view, call, effect, sources, path, is_seen)]


def _transfers(
    view: View, call: Call, effect: Effect, sources: list[str], path: str, is_seen: bool
) -> Iterator[Transfer]:
    program, options = call.invocation.program, call.invocation.options
    written = effect.source or marks.UNKNOWN
    is_seen = is_seen and not marks.has_wildcard(path)
    ends_in_slash = effect.path.endswith("/")
    needs_folder = ends_in_slash or _has_several_sources(call)
    takes_folder = len(sources) == 1 and view.is_folder(sources[0])
    makes_folder = program in _ARCHIVERS or (program == "rsync" and (needs_folder or takes_folder))
    keeps_link = program == "ln" and "--no-dereference" in options
    is_folder = view.is_real_folder(path) if keeps_link else view.is_folder(path)
    goes_inside = (makes_folder or is_folder) and "--no-target-directory" not in options
    may_be_file = is_folder and not makes_folder and not all(map(view.disk.is_folder, view.files_at(path)))
    can_work = goes_inside or (view.is_folder(os.path.dirname(path)) and (takes_folder or not needs_folder))
    goes_inside |= ends_in_slash and not (takes_folder or is_folder)  # if it works after all
    replaces = effect.action in TRANSFERS and options.keys().isdisjoint(_SPARING)
    # `cp -r a/. b` and `rsync -r a/ b` copy what is in the folder, and not the folder.
    keeps_name = not written.endswith(("/.", "/") if program == "rsync" else "/.")
    fits = goes_inside or len(sources) == 1
    copies_all = program not in _MAKING_NO_FULL_COPY and options.keys().isdisjoint(_INEXACT)
    is_faithful = is_seen and fits and copies_all and not marks.is_narrowed(written)
    is_move = effect.action is Action.MOVE
    is_recursive = is_move or program == "tar" or not options.keys().isdisjoint(_RECURSING)
    for source in sources:
        landings = [path]
        if goes_inside:
            named = source if marks.has_wildcard(written) else written.rstrip("/").rpartition(":")[2]
            name = os.path.basename(named) if keeps_name else ""
            if _KEEPING_PATH.get(program) in options:
                name = named.removeprefix(f"{call.cwd}/").removeprefix(f"{view.disk.resolved(call.cwd)}/")
            inside = f"{path}/{name}"
            landings = [target.path for target in locate(view, inside, follows_link(call, effect))]
            if may_be_file:
                landings.append(path)
        is_exact = is_faithful and len(landings) == 1 and (is_recursive or not view.is_folder(source))
        for landing in landings:
            is_spared = not replaces and view.exists(landing)
            is_into_itself = is_move and landing.startswith(f"{source}/")
            if not is_into_itself:
                yield Transfer(source, landing, can_work and is_seen, is_exact and not is_spared, replaces)


def _has_several_sources(call: Call) -> bool:
    transfers = (effect for effect in call.effects if effect.source is not None)
    return any(islice(transfers, 1, None))
