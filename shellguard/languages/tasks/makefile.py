"""Reads makefiles into variables and rules, following includes and conditionals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from shellguard import marks
from shellguard.languages.steps import ShellText
from shellguard.languages.tasks.make_variables import Stopped, Variables, plain, split_reference
from shellguard.languages.tasks.surroundings import Surroundings

ASSIGNMENT = re.compile(
    r"(?P<modifiers>(?:(?:export|override|private)\s+)*)"
    r"(?P<name>(?:[^\s:=+?!]|[+?!](?!=))++)\s*(?P<operator>:{0,3}=|[+?!]=)\s*(?P<text>.*)",
    re.DOTALL,
)
_DEFINE = re.compile(r"(?:(?:export|override)\s+)*define\s+([^\s:=+?]+)\s*([:+?]*=)?")
_LOGICAL_LINE = re.compile(r"((?:[^\\\n]++|\\.?)*+)\n?", re.DOTALL)
_COMMENT = re.compile(r"#(?<!\\#).*", re.DOTALL)
_RULE = re.compile(r"(?!\$\((?:error|info|warning) )((?:\$\([^()]*+\)|[^:$]++|\$)*+)::?(.*)", re.DOTALL)
_QUOTED = re.compile(r"""["']([^"']*)["']""")
_CONDITIONALS = ("ifeq", "ifneq", "ifdef", "ifndef")
_DIRECTIVE = re.compile(r"(\S*?)(?:\s+|(?=\()|$)(.*)", re.DOTALL)


class RecipeLine(NamedTuple):
    text: str
    file: str
    line: int


@dataclass
class Rule:
    prerequisites: list[str]
    recipe: list[RecipeLine] = field(default_factory=list)
    replaces: bool = True  # a single-colon rule's recipe takes the place of an earlier one


class _Branch(NamedTuple):
    """None stands for a condition that cannot be decided."""

    taken: bool | None
    else_is_reached: bool | None


def _all_hold(*conditions: bool | None) -> bool | None:
    if False in conditions:
        return False
    return None if None in conditions else True


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    number = 1
    for match in _LOGICAL_LINE.finditer(text):
        yield number, match[1]
        number += match[0].count("\n")


class Makefile:
    def __init__(self, surroundings: Surroundings) -> None:
        self.variables = Variables(surroundings)
        self.rules: dict[str, list[Rule]] = {}
        self.target_assignments: dict[str, list[re.Match[str]]] = {}
        self.exported: set[str] = set()
        self.exports_all = False
        self.first_target: str | None = None
        self.steps: list[ShellText] = []  # what reading alone would run
        self._surroundings = surroundings
        self._files: list[str] = []
        self._branches: list[_Branch] = []
        self._rule: Rule | None = None

    def read(self, path: str, text: str) -> None:
        self._files.append(path)
        self.variables.define("MAKEFILE_LIST", " ".join(self._files))
        lines = _logical_lines(text)
        for number, source in lines:
            self._surroundings.spend(1 + len(self._branches) // 10)
            if source.startswith("\t") and self._rule:
                if self._active is not False:
                    self._rule.recipe.append(RecipeLine(source[1:], path, number))
                continue
            if not source or source[0] == "#":
                continue
            joined = " ".join(map(str.strip, source.split("\\\n")))
            try:
                self._read_line(RecipeLine(_COMMENT.sub("", joined).strip(), path, number), lines)
            except Stopped:
                if self._active:
                    raise
            self.collect_shell_commands(path, number)

    def collect_shell_commands(self, path: str, line: int) -> None:
        if commands := self.variables.shell_commands:
            self.steps += [ShellText(command, line, path, self._surroundings.cwd) for command in commands]
            commands.clear()

    @property
    def _active(self) -> bool | None:
        return _all_hold(*(branch.taken for branch in self._branches))

    def _read_line(self, line: RecipeLine, following: Iterator[tuple[int, str]]) -> None:
        directive, rest = _split_directive(line.text)
        if directive in _CONDITIONALS:
            self._enter_branch(line.text, is_reached=True)
        elif directive == "else" and self._branches:
            self._enter_branch(rest, self._branches.pop().else_is_reached)
        elif directive == "endif" and self._branches:
            self._branches.pop()
        elif define := _DEFINE.match(line.text):
            body = "\n".join(_until_endef(following))
            if self._active is not False:
                self._assign(define[1], define[2] or "=", body)
        elif not line.text or self._active is False:
            return
        elif assignment := ASSIGNMENT.match(line.text):
            self._rule = None
            self.apply(assignment)
        elif directive in ("include", "-include", "sinclude"):
            self._include(rest, required=directive == "include")
        elif directive == "export":
            self.exports_all |= not rest
            self.exported.update(self.variables.expand(rest).split())
        elif rule := _RULE.match(line.text):
            self._add_rule(rule, line)
        else:
            self.variables.expand(line.text)

    def apply(self, assignment: re.Match[str]) -> None:
        name = self.variables.expand(assignment["name"])
        if "export" in assignment["modifiers"]:
            self.exported.add(name)
        if "override" in assignment["modifiers"]:
            self.variables.fixed.discard(name)
        self._assign(name, assignment["operator"], assignment["text"])

    def _assign(self, name: str, operator: str, text: str) -> None:
        self.variables.complete &= not marks.has_opaque(plain(name))
        self.variables.assign(name, operator, text if self._active else marks.UNKNOWN)

    def _enter_branch(self, condition: str, is_reached: bool | None) -> None:
        """The condition of a plain `else` is empty."""
        is_skipped = _all_hold(self._active, is_reached) is False
        holds = not is_skipped and (not condition or self._holds(*_split_directive(condition)))
        fails = None if holds is None else not holds
        self._branches.append(_Branch(_all_hold(is_reached, holds), _all_hold(is_reached, fails)))

    def _holds(self, directive: str, text: str) -> bool | None:
        if directive.endswith("def"):
            sides = [f"$({text})", ""]
        else:
            sides = split_reference(text, 0)[0] if text.startswith("(") else _QUOTED.findall(text)
        try:
            values = [plain(self.variables.expand(side)) for side in sides]
        except Stopped:
            return None
        if len(values) != 2 or any(map(marks.has_opaque, values)):
            return None
        return (values[0] == values[1]) == (directive in ("ifeq", "ifndef"))

    def _include(self, names: str, *, required: bool) -> None:
        for name in plain(self.variables.expand(names)).split():
            path = self._surroundings.path(marks.from_pattern(name))
            if path in self._files:
                continue
            self._surroundings.spend(20)
            if (text := self._surroundings.read(path)) is not None:
                self.read(path, text)
            elif required or marks.has_mark(path):
                self.variables.complete = False
        self._rule = None

    def _add_rule(self, match: re.Match[str], line: RecipeLine) -> None:
        targets = plain(self.variables.expand(match[1])).split()
        if assignment := ASSIGNMENT.match(match[2].strip()):
            for target in targets:
                self.target_assignments.setdefault(target, []).append(assignment)
            return
        listed, _, command = match[2].partition(";")
        prerequisites = plain(self.variables.expand(listed)).rpartition(":")[2].replace("|", " ").split()
        recipe = [line._replace(text=command)] if command else []
        self._rule = Rule(prerequisites, recipe, replaces=match.start(2) - match.end(1) == 1)
        for target in targets:
            self.rules.setdefault(target, []).append(self._rule)
            if self.first_target is None and "%" not in target and (target[0] != "." or "/" in target):
                self.first_target = target


def _split_directive(text: str) -> tuple[str, str]:
    match = _DIRECTIVE.match(text)
    return (match[1], match[2]) if match else (text, "")


def _until_endef(lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    for _, line in lines:
        if line.split()[:1] == ["endef"]:
            return
        yield line
