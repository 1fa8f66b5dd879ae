"""What a line would destroy on this machine, for whoever has to save it first."""

from enum import StrEnum

from msgspec import Struct


class Damage(StrEnum):
    UNLINKED = "unlinked"  # deleted, or renamed over: another link to the file would survive
    OVERWRITTEN = "overwritten"  # emptied or replaced in place
    EDITED = "edited"  # changed on purpose, as by `sed -i` or an SQL statement
    MOVED = "moved"  # taken to where it replaces another file
    SHREDDED = "shredded"  # meant to be beyond recovery


class FileLoss(Struct, frozen=True):
    """A file or a link, or a folder with all that is in it."""

    call: int  # an index into the plan's calls
    path: str  # where it is on the disk now, before the line runs
    damage: Damage
    is_exact: bool = True  # False: a folder of which some unknown part may be hit


class GitLoss(Struct, frozen=True):
    """Content that only git holds. Edits in the work tree are a FileLoss."""

    call: int
    repository: str  # the root of the work tree
    staged: tuple[str, ...] = ()  # files whose content in the index goes
    commits: tuple[tuple[str, str], ...] = ()  # a branch's, tag's or stash's name, and its commit's id


class Losses(Struct, frozen=True):
    files: tuple[FileLoss, ...] = ()
    git: tuple[GitLoss, ...] = ()
    # Folders that a command works in whose effects are not all known, such as a formatter or a build.
    at_risk: tuple[str, ...] = ()
    incomplete: frozenset[int] = frozenset()  # the calls that may destroy more than is listed exactly
