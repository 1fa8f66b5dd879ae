"""Arithmetic on absolute paths, and globs matched against the disk."""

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


def entries(folder: str) -> Iterator[os.DirEntry[str]]:
    """What a folder holds; nothing if it cannot be listed."""
    try:
        with os.scandir(folder) as found:
            yield from found
    except (OSError, ValueError):
        return


def name_matches(name: str, component: str, *, hidden_too: bool = False) -> bool:
    """Whether one component of a marked path stands for this name. A shell's `*` skips dot files."""
    if name.startswith(".") and not hidden_too and not component.startswith("."):
        return False
    return fnmatchcase(name, marks.as_pattern(component))


def glob(path: str, limit: int) -> list[str] | None:
    """What a shell would expand the path to, in order; None if that is more than `limit` paths."""
    found = ["/"]
    for component in path.lstrip("/").split("/"):
        if not marks.has_wildcard(component):
            found = [os.path.join(folder, component) for folder in found]
            continue
        folders, found = found, []
        for entry in (entry for folder in folders for entry in entries(folder)):
            if name_matches(entry.name, component):
                found.append(entry.path)
            if len(found) > limit:
                return None
    return sorted(filter(os.path.lexists, found))
