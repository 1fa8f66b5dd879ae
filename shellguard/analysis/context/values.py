"""Small operations on values that may hold marks."""

from collections.abc import Iterable
from itertools import filterfalse

from shellguard import marks

_TAINTS = marks.DOWNLOADED + marks.SECRET + marks.DERIVED + marks.CREDENTIAL
_SYSTEM_PROGRAM_FOLDERS = frozenset(
    {"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"}
)


def taints(texts: Iterable[str]) -> str:
    """The marks that say where these texts came from."""
    marked = "".join(filterfalse(str.isascii, texts))
    return "".join(filter(marked.__contains__, _TAINTS)) if marked else ""


def unknown_from(*texts: str) -> str:
    """An unknown value that was computed from these."""
    return taints(texts) or marks.UNKNOWN


def is_sensitive(text: str) -> bool:
    return marks.SECRET in text or marks.DERIVED in text


def joined(folder: str, path: str) -> str:
    """A path that starts with something unknown may well be absolute."""
    return path if path.startswith("/") or path[:1] in marks.OPAQUE else f"{folder.rstrip('/')}/{path}"


def is_installed_program(word: str) -> bool:
    """Whether the word means what its last component usually means, unlike `./ls`."""
    folder, slash, _ = word.rpartition("/")
    return not slash or folder in _SYSTEM_PROGRAM_FOLDERS
