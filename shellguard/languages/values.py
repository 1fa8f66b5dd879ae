"""What an expression stands for, whatever its language.

A value is a string with marks, or a list of them. An environment variable stands in it as the inside of a
shell's `${...}` between two NULs, so that the shell's evaluator looks it up.
"""

import posixpath
import re
import shlex
from collections.abc import Sequence

from shellguard import marks

Value = str | list[str]

# These two marks never leave this package.
STDIN = "\ufdef"  # what the program reads from its standard input
ENVIRONMENT = "\ufdee"  # all its variables, with their values
TEMPORARY = f"/tmp/tmp{marks.FRESH}"
# Text from elsewhere, which keeps its mark as it is read and decoded.
CONTENTS = (STDIN, ENVIRONMENT, marks.DOWNLOADED, marks.SECRET)

_MAX_LENGTH = 16_384
_DELIMITER = "\0"  # on each side of a variable
_PUBLIC_MARKS = str.maketrans({STDIN: marks.UNKNOWN, ENVIRONMENT: marks.DERIVED})
_SURROGATE = re.compile("[\ud800-\udfff]")
_is_plain_default = re.compile(r"[\w./@:+-]*").fullmatch

is_unresolved = re.compile(f"[{marks.UNKNOWN}{marks.SECRET}{marks.CREDENTIAL}{STDIN}{ENVIRONMENT}]").search


def as_text(value: Value) -> str:
    return value if isinstance(value, str) and len(value) <= _MAX_LENGTH else marks.UNKNOWN


def as_words(*values: Value) -> list[str]:
    return [word for value in values for word in ([value] if isinstance(value, str) else value)]


def without_raw_bytes(text: str) -> str:
    """Takes the bytes that were not UTF-8 for Latin-1, since Python's parsers refuse surrogates."""
    return text if text.isascii() else _SURROGATE.sub(lambda match: chr(ord(match[0]) & 0xFF), text)


def literal(text: str) -> str:
    return text.replace(_DELIMITER, marks.UNKNOWN)


def variable(name: str, default: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        return marks.UNKNOWN
    if_unset = f":-{default}" if _is_plain_default(default) else ":?"
    return f"{_DELIMITER}{name}{if_unset}{_DELIMITER}"


def has_variable(text: str) -> bool:
    return _DELIMITER in text


def is_spelled_out(text: str) -> bool:
    return not has_variable(text) and not marks.has_mark(text)


def join_paths(parts: Sequence[Value]) -> str:
    """As Python joins them: an absolute part starts afresh."""
    return posixpath.join("", *map(as_text, parts))


def parent_of(path: str) -> str:
    is_known = is_spelled_out(path.replace(marks.STAR, ""))
    return posixpath.normpath(posixpath.join(path, "..")) if is_known else marks.UNKNOWN


def with_public_marks(text: str) -> str:
    return text.translate(_PUBLIC_MARKS)


def for_shell(text: str, *, quoted: bool) -> str:
    pieces = with_public_marks(text).split(_DELIMITER)
    pieces[1::2] = [f'"${{{name}}}"' if quoted else f"${{{name}}}" for name in pieces[1::2]]
    if quoted:
        pieces[::2] = [piece and shlex.quote(piece) for piece in pieces[::2]]
    return "".join(pieces) or "''"
