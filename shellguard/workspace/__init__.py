"""Read-only facts about files and git."""

from shellguard.workspace.surroundings import Workspace

__all__ = ["Workspace"]
