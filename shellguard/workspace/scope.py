"""The files that a git command's pathspecs name."""

import fnmatch
import glob
import os
import re
import unicodedata

from msgspec import Struct

from shellguard.workspace import paths

MOST_PATHSPECS = 100  # for one question, since git tries each of them on each file

_has_git_syntax = re.compile(r"^[:/]|[\[\\]").search  # magic such as `:!x`, a set or an escape
_is_pattern = re.compile(r"[*?]").search


class Scope(Struct, frozen=True):
    """Pathspecs, as git reads them in a folder whose links are resolved. With none, the whole work tree."""

    folder: str
    pathspecs: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether `select` agrees with git, which on macOS also composes accents."""
        return all(
            unicodedata.is_normalized("NFC", spec) and not _has_git_syntax(spec) for spec in self.pathspecs
        )

    @property
    def has_pattern(self) -> bool:
        return any(map(_is_pattern, self.pathspecs))

    @property
    def named(self) -> set[str]:
        return {paths.normalise(f"{self.folder}/{spec}") for spec in self.pathspecs}

    def select(self, files: frozenset[str]) -> frozenset[str]:
        """A pathspec names a file or a folder, or is a pattern whose stars also cross folders."""
        if not (self.pathspecs and files):
            return files
        named = self.named
        selected = named & files
        if folders := tuple(os.path.join(path, "") for path in named - selected):
            selected.update(file for file in files if file.startswith(folders))
        for spec in filter(_is_pattern, self.pathspecs):
            if not spec.endswith("/"):  # such a pattern matches no file
                selected.update(fnmatch.filter(files, paths.normalise(f"{glob.escape(self.folder)}/{spec}")))
        return frozenset(selected)
