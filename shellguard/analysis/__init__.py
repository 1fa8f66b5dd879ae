"""From a line to the commands that it would run and their effects. Nothing is ever run."""

from shellguard.analysis.line import Analysis, analyse

__all__ = ["Analysis", "analyse"]
