"""The files and folders on this machine that a line would make or change."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.context.values import taints
from shellguard.analysis.files.transfers import TRANSFERS
from shellguard.impact.location import Location
from shellguard.programs.schema import Action

if TYPE_CHECKING:
    from shellguard.impact.impact import Impact

_PRODUCING = frozenset(
    {*TRANSFERS, Action.WRITE, Action.EMPTY, Action.APPEND, Action.EDIT, Action.CREATE, Action.MAKE_FOLDER}
)


class Product(Struct, frozen=True):
    call: int
    action: Action
    path: str  # with its links resolved
    source: str | None  # of a copy, a move or a link; it holds marks if it is unknown
    taints: str  # the marks for a secret or a download that the path holds once the whole line has run


def list_products(impact: "Impact") -> Iterator[Product]:
    for index, call in enumerate(impact.calls):
        for effect in call.effects:
            for location in impact.facts(index, effect).locations if effect.action in _PRODUCING else ():
                for path, source in _landings(location):
                    if not marks.has_mark(path):
                        held = taints([impact.files.content("here", path)])
                        yield Product(index, effect.action, path, source, held)


def _landings(location: Location) -> list[tuple[str, str | None]]:
    if not location.target.is_on_disk or location.is_sink():
        return []
    if location.effect.source is not None:
        return [(transfer.landing, transfer.source) for transfer in location.transfers]
    return [(path, None) for path in location.files.select(location.target.path, location.impact.walk())]
