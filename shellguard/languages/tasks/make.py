"""The recipes that make would run for its goals, taking every target to be out of date.

A dry run still runs `$(shell ...)`, and the lines that start with `+` or name `$(MAKE)`.
"""

import posixpath
import re
from contextlib import nullcontext, suppress
from itertools import filterfalse

from shellguard.languages.steps import ShellText
from shellguard.languages.tasks.make_variables import Stopped, plain, stem_of
from shellguard.languages.tasks.makefile import ASSIGNMENT, Makefile, RecipeLine, Rule
from shellguard.languages.tasks.surroundings import Surroundings, Unreadable
from shellguard.marks import UNSET
from shellguard.programs.conditions import is_dry_run
from shellguard.programs.invocation import Invocation

_DEFAULT_NAMES = ("GNUmakefile", "makefile", "Makefile")
_LINE_BREAK = re.compile(r"\n(?<!\\\n)")
# An unset variable is empty. In a path its mark stays, since the verdict on `$(OUT)/*` rests on it.
_UNSET_OUTSIDE_PATH = re.compile(f"{UNSET}(?<![/{UNSET}]{UNSET}){UNSET}*+(?!/)")
_is_forced = re.compile(r"[-@\s]*\+").match
_runs_make = re.compile(r"\$(?:\(MAKE\)|\{MAKE\})").search
# Among many steps, those that differ only in the file that they compile are read once.
_MANY_STEPS = 100
_compiles = re.compile(r"\s-c\s|cmake_echo_color").search
_COMPILED_FILE = re.compile(r"(?<!\S)\S*\.(?:o|lo|obj|c|cc|cpp|cxx)\b\S*|(?<=--progress-num=)\S+")
_DRY_RUN_FLAGS = "n"  # how a make tells those below it, in MAKEFLAGS


def find(invocation: Invocation, surroundings: Surroundings) -> list[ShellText]:
    makefile = Makefile(surroundings)
    goals = []
    with suppress(Stopped):
        for operand in invocation.operands:
            if assignment := ASSIGNMENT.match(operand):
                makefile.apply(assignment)
                makefile.variables.fixed.add(assignment["name"])
                makefile.exported.add(assignment["name"])
            elif not operand.isdecimal():  # the number after -j or -l
                goals.append(operand)
        makefile.variables.assign("MAKECMDGOALS", "=", " ".join(goals))
        _read_makefiles(makefile, invocation, surroundings)
        is_dry = is_dry_run(invocation) or surroundings.variable("MAKEFLAGS") == _DRY_RUN_FLAGS
        build = _Build(makefile, surroundings, is_dry)
        goals = goals or [_default_goal(makefile)]
        if not any(build.rules_for(goal)[0] for goal in goals):
            raise Unreadable
        for goal in goals:
            build.make(goal)
    # A `$(shell ...)` is met again at each use of its variable.
    steps = list({(step.text, step.line): step for step in makefile.steps}.values())
    if len(steps) > _MANY_STEPS:
        return list({_without_compiled_file(step.text): step for step in steps}.values())
    return steps


def _without_compiled_file(command: str) -> str:
    return _COMPILED_FILE.sub("", command) if _compiles(command) else command


def _read_makefiles(makefile: Makefile, invocation: Invocation, surroundings: Surroundings) -> None:
    given = invocation.options.get("--eval", [])
    for text in given:
        makefile.read("--eval", text)
    with suppress(Unreadable) if given else nullcontext():  # then make needs no file
        for name in invocation.options.get("--file") or [""]:
            makefile.read(*surroundings.first_of([name] if name else _DEFAULT_NAMES))


def _default_goal(makefile: Makefile) -> str:
    if ".DEFAULT_GOAL" in makefile.variables.defined:
        return plain(makefile.variables.value(".DEFAULT_GOAL"))
    return makefile.first_target or ""


class _Build:
    def __init__(self, makefile: Makefile, surroundings: Surroundings, is_dry: bool) -> None:
        self._is_dry = is_dry
        self._makefile = makefile
        self._variables = makefile.variables
        self._surroundings = surroundings
        self._patterns = [target for target in makefile.rules if "%" in target]
        self._made: set[str] = set()
        self._patterns_used: set[str] = set()

    def rules_for(self, target: str) -> tuple[list[Rule], str]:
        """With the stem, where a pattern gives the recipe. A pattern that chains is followed only once."""
        rules = self._makefile.rules.get(target, [])
        if not any(rule.recipe for rule in rules):
            self._surroundings.spend(len(self._patterns) // 10)
            for pattern in self._patterns:
                if pattern not in self._patterns_used and (stem := stem_of(pattern, target)):
                    return [*self._makefile.rules[pattern][-1:], *rules], stem
        return rules, ""

    def make(self, target: str) -> None:
        if target in self._made:
            return
        self._made.add(target)
        outer = self._variables.defined
        if target in self._makefile.target_assignments:
            self._variables.defined = outer.new_child()
            for assignment in self._makefile.target_assignments[target]:
                self._makefile.apply(assignment)
        rules, stem = self.rules_for(target)
        if stem and rules[0].prerequisites:
            self._patterns_used.update(p for p in self._patterns if self._makefile.rules[p][-1] is rules[0])
        prerequisites = [name for rule in rules for name in rule.prerequisites]
        if stem:
            prerequisites = [name.replace("%", stem, 1) for name in prerequisites]
        self._surroundings.spend(1 + len(prerequisites) // 20)
        for prerequisite in filterfalse(self._made.__contains__, prerequisites):
            self.make(prerequisite)
        if recipe := _recipe(rules):
            self._run(recipe, _automatic_variables(target, prerequisites, stem))
        self._variables.defined = outer

    def _run(self, recipe: list[RecipeLine], automatic: dict[str, str]) -> None:
        is_one_shell = ".ONESHELL" in self._makefile.rules
        runs_all = not self._is_dry or (
            is_one_shell and any(_is_forced(line.text) or _runs_make(line.text) for line in recipe)
        )
        commands = []
        for line in recipe:
            text = _UNSET_OUTSIDE_PATH.sub("", self._variables.expand_with(line.text, automatic))
            self._makefile.collect_shell_commands(line.file, line.line)
            runs = runs_all or _is_forced(text) or _runs_make(line.text)
            parts = (part for part in _LINE_BREAK.split(text) if runs or _is_forced(part))
            commands += [line._replace(text=part.lstrip("@-+ \t")) for part in parts]
        if commands and is_one_shell:
            commands = [commands[0]._replace(text="\n".join(command.text for command in commands))]
        self._makefile.steps += [
            ShellText(text, line, file, self._surroundings.cwd, self._exported(text))
            for text, file, line in commands
            if plain(text)
        ]

    def _exported(self, command: str) -> dict[str, str]:
        """Make hands its command line on to the makes below it; of the rest, only what is named matters."""
        everything = self._makefile.exports_all or ".EXPORT_ALL_VARIABLES" in self._makefile.rules
        names = set(self._variables.defined) if everything else self._makefile.exported
        self._surroundings.spend(len(names) // 20)
        runs_more = "make" in command or ".sh" in command
        wanted = [name for name in names if name.isidentifier() and (runs_more or name in command)]
        exported = {name: self._variables.value(name) for name in sorted(wanted)}
        return exported | {"MAKEFLAGS": _DRY_RUN_FLAGS} if self._is_dry else exported


def _automatic_variables(target: str, prerequisites: list[str], stem: str) -> dict[str, str]:
    automatic = {"@": target, "@D": posixpath.dirname(target) or ".", "@F": posixpath.basename(target)}
    if prerequisites:
        automatic |= {"<": prerequisites[0], "^": " ".join(prerequisites)}
    return automatic | ({"*": stem} if stem else {})


def _recipe(rules: list[Rule]) -> list[RecipeLine]:
    recipe: list[RecipeLine] = []
    for rule in rules:
        if rule.recipe:
            recipe = rule.recipe if rule.replaces else recipe + rule.recipe
    return recipe
