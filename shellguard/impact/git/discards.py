"""What one git command throws away."""

from msgspec import Struct


class Discards(Struct, frozen=True):
    """Paths are absolute."""

    edited: frozenset[str] = frozenset()  # tracked files whose uncommitted content leaves the work tree
    staged: frozenset[str] = frozenset()  # files whose uncommitted content leaves the index
    removed: frozenset[str] = frozenset()  # other files and folders, which may or may not be only copies
    refs: tuple[tuple[str, str], ...] = ()  # each ref that goes or moves: its full name, and the id it holds
    commits: tuple[str, ...] = ()  # the titles of those whose changes are then on no branch, tag or remote
    stashes: tuple[str, ...] = ()  # the subjects of those whose changes are not in the work tree
    drops_new_commits: bool = False  # ones that the line itself makes
    is_partial: bool = False  # git could not be asked, so there may be more

    def __or__(self, other: "Discards") -> "Discards":
        return Discards(
            self.edited | other.edited,
            self.staged | other.staged,
            self.removed | other.removed,
            self.refs + other.refs,
            self.commits + other.commits,
            self.stashes + other.stashes,
            self.drops_new_commits or other.drops_new_commits,
            self.is_partial or other.is_partial,
        )


NOTHING = Discards()
UNKNOWN = Discards(is_partial=True)
