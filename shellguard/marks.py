"""Characters that stand, inside a value, for what analysis cannot spell out.

A value is a plain string, so it survives joining, splitting and being parsed again by a nested shell.
The marks are Unicode noncharacters, which `scrub` takes out of all outside text.
"""

import re
from collections.abc import Callable

# Text that cannot be known, by where it came from.
UNKNOWN = "\ufdd0"
UNSET = "\ufdd1"  # a variable that is not in the environment: empty, unless the calling shell has its own
DOWNLOADED = "\ufdd2"
SECRET = "\ufdd3"  # what a secret file holds, or a token that a program prints
DERIVED = "\ufdd4"  # made from a secret or an environment dump: may not be sent, but may be printed
CREDENTIAL = "\ufdd5"  # one variable that is named like a secret: may be sent, but not printed
GENERATED = "\ufdd6"  # what an undescribed local program prints, as in `eval "$(tool init)"`
TRUSTED = "\ufdd7"  # a download from one of the user's trusted installers

# Parts of a path that stands for several files.
STAR = "\ufde0"  # an unquoted *
ONE = "\ufde1"  # an unquoted ?
BRACKET = "\ufde2"  # the unquoted [ that opens a set
DESCEND = "\ufde3"  # a whole component: any number of folders, hidden ones too, as `find` walks them
SOME = "\ufde4"  # a whole component: the names that pass a test which is not modelled, such as -perm
EMPTY = "\ufde5"  # a whole component: empty files and folders
TESTED = "\ufde7"  # a star in a name that must also pass find's tests on age, size or type
FRESH = "\ufde6"  # the random part of a name that `mktemp` has just made

OPAQUE = UNKNOWN + UNSET + DOWNLOADED + SECRET + DERIVED + CREDENTIAL + GENERATED + TRUSTED
WILDCARDS = STAR + ONE + BRACKET + DESCEND + SOME + EMPTY + TESTED


def _finder(characters: str) -> Callable[[str], bool]:
    search = re.compile(f"[{characters}]").search
    return lambda text: not text.isascii() and search(text) is not None  # ASCII is told without reading it


has_mark = _finder("\ufdd0-\ufdef")
has_opaque = _finder(OPAQUE)
has_wildcard = _finder(WILDCARDS)
is_narrowed = _finder(SOME + TESTED)  # it stands for only some of the names that fit it

_SPELLED = {ONE: "?", BRACKET: "[", DESCEND: "**", FRESH: "XXXXXX"}
_SPELLED |= dict.fromkeys(STAR + SOME + EMPTY + TESTED, "*")
_SHOWN = str.maketrans(dict.fromkeys(OPAQUE, "<unknown>") | _SPELLED)
_AS_PATTERN = str.maketrans(dict.fromkeys(OPAQUE, "*") | _SPELLED | {"*": "[*]", "?": "[?]", "[": "[[]"})
_FROM_PATTERN = str.maketrans({"*": STAR, "?": ONE, "[": BRACKET})
# JSON and `\u` escapes can also hold surrogates that stand for no byte, which no path may.
_SCRUBBED = re.compile("[\ufdd0-\ufdef\ud800-\udc7f\udd00-\udfff]")


def scrub(text: str) -> str:
    return text if text.isascii() else _SCRUBBED.sub("\ufffd", text)


def shown(value: str) -> str:
    """The value for a person or a judge to read."""
    return value if value.isascii() else value.translate(_SHOWN)


def as_pattern(value: str) -> str:
    """An `fnmatch` pattern in which only the marks are special."""
    return value.translate(_AS_PATTERN)


def from_pattern(pattern: str) -> str:
    return pattern.translate(_FROM_PATTERN)
