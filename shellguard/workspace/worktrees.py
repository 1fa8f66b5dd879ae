"""Finds the main work tree of a linked one, from the files that git keeps for it."""

import os
from pathlib import Path


def main_work_tree(root: str) -> str:
    """The root itself, unless its repository lists it as a linked work tree."""
    try:
        private = _pointed_at(Path(root, ".git"))
        is_listed = _pointed_at(private / "gitdir") == Path(root, ".git").resolve()
        common = _pointed_at(private / "commondir")
    except (OSError, ValueError):
        return root
    if not (is_listed and private.parent == common / "worktrees"):
        return root
    return str(common.parent if common.name == ".git" else common)


def _pointed_at(pointer: Path) -> Path:
    if not pointer.is_file():
        raise FileNotFoundError(pointer)
    return (pointer.parent / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").strip()).resolve()
