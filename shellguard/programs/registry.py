"""All described programs, and the reading of a command's words by them."""

import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from shellguard.programs.invocation import Invocation
from shellguard.programs.options import Option, OptionReader, option_table
from shellguard.programs.schema import Description

Path = tuple[str, ...]

_INHERITED = ("style", "abbreviations", "unlisted_take_values", "dry_run", "dry_run_unless", "chdir", "data")
# python3.12 is python, and prisma@6 is prisma.
_VERSION_SUFFIX = re.compile(r"(?<=[a-z])(?:@.*|-?\d+(?:\.\d+)*|\.exe)$")
# arm-none-eabi-gcc is gcc.
_TARGET_PREFIX = re.compile(r"^[\w.-]+-(?=(?:gcc|g\+\+|gfortran|clang)$)")


class _Grammar(NamedTuple):
    description: Description | None
    options: dict[str, Option]
    leading_options: dict[str, Option]  # in force until the first word that is no option


_UNDESCRIBED = _Grammar(None, {}, {})


class Programs:
    def __init__(self, descriptions: Mapping[str, Description], named: Collection[str] = ()) -> None:
        """`named`: the programs that a rule names, with or without a description."""
        self._descriptions = {tuple(name.split()): value for name, value in descriptions.items()}
        self._canonical = {
            tuple(name.split()): path for path, value in self._descriptions.items() for name in value.also
        } | {path: path for path in self._descriptions}
        self._prefixes = {path[:end] for path in self._canonical for end in range(1, len(path) + 1)}
        self._parents = {path[:-1] for path in self._prefixes}
        self._known = {*named, *(path[0] for path in self._prefixes)}
        self._grammar = cache(self._compile)
        self._program = lru_cache(maxsize=256)(self._find_program)

    def describes(self, word: str) -> bool:
        return (self._program_name(word),) in self._prefixes

    def knows(self, word: str) -> bool:
        return word in self._known or ("/bin/" in word and word.rpartition("/")[2] in self._known)

    def read(self, argv: tuple[str, ...]) -> Invocation:
        path, grammar = self._program(argv[0])
        table = grammar.leading_options
        reader = OptionReader(argv)
        operands: list[str] = []
        dashes_at = None
        leading = 1
        may_be_subcommand = path in self._parents
        while reader.position < len(argv):
            word = argv[reader.position]
            reader.position += 1
            description = grammar.description
            if word == "--":
                dashes_at = len(operands)
                break
            if (word.startswith("-") and word != "-") or word in table:
                is_leading = leading == reader.position - 1
                reader.read(word, table, description)
                leading = reader.position if is_leading else leading
                if description and any(name in reader.given for name in description.last_options.split()):
                    break
            elif description and description.style == "tar" and reader.position == 2:
                reader.read_bundle(word, table)
            elif may_be_subcommand and (spelled := (*path, *operands, word)) in self._canonical:
                path, operands = self._canonical[spelled], []
                grammar = self._grammar(path)
                table = grammar.leading_options
            else:
                operands.append(word)
                table = grammar.options
                may_be_subcommand = may_be_subcommand and (*path, *operands) in self._parents
                end = description and description.options_end_at
                if end and len(operands) >= end and not may_be_subcommand:
                    break
        operands += argv[reader.position :]
        return Invocation(argv, path, reader.given, tuple(operands), grammar.description, dashes_at, leading)

    def _find_program(self, word: str) -> tuple[Path, _Grammar]:
        path: Path = (self._program_name(word),)
        path = self._canonical.get(path, path)
        return path, self._grammar(path) if path in self._prefixes else _UNDESCRIBED

    def _program_name(self, word: str) -> str:
        name = word.rpartition("/")[2].removeprefix("=") or word  # zsh's =rm is rm
        if (name,) in self._prefixes:
            return name
        plain = _VERSION_SUFFIX.sub("", name.lower())  # macOS finds `rm` under the name `RM`
        plain = _TARGET_PREFIX.sub("", plain)
        return plain if (plain,) in self._prefixes else name.partition("@")[0] or name

    def _compile(self, path: Path) -> _Grammar:
        parent = self._grammar(path[:-1]) if len(path) > 1 else _UNDESCRIBED
        own = self._descriptions.get(path) or Description()
        if parent.description:
            unset = (key for key in _INHERITED if getattr(own, key) in (None, ""))
            own = replace(own, **{key: getattr(parent.description, key) for key in unset})
        options = parent.options | option_table(own.options)
        return _Grammar(own, options, options | option_table(own.leading_options, "^"))
