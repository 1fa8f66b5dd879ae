"""Finds the lines of a text that hold a secret. It never gives the value."""

import re
import string
from collections.abc import Iterator

from shellguard.secrets import patterns
from shellguard.secrets.patterns import FLAGS, SECRET_NAME, WORD_START, compiled, is_placeholder, looks_random

_ASSIGNED = rf"""{WORD_START}(?![\w.-]*?(?:public|publishable|site|cache|idempotency|page|next))
    {SECRET_NAME}(?:\\?["'])?+\]?\ *+(?::\ *+\w++\ *+=|=>|:=|[=:,])\ *+(?:\\?["'`])?+
    (?P<secret>[^\s"'`\\,;()<>]++)(?![(<])"""
_ANYWHERE = (patterns.TOKEN, patterns.URL_PASSWORD, patterns.WEBHOOK, patterns.BEARER, _ASSIGNED)
_has_key_material = re.compile(r"[A-Za-z0-9+/]{40}").search
_KEY_HEAD = 400  # characters, enough for the headers of an encrypted key

# Most lines of code have no digit before a letter and no very long word, which is quick to see.
_SHAPES = bytes.maketrans((string.ascii_letters + string.digits).encode(), b"a" * 52 + b"0" * 10)
_RANDOM_SHAPES = (b"0a", b"a" * 16)

_SETTING = re.compile(
    r"""[\s{,-]*+(?:export\ )?["']?(?://\S*:(?=_)|@[\w-]+:)?(?P<name>[\w.-]++)["']?\s*+(?:=|:(?![^\s"'{]))
    \s*+["']?(?P<value>.*?)["']?,?(?:\s\#.*)?""",
    re.VERBOSE,
)
_is_layout = re.compile(  # also the shell code of an .envrc
    r"\W*|\[[^]]*]|(?:use|layout|dotenv\w*|source\w*|watch_file|PATH_add|if|else|fi|eval|unset)(?: [^=]*)?"
).fullmatch
_is_comment = re.compile(r"\s*(?:[#;]|// )").match
_is_about_secret = re.compile(
    r"(?i)public|publishable|expir|(?:url|uri|ttl|host|endpoint|type|header|length|enabled)$"
).search
_has_inner_secret = re.compile(rf'(?<![\w.{{-]){SECRET_NAME}"?[=:]', FLAGS).search
_LONGEST_SETTING = 1000


def secret_lines(text: str, *, is_secret_file: bool = False) -> list[int]:
    """Their indexes, from 0. In a file that is meant for secrets, all that is not plainly harmless counts."""
    found = set(_key_lines(text))
    if is_secret_file:
        found.update(index for index, line in enumerate(text.split("\n")) if not _is_harmless(line.strip()))
    else:
        found.update(index for index, line in _candidate_lines(text) if _holds_secret(line))
    return sorted(found)


def _key_lines(text: str) -> Iterator[int]:
    line = position = 0
    for match in compiled(patterns.PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in text else ():
        line, position = line + text.count("\n", position, match.start()), match.start()
        if _has_key_material(match["secret"], 0, _KEY_HEAD):
            yield from range(line, line + max(1, match["secret"].count("\n")))


def _candidate_lines(text: str) -> Iterator[tuple[int, str]]:
    shapes = text.encode("ascii", "replace").translate(_SHAPES) + b"\n"
    for shape in _RANDOM_SHAPES:
        line = start = end = 0
        while (found := shapes.find(shape, end)) >= 0:
            line += shapes.count(b"\n", start, found)
            start, end = shapes.rfind(b"\n", 0, found) + 1, shapes.find(b"\n", found)
            yield line, text[start:end]


def _holds_secret(line: str) -> bool:
    matches = (match for pattern in _ANYWHERE for match in compiled(pattern).finditer(line))
    return any(looks_random(match["secret"]) or _is_aws_key(match["secret"]) for match in matches)


def _is_aws_key(value: str) -> bool:
    """It has too few digits to look random."""
    return value.startswith(("AKIA", "ASIA")) and len(set(value)) > 7 and not is_placeholder(value)


def _is_harmless(line: str) -> bool:
    if len(line) > _LONGEST_SETTING or _holds_secret(line):
        return False
    if _is_comment(line) or _is_layout(line):
        return True
    if not (setting := _SETTING.fullmatch(line)) or looks_random(setting["name"]):
        return False
    name, value = setting["name"], setting["value"]
    passwords = compiled(patterns.URL_PASSWORD).findall(value)
    if patterns.is_secret_name(name) and not _is_about_secret(name):
        passwords.append(value)
    is_random = "public" not in name.lower() and any(map(looks_random, re.split(r"[\s?&,]", value)))
    return all(map(is_placeholder, passwords)) and not is_random and not _has_inner_secret(value)
