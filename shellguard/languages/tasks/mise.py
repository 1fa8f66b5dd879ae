"""The tasks in mise.toml, or in a folder of task files, that `mise run` would run."""

import posixpath
import re
import shlex
from fnmatch import fnmatchcase
from itertools import groupby

import msgspec
import rtoml

from shellguard.languages.steps import ShellText
from shellguard.languages.tasks.surroundings import Surroundings, Unreadable, is_shell_script, line_of
from shellguard.languages.values import without_raw_bytes
from shellguard.marks import UNKNOWN
from shellguard.programs.invocation import Invocation

_NAMES = ("mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml")
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_TEMPLATE = re.compile(r"\{\{([^{}]*)\}\}")

_Texts = str | list[object]


class _Task(msgspec.Struct):
    run: _Texts = []
    depends: _Texts = []
    depends_post: _Texts = []
    alias: _Texts = []
    env: dict[str, object] = {}
    dir: str = "."
    file: str = ""


class _Config(msgspec.Struct):
    tasks: dict[str, _Texts | _Task] = {}
    env: dict[str, object] = {}
    vars: dict[str, object] = {}


def _texts(value: _Texts) -> list[str]:
    return [value] if isinstance(value, str) else [item for item in value if isinstance(item, str)]


def find(invocation: Invocation, surroundings: Surroundings) -> list[ShellText]:
    project = _Project(surroundings)
    for is_separator, words in groupby(invocation.operands or ("default",), ":::".__eq__):
        if not is_separator:
            project.run(*(word for word in words if word != "--"))
    return project.steps


class _Project:
    def __init__(self, surroundings: Surroundings) -> None:
        self.steps: list[ShellText] = []
        self._surroundings = surroundings
        self._path, self._text = surroundings.first_of(_NAMES, upwards=True)
        name = max((name for name in _NAMES if self._path.endswith(f"/{name}")), key=len)
        self._root = posixpath.normpath(self._path.removesuffix(name))
        try:
            self._config = msgspec.convert(rtoml.loads(without_raw_bytes(self._text)), _Config)
        except (rtoml.TomlParsingError, msgspec.ValidationError) as error:
            raise Unreadable from error
        tasks = self._config.tasks.items()
        self._tasks = {name: task if isinstance(task, _Task) else _Task(task) for name, task in tasks}
        self._done: set[str] = set()

    def run(self, pattern: str = "default", *arguments: str) -> None:
        self._surroundings.spend(len(self._tasks))
        names = [
            n for n, task in self._tasks.items() if fnmatchcase(n, pattern) or pattern in _texts(task.alias)
        ]
        if not names:
            files = [f"{self._root}/{folder}/{pattern.replace(':', '/')}" for folder in _TASK_FOLDERS]
            path, _ = self._surroundings.first_of(files)
            self.steps.append(ShellText(shlex.join([path, *arguments]), 1, path, self._root))
        for name in names:
            if name not in self._done:
                self._done.add(name)
                self._run_task(name, self._tasks[name], arguments)

    def _run_task(self, name: str, task: _Task, arguments: tuple[str, ...]) -> None:
        for dependency in _texts(task.depends):
            self.run(*dependency.split())
        for entry in task.run:
            match entry:
                case {"task": str(other)}:
                    self.run(other)
                case {"tasks": list(others)}:
                    for other in _texts(others):
                        self.run(other)
        if task.run or task.file:
            self._run_commands(name, task, arguments)
        for dependency in _texts(task.depends_post):
            self.run(*dependency.split())

    def _run_commands(self, name: str, task: _Task, arguments: tuple[str, ...]) -> None:
        commands = [self._fill(text) for text in _texts(task.run or shlex.quote(f"./{task.file}"))]
        if commands and arguments:
            commands[-1] = f"{commands[-1].rstrip()} {shlex.join(arguments)}"
        folder = self._surroundings.path(self._fill(task.dir), self._root)
        variables = {
            key: self._fill(value) if isinstance(value, str) else UNKNOWN
            for key, value in (self._config.env | task.env).items()
        }
        variables |= dict.fromkeys(("MISE_PROJECT_ROOT", "MISE_CONFIG_ROOT"), self._root)
        line = line_of(self._text, "[tasks", name)
        runnable = [text for text in commands if is_shell_script(text) or not text.lstrip().startswith("#!")]
        self.steps += [ShellText(text, line, self._path, folder, variables) for text in runnable]

    def _fill(self, template: str) -> str:
        return _TEMPLATE.sub(lambda match: self._value(match[1].strip()), template)

    def _value(self, expression: str) -> str:
        match expression.split("."):
            case ["config_root"]:
                return self._root
            case ["cwd"]:
                return self._surroundings.cwd
            case ["env", name] if name.isidentifier() and name not in self._config.env:
                return self._surroundings.variable(name)
            case ["env" | "vars" as table, name]:
                value = (self._config.env if table == "env" else self._config.vars).get(name)
                return value if isinstance(value, str) and "{{" not in value else UNKNOWN
        return UNKNOWN
