"""Read-only facts about files and git."""

from shellguard.workspace.workspace import Workspace

__all__ = ["Workspace"]
