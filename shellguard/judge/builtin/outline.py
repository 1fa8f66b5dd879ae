"""The role of each word of a command, going by the conventions that most programs follow."""

import re
from enum import StrEnum, auto
from itertools import zip_longest

from msgspec import Struct

from shellguard.judge.builtin.operands import operand_kind
from shellguard.judge.builtin.words import Lexicon
from shellguard.judge.interface import Shown

_is_interpreter = re.compile(r"(python|pypy|node|tsx|ts-node|ruby|perl|php|bash|sh|zsh)[\d.]*").fullmatch
_is_installed = re.compile(r"[^/]*|(/usr(/local)?|/opt/homebrew)?/s?bin/[^/]*").fullmatch
_script_suffix = re.compile(r"\.(sh|bash|py|[cm]?[jt]s|rb|pl|php|exe|bat|ps1)$")
_match_option = re.compile(r"(--?|/)([A-Za-z?][\w.-]*)(?:[=:](.*))?", re.DOTALL).fullmatch
_match_setting = re.compile(r"()([A-Za-z][\w.-]*)=(.*)", re.DOTALL).fullmatch
_is_name = re.compile(r"[A-Za-z][\w:.,-]*").fullmatch
_is_phrase = re.compile(r"[ (]").search
_LONGEST_BUNDLE = 4  # -xzvf
_PHRASE_WORDS = 6
_REFUSALS = frozenset({"no", "false", "False", "none", "off"})
_NEGATIONS = frozenset({"no", "not", "skip", "without", "dont", "never", "keep"})


class Role(StrEnum):
    PROGRAM = auto()
    COMMAND = auto()
    OPTION = auto()
    VALUE = auto()  # follows an option: either its value or a subcommand
    PHRASE = auto()  # the start of a query, or of other text


class Name(Struct, frozen=True):
    role: Role
    words: list[str]
    place: int  # how many names lie before it, options and their values aside

    @property
    def is_negated(self) -> bool:
        return self.role is Role.OPTION and len(self.words) > 1 and self.words[0] in _NEGATIONS


class Operand(Struct, frozen=True):
    kind: str
    option: str  # the one just before it, if any


class Outline(Struct):
    program: str
    is_script: bool
    names: list[Name] = []
    letters: list[str] = []  # the short options
    operands: list[Operand] = []
    places: int = 0

    def add_name(self, role: Role, words: list[str]) -> None:
        if words:
            self.names.append(Name(role, words, self.places))
        self.places += role in (Role.PROGRAM, Role.COMMAND)


def outline(command: Shown, lexicon: Lexicon) -> Outline:
    path, *arguments = _without_interpreter(command)
    file_name = path.rpartition("/")[2]
    program = _script_suffix.sub("", file_name)
    found = Outline(program.lower(), is_script=program != file_name or not _is_installed(path))
    found.add_name(Role.PROGRAM, lexicon.words(program))
    option = ""
    for argument, following in zip_longest(arguments, arguments[1:]):
        match = _match_option(argument) or _match_setting(argument)
        if match and (match[1] != "/" or operand_kind(argument) == "absolute"):
            dashes, name, value = match.groups()
            if _is_switched_off(name, value or following, lexicon):
                name, value = f"no-{name}", None
            option = _add_option(found, dashes, name, lexicon)
            if value is None:
                continue
            argument = value
        _add_operand(found, argument, option, lexicon)
        option = ""
    return found


def _without_interpreter(command: Shown) -> Shown:
    """In `python tool.py purge`, the program is tool.py."""
    if len(command) > 1 and _is_interpreter(command[0].rpartition("/")[2]):
        if command[1] == "-m" and len(command) > 2:
            return command[2:]
        if not command[1].startswith("-"):
            return command[1:]
    return command


def _is_switched_off(option: str, value: str | None, lexicon: Lexicon) -> bool:
    """`--dry-run=false` is `--no-dry-run`, but `--erase=0` may well erase slot 0."""
    return len(option) > 1 and (value in _REFUSALS or (value == "0" and option not in lexicon.verbs))


def _add_option(found: Outline, dashes: str, option: str, lexicon: Lexicon) -> str:
    """Returns the part of the option that an operand after it belongs to."""
    if dashes in ("-", "/") and len(option) <= _LONGEST_BUNDLE and not lexicon.word_class(option.lower()):
        found.letters.extend(option)
        return option[-1]
    words = lexicon.words(option)
    found.add_name(Role.OPTION, words)
    return words[-1] if words else option


def _add_operand(found: Outline, operand: str, option: str, lexicon: Lexicon) -> None:
    kind = operand_kind(operand)
    if kind == "file" and operand.rpartition(".")[2] in lexicon.verbs:  # ecto.drop
        kind = "name"
    if kind in ("name", "glob", "file", "path") and _is_phrase(operand):
        kind = "phrase"
        found.add_name(Role.PHRASE, lexicon.words(operand)[:_PHRASE_WORDS])
    elif kind == "name" and _is_name(operand):
        found.add_name(Role.VALUE if option else Role.COMMAND, lexicon.words(operand))
    found.operands.append(Operand(kind, option))
