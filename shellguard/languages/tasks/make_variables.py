"""Make's variables and their expansion. What is not modelled expands to UNKNOWN."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable
from typing import NamedTuple

from shellguard import marks
from shellguard.languages.tasks.surroundings import Surroundings
from shellguard.marks import UNKNOWN, UNSET

_BUILT_IN = {"RM": "rm -f", "MAKE": "make", "CC": "cc", "CXX": "g++", "CPP": "cc -E", "AR": "ar", "AS": "as"}
_BUILT_IN |= {"LD": "ld", "LEX": "lex", "YACC": "yacc", "SHELL": "/bin/sh", "MAKEFLAGS": "", "MFLAGS": ""}
_BRACKETS = {"(": re.compile(r"[(),]"), "{": re.compile(r"[{},]")}
_PLAIN_REFERENCE = re.compile(r"\$(?:\((\w+)\)|\{(\w+)\})")  # nearly all are, and need no parsing
_FUNCTION = re.compile(r"([a-z-]+)[ \t]+")


class Stopped(Exception):
    """Make would stop here, at an `$(error ...)`."""


class Variable(NamedTuple):
    text: str
    expanded: bool = False


class _Expansion(NamedTuple):
    text: str
    names: set[str]  # the variables that it was made from


def plain(text: str) -> str:
    return text.replace(UNSET, "").strip()


def stem_of(pattern: str, word: str) -> str | None:
    """What the pattern's `%` stands for in the word, if it matches."""
    prefix, percent, suffix = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = len(word) >= len(prefix + suffix) and word.startswith(prefix) and word.endswith(suffix)
    return word[len(prefix) : len(word) - len(suffix)] if fits else None


def _each(change: Callable[[str], str], words: str) -> str:
    return " ".join(map(change, words.split()))


def _replace_pattern(pattern: str, replacement: str, words: str) -> str:
    def replace(word: str) -> str:
        stem = stem_of(pattern.strip(), word)
        return word if stem is None else replacement.strip().replace("%", stem, 1)

    return _each(replace, words)


def _filter(patterns: str, words: str, *, keep: bool) -> str:
    wanted = patterns.split()[:100]
    return " ".join(w for w in words.split() if any(stem_of(p, w) is not None for p in wanted) == keep)


_TEXT_FUNCTIONS: dict[tuple[str, int], Callable[..., str]] = {
    ("strip", 1): lambda words: _each(str, words),
    ("sort", 1): lambda words: " ".join(sorted(set(words.split()))),
    ("firstword", 1): lambda words: "".join(words.split()[:1]),
    ("lastword", 1): lambda words: "".join(words.split()[-1:]),
    ("dir", 1): lambda words: _each(lambda word: word[: word.rfind("/") + 1] or "./", words),
    ("notdir", 1): lambda words: _each(posixpath.basename, words),
    ("addprefix", 2): lambda prefix, words: _each(lambda word: prefix + word, words),
    ("addsuffix", 2): lambda suffix, words: _each(lambda word: word + suffix, words),
    ("findstring", 2): lambda part, text: part if part in text else "",
    ("filter", 2): lambda patterns, words: _filter(patterns, words, keep=True),
    ("filter-out", 2): lambda patterns, words: _filter(patterns, words, keep=False),
    ("subst", 3): lambda old, new, text: text.replace(old, new, 1000) if old else text + new,
    ("patsubst", 3): _replace_pattern,
}


def split_reference(text: str, start: int) -> tuple[list[str], int]:
    """The comma-separated parts of the bracket that opens at `start`, and the position after it."""
    parts, depth, part_start = [], 0, start + 1
    for sign in _BRACKETS[text[start]].finditer(text, start):
        depth += (sign[0] in "({") - (sign[0] in ")}")
        if depth == 0 or (depth == 1 and sign[0] == ","):
            parts.append(text[part_start : sign.start()])
            part_start = sign.end()
        if depth == 0:
            return parts, part_start
    return [UNKNOWN], len(text)


class Variables:
    def __init__(self, surroundings: Surroundings) -> None:
        self.defined: ChainMap[str, Variable] = ChainMap({"CURDIR": Variable(surroundings.cwd, True)})
        self.fixed: set[str] = set()  # given on the command line
        self.complete = True  # False once something that may set any variable could not be read
        self.shell_commands: list[str] = []  # met in `$(shell ...)`
        self._surroundings = surroundings
        self._expanding: set[str] = set()
        self._used: set[str] = set()  # by the expansion under way
        # Many rules name the same long list of headers, and many recipes the same flags.
        self._cache: dict[tuple[str, bool], _Expansion] = {}

    def define(self, name: str, text: str, expanded: bool = True) -> None:
        self.defined[name] = Variable(text, expanded)
        self._cache.clear()

    def assign(self, name: str, operator: str, text: str) -> None:
        if name in self.fixed:
            return
        if operator == "+=":
            old, expanded = self.defined.get(name, Variable(""))
            self._surroundings.spend(len(old) // 1000)
            self.define(name, f"{old} {self.expand(text) if expanded else text}".lstrip(), expanded)
        elif operator == "!=":
            self.define(name, self._shell(self.expand(text)))
        elif operator.startswith(":"):
            self.define(name, self.expand(text))
        elif operator == "=" or (name not in self.defined and marks.has_opaque(self._inherited(name))):
            self.define(name, text, expanded=False)

    def value(self, name: str) -> str:
        self._used.add(name)
        if name in self._expanding or marks.has_mark(name):
            return UNKNOWN
        if name not in self.defined:
            return self._inherited(name)
        text, expanded = self.defined[name]
        if expanded:
            return text
        key = name, self.complete
        expansion = self._cache.get(key)
        if expansion is None or self._is_local(expansion):
            expansion = self._expand_variable(name, text)
            if not self._is_local(expansion):
                self._cache[key] = expansion
        self._used |= expansion.names
        return expansion.text

    def _expand_variable(self, name: str, text: str) -> _Expansion:
        outer, self._used = self._used, {name}
        self._expanding.add(name)
        try:
            return _Expansion(self.expand(text), self._used)
        finally:
            self._expanding.remove(name)
            self._used = outer

    def _is_local(self, expansion: _Expansion) -> bool:
        """Whether it rests on a variable that one target, call or loop has set."""
        return not all(map(expansion.names.isdisjoint, self.defined.maps[:-1]))

    def _inherited(self, name: str) -> str:
        if name in _BUILT_IN:
            return _BUILT_IN[name]
        if name == "PWD":
            return self._surroundings.cwd
        if not name.isidentifier() or name.startswith("MAKE"):
            return UNKNOWN
        value = self._surroundings.variable(name)
        return value if self.complete or value != UNSET else UNKNOWN

    def expand(self, text: str) -> str:
        if "$" not in text:
            return text
        pieces, position = [], 0
        while 0 <= (dollar := text.find("$", position)) < len(text) - 1:
            pieces.append(text[position:dollar])
            sign, position = text[dollar + 1], dollar + 2
            if reference := _PLAIN_REFERENCE.match(text, dollar):
                pieces.append(self.value(reference[1] or reference[2]))
                position = reference.end()
            elif sign in _BRACKETS:
                parts, position = split_reference(text, dollar + 1)
                pieces.append(self._reference(parts))
            else:
                pieces.append("$" if sign == "$" else self.value(sign))
            self._surroundings.spend(1 + (position - dollar + len(pieces[-1])) // 100)
        return "".join(pieces) + text[position:]

    def expand_with(self, text: str, values: dict[str, str]) -> str:
        outer = self.defined
        self.defined = outer.new_child({name: Variable(value, True) for name, value in values.items()})
        text = self.expand(text)
        self.defined = outer
        return text

    def _reference(self, parts: list[str]) -> str:
        if function := _FUNCTION.match(parts[0]):
            return self._call(function[1], [parts[0][function.end() :], *parts[1:]])
        name, _, substitution = plain(self.expand(",".join(parts))).partition(":")
        value = self.value(name)
        old, equals, new = substitution.partition("=")
        if not equals or UNKNOWN in value:
            return UNKNOWN if equals else value
        return _replace_pattern(*((old, new) if "%" in old else (f"%{old}", f"%{new}")), plain(value))

    def _call(self, function: str, arguments: list[str]) -> str:
        match function, arguments:
            case "error", _:
                raise Stopped
            case "info" | "warning", _:
                return ""
            case "eval", _:
                self.complete = False
                return ""
            case "shell", _:
                return self._shell(self.expand(",".join(arguments)))
            case "if", [condition, then, *otherwise]:
                holds = plain(self.expand(condition))
                chosen = then if holds else ",".join(otherwise)
                return UNKNOWN if marks.has_opaque(holds) else self.expand(chosen)
            case "or", _:
                return next(filter(plain, map(self.expand, arguments)), "")
            case "call", [name, *values]:
                numbered = {str(number): self.expand(value) for number, value in enumerate(values, 1)}
                return self.expand_with(f"$({name.strip()})", numbered)
            case "foreach", [name, words, body]:
                items = plain(self.expand(words)).split()
                self._surroundings.spend(len(items))
                return " ".join(self.expand_with(body, {name.strip(): item}) for item in items)
        return self._compute(function, [self.expand(text).replace(UNSET, "") for text in arguments])

    def _compute(self, function: str, values: list[str]) -> str:
        if any(map(marks.has_opaque, values)):
            return UNKNOWN
        self._surroundings.spend(len(values[0]) * len(values[-1].split()) // 1000)
        if function in ("abspath", "realpath"):
            return _each(self._surroundings.path, values[0])
        compute = _TEXT_FUNCTIONS.get((function, len(values)))
        return compute(*values) if compute else UNKNOWN

    def _shell(self, command: str) -> str:
        if command.strip() == "pwd":
            return self._surroundings.cwd
        self.shell_commands.append(command)
        return UNKNOWN
