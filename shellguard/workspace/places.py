"""The shipped lists of paths in rules/places.toml, which judge a path by its name alone."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import rtoml
from propcache import cached_property

from shellguard import locations, marks

_SYNTAX = {"**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}
_TOKEN = re.compile(r"\*\*|\[[^]]+]|.", re.DOTALL)
_CHOICE = re.compile(r"\{([^{}]*)}")
# `id_*` is aimed at keys, while `*` and `.*` are aimed at nothing in particular.
_has_literal_start = re.compile(f"[^{marks.WILDCARDS}{marks.OPAQUE}]{{3}}").match
_WITHOUT_STARS = str.maketrans("", "", marks.STAR + marks.TESTED)


def _expand_braces(pattern: str) -> list[str]:
    choice = _CHOICE.search(pattern)
    if not choice:
        return [pattern]
    start, end = pattern[: choice.start()], pattern[choice.end() :]
    return [whole for option in choice[1].split(",") for whole in _expand_braces(start + option + end)]


def _translate(pattern: str) -> str:
    return "".join(
        _SYNTAX.get(token) or (token if len(token) > 1 else re.escape(token))
        for token in _TOKEN.findall(pattern)
    )


def _any_of(start: str, patterns: Iterable[str]) -> re.Pattern[str]:
    choices = "|".join(map(_translate, patterns))
    return re.compile(rf"{start}(?:{choices})\Z" if choices else r"\A(?!)", re.IGNORECASE | re.DOTALL)


class Names:
    """One list of patterns. `path in names` wants an absolute, normalised path."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)

    def __contains__(self, path: str) -> bool:
        whole, ending = self._expressions
        return bool(whole.match(path) or ending.search(path))

    @cached_property
    def _expressions(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """For whole paths and for endings. Apart, a search for an ending skips from slash to slash."""
        whole = [pattern for pattern in self.patterns if _expand_braces(pattern)[0].startswith("/")]
        return _any_of("", whole), _any_of("/", (each for each in self.patterns if each not in whole))

    @cached_property
    def _plain(self) -> list[str]:
        """The entries that have no wildcard."""
        return [name for pattern in self.patterns for name in _expand_braces(pattern) if "*" not in name]

    def is_targeted_by(self, path: str) -> bool:
        """Whether a path with wildcards singles out an entry, as `.env*` and `/etc/shad*` do."""
        if path in self or path.translate(_WITHOUT_STARS) in self:
            return True
        if not _has_literal_start(path.rpartition("/")[2]):
            return False
        parts = marks.as_pattern(path).split("/")
        return any(fnmatchcase(name, "/".join(parts[-1 - name.count("/") :])) for name in self._plain)


@cache
def _lists() -> dict[str, Any]:
    return rtoml.load(locations.RULES / "places.toml")


@cache
def listed(name: str) -> Names:
    return Names(_lists()[name])


@cache
def build_folders() -> dict[str, list[str]]:
    """Each everyday name that builds use too, with the files that show a folder of that name to be one."""
    table = _lists()["build_folders"].items()
    return {name: [path for each in markers for path in _expand_braces(each)] for name, markers in table}


def is_named_like_build(folder: str) -> bool:
    return folder in listed("regenerable") or folder.rpartition("/")[2] in build_folders()


def is_secret(path: str) -> bool:
    secrets = listed("secrets")
    named = secrets.is_targeted_by(path) if marks.has_wildcard(path) else path in secrets
    return named and path not in listed("not_secrets")


def is_junk(path: str) -> bool:
    return path.endswith(marks.EMPTY) or path in listed("compiled") or path in listed("junk")


def is_protected(path: str) -> bool:
    return is_secret(path) or path in listed("protected") or path in listed("system_files")
