"""The recipes in a justfile that `just` would run."""

import posixpath
import re
import textwrap
from dataclasses import dataclass, field

from shellguard import marks
from shellguard.languages.steps import ShellText
from shellguard.languages.tasks.surroundings import Surroundings, Unreadable, is_shell_script
from shellguard.marks import UNKNOWN
from shellguard.programs.invocation import Invocation

_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_NAME = r"[A-Za-z_][\w-]*+"
_STRING = r"""(?:"[^"]*+"|'[^']*+')"""
_ASSIGNMENT = re.compile(rf"(?:(export|alias|set)\s+)?({_NAME})\s*:=\s*(.*)")
_SWITCH = re.compile(rf"set\s+({_NAME})\s*$")
_IMPORT = re.compile(rf"import\??\s+({_STRING})")
_HEADER = re.compile(rf"@?({_NAME})((?:{_STRING}|[^:'\"])*+):([^#]*)")
_PARAMETER = re.compile(rf"([+*]?)(\$?)({_NAME})(?:=({_STRING}|\([^()]*\)|\S+))?")
_DEPENDENCY = re.compile(rf"\(({_NAME})([^()]*)\)|({_NAME})")
_TERM = re.compile(rf"{_STRING}|{_NAME}(?:\([^()]*\))?|#.*|\S")
_INTERPOLATION = re.compile(r"\{\{([^{}]*)\}\}")
_COMMAND = re.compile(r"(?:[^\\\n]|\\.?)++", re.DOTALL)
_JOINERS = {"+": "", "/": "/"}


@dataclass
class _Recipe:
    parameters: str
    dependencies: str
    attributes: str
    file: str
    line: int
    body: list[str] = field(default_factory=list)


def find(invocation: Invocation, surroundings: Surroundings) -> list[ShellText]:
    named = invocation.options.get("--justfile")
    path, text = surroundings.first_of(named or _NAMES, upwards=not named)
    justfile = _Justfile(surroundings, posixpath.dirname(path))
    justfile.read(path, text)
    if folders := invocation.options.get("--working-directory"):
        justfile.folder = surroundings.path(folders[-1])
    words = list(invocation.operands)
    justfile.overridden = "--set" in invocation.options
    while words and "=" in words[0]:
        name, _, justfile.values[name] = words.pop(0).partition("=")
    words = words or [justfile.default_recipe()]
    while words:
        words = justfile.run(words[0], words[1:])
    return justfile.steps


class _Justfile:
    def __init__(self, surroundings: Surroundings, folder: str) -> None:
        self.folder = self._root = folder
        self.values: dict[str, str] = {}
        self.overridden = False  # the parsed options do not say which variable --set names
        self.steps: list[ShellText] = []
        self._surroundings = surroundings
        self._recipes: dict[str, _Recipe] = {}
        self._expressions: dict[str, str] = {}  # by variable
        self._exports: list[str] = []
        self._aliases: dict[str, str] = {}
        self._settings: dict[str, str] = {}
        self._files: set[str] = set()
        self._done: set[tuple[str, ...]] = set()

    def read(self, path: str, text: str) -> None:
        self._files.add(path)
        recipe, attributes = None, ""
        for number, line in enumerate(text.split("\n"), 1):
            if not line or line[0].isspace():
                if recipe:
                    recipe.body.append(line)
            elif line[0] == "[":
                attributes += line
            elif assignment := _ASSIGNMENT.match(line):
                self._declare(*assignment.groups(""))
            elif switch := _SWITCH.match(line):
                self._settings[switch[1]] = "true"
            elif imported := _IMPORT.match(line):
                self._import(self._surroundings.path(imported[1][1:-1], posixpath.dirname(path)))
            elif header := _HEADER.match(line):
                recipe, attributes = _Recipe(header[2], header[3], attributes, path, number + 1), ""
                if "[windows]" not in recipe.attributes:
                    self._recipes[header[1]] = recipe
        if folder := self._settings.get("working-directory"):
            self.folder = self._surroundings.path(self._evaluate(folder, {}), self._root)

    def _declare(self, keyword: str, name: str, text: str) -> None:
        table = {"alias": self._aliases, "set": self._settings}.get(keyword, self._expressions)
        table[name] = text.strip()
        if keyword == "export":
            self._exports.append(name)

    def _import(self, path: str) -> None:
        if path not in self._files and (text := self._surroundings.read(path)) is not None:
            self.read(path, text)

    def default_recipe(self) -> str:
        marked = [name for name, recipe in self._recipes.items() if "[default]" in recipe.attributes]
        return next(iter(marked or self._recipes), "")

    def run(self, name: str, words: list[str]) -> list[str]:
        """Returns the words that the recipe does not take as its arguments."""
        self._surroundings.spend(10)
        recipe = self._recipes.get(self._aliases.get(name, name))
        if recipe is None:
            raise Unreadable
        scope: dict[str, str] = {}
        for variadic, _, parameter, default in _PARAMETER.findall(recipe.parameters):
            count = len(words) if variadic else 1
            given, words = " ".join(words[:count]), words[count:]
            if_missing = "" if variadic else UNKNOWN
            scope[parameter] = given or (self._evaluate(default, scope) if default else if_missing)
        if (key := (name, *scope.values())) not in self._done:
            self._done.add(key)
            before, _, after = recipe.dependencies.partition("&&")
            self._run_dependencies(before, scope)
            self._run_body(recipe, scope)
            self._run_dependencies(after, scope)
        return words

    def _run_dependencies(self, text: str, scope: dict[str, str]) -> None:
        for with_arguments, arguments, alone in _DEPENDENCY.findall(text):
            self.run(with_arguments or alone, [self._term(term, scope) for term in _TERM.findall(arguments)])

    def _run_body(self, recipe: _Recipe, scope: dict[str, str]) -> None:
        body = textwrap.dedent("\n".join(recipe.body))
        body = _INTERPOLATION.sub(lambda match: self._evaluate(match[1], scope), body)
        self._surroundings.spend(len(body) // 20)
        if body.startswith("#!") or "[script" in recipe.attributes:
            commands = [(0, body)] if is_shell_script(body) else []
        else:
            commands = [(body.count("\n", 0, m.start()), m[0].lstrip("@-")) for m in _COMMAND.finditer(body)]
        folder = self._surroundings.cwd if "no-cd" in recipe.attributes else self.folder
        if "working-directory" in recipe.attributes:
            folder = UNKNOWN
        exported = self._exported(recipe, scope, body)
        self.steps += [
            ShellText(text, recipe.line + at, recipe.file, folder, exported) for at, text in commands
        ]

    def _exported(self, recipe: _Recipe, scope: dict[str, str], body: str) -> dict[str, str]:
        names = [*self._exports, *(name for name in scope if f"${name}" in recipe.parameters)]
        if self._settings.get("export") == "true":
            names += [*self._expressions, *scope]
        # A .env file or the recipe's arguments may set these.
        loads_more = any(name.startswith(("dotenv", "positional")) for name in self._settings)
        unseen = set(re.findall(r"\$\{?(\w+)", body)) - {"HOME", "PWD"} if loads_more else set()
        return dict.fromkeys(unseen, UNKNOWN) | {name: self._term(name, scope) for name in names}

    def _evaluate(self, expression: str, scope: dict[str, str]) -> str:
        """Strings, names and calls, joined by `+` and `/`."""
        terms = [term for term in _TERM.findall(expression) if term[0] != "#"]
        if not terms or not set(terms[1::2]) <= _JOINERS.keys():
            return UNKNOWN
        value = "".join(_JOINERS[term] if term in _JOINERS else self._term(term, scope) for term in terms)
        self._surroundings.spend(len(terms) + len(value) // 100)
        return value

    def _term(self, term: str, scope: dict[str, str]) -> str:
        if term[0] in "'\"":
            return term[1:-1]
        if term.endswith(")"):
            function, _, arguments = term[:-1].partition("(")
            return self._call(function, [self._evaluate(text, scope) for text in arguments.split(",")])
        if term not in scope and term not in self.values:
            self.values[term] = UNKNOWN  # ends a circular definition
            expression = self._expressions.get(term, "")
            self.values[term] = UNKNOWN if self.overridden else self._evaluate(expression, {})
        return scope[term] if term in scope else self.values[term]

    def _call(self, function: str, arguments: list[str]) -> str:
        match function.replace("_directory", "_dir"), arguments:
            case "justfile_dir", _:
                return self._root
            case "invocation_dir", _:
                return self._surroundings.cwd
            case "home_dir", _:
                return self._surroundings.variable("HOME")
            case "env" | "env_var" | "env_var_or_default", [name, *default]:
                value = UNKNOWN if marks.has_mark(name) else self._surroundings.variable(name)
                return (default[0] if default else UNKNOWN) if value == marks.UNSET else value
        return UNKNOWN
