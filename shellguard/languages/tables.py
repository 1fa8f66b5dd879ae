"""Builds the readers' tables of names and patterns."""

import re
from collections.abc import Callable


def by_name(table: dict[str, str]) -> dict[str, str]:
    """Turns `{meaning: "name name"}` into `{name: meaning}`."""
    return {name: meaning for meaning, names in table.items() for name in names.split()}


def any_of(*patterns: str) -> Callable[[str], bool]:
    """A test of whether code is worth reading, at a hundredth of the cost of reading it.

    Each pattern should start with a literal: `re` finds that quickly, but not a choice of several.
    """
    searches = [re.compile(pattern).search for pattern in patterns]
    return lambda text: any(search(text) for search in searches)
