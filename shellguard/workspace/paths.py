"""Arithmetic on absolute paths, which may hold marks."""

import os
from collections.abc import Container
from fnmatch import fnmatchcase
from functools import lru_cache

from shellguard import marks


def normalise(path: str) -> str:
    tidy = os.path.normpath(path)
    return tidy[1:] if tidy.startswith("//") else tidy  # POSIX has normpath keep two leading slashes


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies below it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_within_any(path: str, folders: Container[str]) -> bool:
    return any(map(folders.__contains__, lineage(path)))


@lru_cache(maxsize=64)  # the same few are asked for many times in a row
def lineage(path: str) -> tuple[str, ...]:
    """The path, and then each folder above it."""
    found = [path]
    while path := path.rpartition("/")[0]:
        found.append(path)
    return tuple(found) if found[-1] == "/" else (*found, "/")


def rebase(path: str, old: str, new: str) -> str:
    """Where a path at or below `old` lies once `old` is at `new`."""
    return normalise(f"{new}/{path[len(old) :]}")


def split_at_marks(path: str) -> tuple[str, list[str]]:
    """The leading folders that are spelled out in full, and the components that follow."""
    if not marks.has_mark(path):
        return path, []
    components = path.split("/")
    vague = (at for at, name in enumerate(components) if marks.has_wildcard(name) or marks.has_opaque(name))
    first = next(vague, len(components))
    return "/".join(components[:first]) or "/", components[first:]


def loose_pattern(path: str) -> str:
    """An `fnmatch` pattern for what a marked path can name. It errs towards yes: a star crosses folders."""
    return marks.as_pattern(path.replace(f"/{marks.DESCEND}/", f"/{marks.STAR}"))


def may_stand_for(pattern: str, path: str) -> bool:
    return fnmatchcase(marks.shown(path), loose_pattern(pattern))


def is_match(pattern: str, path: str) -> bool:
    """`may_stand_for`, where a star stays within its folder."""
    is_as_deep = marks.DESCEND in pattern or pattern.count("/") == path.count("/")
    return is_as_deep and may_stand_for(pattern, path)


def rest_below(pattern: str, folder: str) -> str:
    """The part of a pattern that is left to match inside the folder, if it can reach there."""
    names = pattern.split("/")
    depth = folder.count("/") + 1
    if marks.DESCEND in names[:depth]:
        return "/".join(names[names.index(marks.DESCEND) :])
    return "/".join(names[depth:]) if is_match("/".join(names[:depth]), folder) else ""
