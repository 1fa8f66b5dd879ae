"""From a line to the commands that it would run and their effects. Nothing is ever run."""

from shellguard.analysis.plan import Plan, analyse

__all__ = ["Plan", "analyse"]
