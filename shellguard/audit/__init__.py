"""The signed log of asks, blocks and answers."""

from shellguard.audit.recorder import Log

__all__ = ["Log"]
