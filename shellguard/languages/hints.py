"""Signs that code is worth reading. Looking for them costs a hundredth of what reading does."""

import re
from collections.abc import Callable


def any_of(*patterns: str) -> Callable[[str], bool]:
    """Each pattern should start with a literal: `re` finds that quickly, but not a choice of several."""
    searches = [re.compile(pattern).search for pattern in patterns]
    return lambda text: any(search(text) for search in searches)
