"""The symlinks that a line makes, which the disk does not show yet."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from shellguard.analysis.calls import Call, Effect
from shellguard.workspace import paths
from shellguard.workspace.disk import Disk


class Links:
    def __init__(self, calls: Sequence[Call], disk: Disk) -> None:
        self._disk = disk
        self._made: dict[str, tuple[int, str]] = {}  # by path: the call that makes it, and where it leads
        for index, call in enumerate(calls):
            invocation = call.invocation
            if invocation.program == "ln" and "-s" in invocation.options and len(invocation.operands) == 2:
                self._note(index, call, *invocation.operands)

    def _note(self, index: int, call: Call, leads_to: str, name: str) -> None:
        link = os.path.join(call.cwd, name)
        if name.endswith("/") or self._disk.is_folder(link):
            link = os.path.join(link, os.path.basename(leads_to.rstrip("/")))
        start = call.cwd if "--relative" in call.invocation.options else os.path.dirname(link)
        self._made[paths.normalise(link)] = index, os.path.join(start, leads_to)

    def followed(self, index: int, effect: Effect) -> Effect:
        """The effect as it lands, if its path goes through such a link."""
        for folder in paths.lineage(os.path.dirname(effect.path)) if self._made else ():
            made_at, leads_to = self._made.get(paths.normalise(folder), (index, ""))
            if made_at < index:
                return replace(effect, path=leads_to + effect.path[len(folder) :])
        return effect
