"""Arithmetic on absolute paths, which may hold marks."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from shellguard import marks


def normalise(path: str) -> str:
    tidy = os.path.normpath(path)
    return tidy[1:] if tidy.startswith("//") else tidy  # POSIX has normpath keep two leading slashes


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies below it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def lineage(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def rebase(path: str, old: str, new: str) -> str:
    """Where a path at or below `old` lies once `old` is at `new`."""
    return normalise(f"{new}/{path[len(old) :]}")


def split_at_marks(path: str) -> tuple[str, list[str]]:
    """The leading folders that are spelled out in full, and the components that follow."""
    components = path.split("/")
    vague = (at for at, name in enumerate(components) if marks.has_wildcard(name) or marks.has_opaque(name))
    first = next(vague, len(components))
    return "/".join(components[:first]) or "/", components[first:]


def may_stand_for(pattern: str, path: str) -> bool:
    """Whether a marked path can name this one. It errs towards yes: a star also crosses folders."""
    return fnmatchcase(
        marks.shown(path), marks.as_pattern(pattern.replace(f"/{marks.DESCEND}/", f"/{marks.STAR}"))
    )
