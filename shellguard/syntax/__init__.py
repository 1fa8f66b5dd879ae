"""Text to one small tree. The scanner is the lexer, and bashlex parses the outline that it writes."""

from shellguard.syntax.reading import parse

__all__ = ["parse"]
