"""The user's config.toml and a project's .shellguard.toml."""

from shellguard.config.settings import Settings
from shellguard.config.store import ConfigStore

__all__ = ["ConfigStore", "Settings"]
