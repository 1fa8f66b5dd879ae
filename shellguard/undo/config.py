"""The `[undo]` table."""

from typing import Annotated

from msgspec import Meta, Struct


class UndoConfig(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    days: Annotated[float, Meta(gt=0, le=36500)] = 7
    max_megabytes: Annotated[int, Meta(ge=1)] = 1024
    min_free_megabytes: Annotated[int, Meta(ge=0)] = 1024
    never_save: tuple[str, ...] = ()  # globs, each with all that is below it
    allow_saved: bool = False  # an ask is lifted where all that it is about is local and saved

    @property
    def max_bytes(self) -> int:
        return self.max_megabytes << 20

    @property
    def min_free_bytes(self) -> int:
        return self.min_free_megabytes << 20
