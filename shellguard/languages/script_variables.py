"""Finds the assignment that gave a variable of JavaScript, Perl, Ruby or PHP the value that it has."""

import re
from bisect import bisect_left

from propcache import cached_property

from shellguard.languages.script_source import Source
from shellguard.languages.tokens import NAME, Tokens, expression

# After a name, `=` gives it a value and the others leave its value unknown.
CHANGE = re.compile(r"\s*+(?:(?P<assigns>=(?![=>~]))|[+.]=|=[>~]|(?:of|in)(?![\w$]))")

_NO_MEMBER = r"(?<![\w$@.])(?<!->)(?<!::)"
_CHANGED_NAME = re.compile(rf"{_NO_MEMBER}(?P<name>(?>{NAME})){CHANGE.pattern}")
_PARAMETERS = re.compile(r"(?:function(?<!\wfunction)|def(?<!\wdef))\b([^){]{0,400})")
_find_names = re.compile(NAME).findall


class Assignments:
    """Takes the code to run from top to bottom."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def last_before(self, position: int, name: str) -> int | None:
        """Where the variable last changed."""
        changes = self._changes.get(name, [])
        earlier = bisect_left(changes, position)
        return changes[earlier - 1] if earlier else None

    def expression_at(self, position: int) -> Tokens:
        """What the change there assigns; nothing if it leaves the value unknown."""
        change = _CHANGED_NAME.match(self._source.code, position)
        if not change or not change["assigns"]:
            return []
        return expression(self._source.rest_of_statement(change.end()), (",",))

    @cached_property
    def _changes(self) -> dict[str, list[int]]:
        code = self._source.code
        changes: dict[str, list[int]] = {}
        for change in _CHANGED_NAME.finditer(code):
            changes.setdefault(change["name"], []).append(change.start())
        for parameters in _PARAMETERS.finditer(code):
            for name in _find_names(code, *parameters.span(1)):
                changes.setdefault(name, []).append(parameters.start())
        return {name: sorted(positions) for name, positions in changes.items()}
