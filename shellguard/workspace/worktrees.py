"""How linked work trees and submodules point to their history, from the files that git keeps for that."""

import os
from contextlib import suppress
from pathlib import Path


def pointed_at(pointer: str) -> str | None:
    """The resolved path in a `.git`, `gitdir` or `commondir` file."""
    try:
        text = os.fsdecode(Path(pointer).read_bytes()) if os.path.isfile(pointer) else ""
        path = os.path.join(os.path.dirname(pointer), text.removeprefix("gitdir: ").strip())
        return os.path.realpath(path) if text else None
    except (OSError, ValueError):
        return None


def git_folders(root: str) -> tuple[str, str]:
    """The work tree's own git folder, and the one that it shares with the repository's other work trees."""
    own = pointed_at(f"{root}/.git")
    if own is None:
        return f"{root}/.git", f"{root}/.git"
    return own, pointed_at(f"{own}/commondir") or own


def detached_head(root: str) -> str | None:
    """The id of the commit that is checked out, if no branch is."""
    with suppress(OSError, ValueError):
        text = Path(git_folders(root)[0], "HEAD").read_text().strip()
        return text if text.isalnum() else None
    return None


def main_work_tree(root: str) -> str:
    """The root itself, unless its repository lists it as a linked work tree."""
    own, shared = git_folders(root)
    is_listed = pointed_at(f"{own}/gitdir") == os.path.realpath(f"{root}/.git")
    if not (is_listed and os.path.dirname(own) == f"{shared}/worktrees"):
        return root
    return shared.removesuffix("/.git")
