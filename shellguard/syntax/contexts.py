"""The places in which text is expanded, and what is special in each."""

import re


class Context:
    def __init__(
        self, stops: str, *, quoted: bool = False, escapes: str = "", quotes: str = "'\"", opener: str = ""
    ) -> None:
        self.stops = stops
        self.quoted = quoted
        self.escapes = escapes  # what a backslash escapes where text is quoted; elsewhere it escapes anything
        self.quotes = quotes
        self.opener = opener  # a bracket that the next stop closes, in place of ending the text
        special = stops + quotes + opener + ("$`\\" if quoted else "$`\\<>")
        self.ordinary = re.compile(f"[^{re.escape(special)}]+").match


WORD = Context(" \t\n;&|()<>")
REGULAR_EXPRESSION = Context(" \t\n;&()<>")
PATTERN_GROUP = Context(")", opener="(")
DOUBLE_QUOTES = Context('"', quoted=True, escapes='$`"\\', quotes="")
DOCUMENT = Context("", quoted=True, escapes="$`\\", quotes="")
ARITHMETIC = Context(")", quoted=True, escapes='$`"\\', opener="(")
SUBSCRIPT = Context("]", quoted=True, escapes='$`"\\', opener="[")

# Inside `${ }`.
OPERAND = Context("}")
ZSH_OPERAND = Context("}", opener="{")
SEARCH_PATTERN = Context("/}")
OFFSET = Context(":}", quoted=True, escapes='$`"\\')
QUOTED_OPERAND = Context("}", quoted=True, escapes='$`"\\}')
KEPT_SINGLE_QUOTES = Context("", quoted=True, escapes='$`"\\', quotes='"')
