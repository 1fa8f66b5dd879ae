"""What the Python calls of interest do: delete, replace, print or send files, run commands, wipe data."""

import ast
import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from propcache import cached_property

from shellguard.languages import recorder as files
from shellguard.languages.databases import libraries
from shellguard.languages.databases.sql import changes_database, database_file
from shellguard.languages.hints import any_of
from shellguard.languages.python.values import OPENERS, Values, argument
from shellguard.languages.recorder import Recorder
from shellguard.languages.values import as_words
from shellguard.marks import UNKNOWN

may_make_such_calls = any_of(
    *("rmtree", "subprocess", "shutil", "popen", "unlink", "sqlite3", "dotenv_values", "from os import"),
    *("mkdir", "makedirs", "write_", r"read_(?:text|bytes)", r"open\s*\(", r"\.(?:touch|delete)\("),
    r"os\.(?:remove|rename|replace|truncate|exec)",
    "import os as",
    r"\.(?:rename|replace)\([^,\n]*\)",
    r"system(?<!\wsystem)(?:\s*\(|\s+as\b|(?<=\.system),)",
    r"exec(?<![\w.]exec)\s*\(",
    r"eval(?<![\w.]eval)(?<!def eval)\s*\(",
    *(rf"{call}\([^\n]{{0,200}}?(?:environ|getenv|stdin|urlopen|requests\.)" for call in ("print", "post")),
)

_Handler = TypeVar("_Handler")
_uses_database_server = re.compile(r"psycopg|mysql|MySQLdb|pyodbc|asyncpg|django\.db|sqlalchemy").search


class Calls:
    def __init__(self, recorder: Recorder, values: Values, source: str) -> None:
        self._recorder = recorder
        self._values = values
        self._source = source
        self._sqlite_file = UNKNOWN

    def record(self, name: str, call: ast.Call) -> None:
        """`name` is the function's, by the module that it comes from."""
        if handler := FUNCTIONS.get(name):
            handler(self, call)
        elif isinstance(call.func, ast.Attribute) and (method := METHODS.get(call.func.attr)):
            method(self, call.func, call)

    def _text(self, call: ast.Call, position: int | None, *keywords: str) -> str:
        return self._values.text(argument(call, position, *keywords))

    def _change(self, call: ast.Call, command: str) -> None:
        paths = [self._text(call, 0, "path", "name", "src")]
        if command in (files.COPY, files.MOVE):
            paths.append(self._text(call, 1, "dst"))
        self._recorder.change(command, paths, call.lineno)

    def _change_folder(self, call: ast.Call) -> None:
        self._recorder.change_folder(self._text(call, 0, "path"))

    def _run_shell(self, call: ast.Call, prints: bool = False) -> None:
        self._recorder.run_shell(self._text(call, 0, "command", "cmd"), call.lineno, prints=prints)

    def _start(self, call: ast.Call, prints: bool = True) -> None:
        words = as_words(self._values.of(argument(call, 0, "args")))
        folder = self._text(call, None, "cwd") if _is_given(call, "cwd") else ""
        prints = prints and not _is_given(call, "stdout", "capture_output")
        if _is_given(call, "shell"):
            self._recorder.run_shell("".join(words[:1]), call.lineno, folder, prints=prints)
        else:
            self._recorder.start(words, call.lineno, folder, prints=prints)

    def _replace_process(self, call: ast.Call) -> None:
        words = as_words(*map(self._values.of, call.args))
        del words[1:2]  # the name that the program is told it has
        self._recorder.start(words, call.lineno, prints=True)

    def _print(self, call: ast.Call) -> None:
        if not _is_given(call, "file"):
            self._recorder.print(" ".join(as_words(*map(self._values.of, call.args))), call.lineno)

    def _send(self, call: ast.Call) -> None:
        body = self._values.of(argument(call, 1, "data", "json", "files", "content", "params"))
        self._recorder.send(self._text(call, 0, "url"), " ".join(as_words(body)), call.lineno)

    def _open(self, call: ast.Call) -> None:
        self._recorder.open(self._text(call, 0, "file"), self._text(call, 1, "mode"), call.lineno)

    def _connect_sqlite(self, call: ast.Call) -> None:
        self._sqlite_file = self._text(call, 0, "database")

    def _change_path(self, method: ast.Attribute, call: ast.Call, command: str) -> None:
        """A method of `Path`. Only a move takes a positional argument, and `str.replace` takes two."""
        if len(call.args) == (1 if command == files.MOVE else 0):
            paths = [self._values.text(path) for path in (method.value, *call.args)]
            self._recorder.change(command, paths, call.lineno)

    def _open_path(self, method: ast.Attribute, call: ast.Call, mode: str = "") -> None:
        self._recorder.open(self._values.text(method.value), mode or self._text(call, 0, "mode"), call.lineno)

    def _query(self, method: ast.Attribute, call: ast.Call) -> None:
        query = self._text(call, 0)
        has_filter = any(not isinstance(each, ast.Dict) or each.keys for each in (*call.args, *call.keywords))
        steps = libraries.read_method(method.attr, query, call.lineno, has_filter=has_filter)
        if method.attr not in libraries.QUERY_METHODS or self._uses_server:
            if not self._is_scratch_code:
                self._recorder.steps += steps
        elif changes_database(kinds := {step.kind for step in steps}) and (
            path := database_file(self._sqlite_file)
        ):
            # The disk shows whether a SQLite file holds anything yet.
            is_emptied = kinds & libraries.LOSING_ROWS and not self._is_scratch_code
            self._recorder.change(files.EMPTY if is_emptied else files.EDIT, [path], call.lineno)

    @cached_property
    def _is_scratch_code(self) -> bool:
        return libraries.is_scratch_code(self._source)

    @cached_property
    def _uses_server(self) -> bool:
        return bool(_uses_database_server(self._source))


def _is_given(call: ast.Call, *keywords: str) -> bool:
    """Whether one of these is there, and is not plainly off."""
    value = argument(call, None, *keywords)
    return value is not None and not (isinstance(value, ast.Constant) and not value.value)


def _by_name(table: dict[str, _Handler]) -> dict[str, _Handler]:
    return {name: handler for names, handler in table.items() for name in names.split()}


FUNCTIONS: dict[str, Callable[[Calls, ast.Call], None]] = _by_name(
    {
        "shutil.rmtree": partial(Calls._change, command=files.DELETE_TREE),
        "os.remove os.unlink": partial(Calls._change, command=files.DELETE),
        "shutil.copy shutil.copy2 shutil.copyfile": partial(Calls._change, command=files.COPY),
        "shutil.move os.rename os.replace": partial(Calls._change, command=files.MOVE),
        "os.truncate": partial(Calls._change, command=files.EMPTY),
        "os.mkdir os.makedirs": partial(Calls._change, command=files.MAKE_FOLDER),
        "os.chdir": Calls._change_folder,
        "os.system": partial(Calls._run_shell, prints=True),
        "os.popen subprocess.getoutput subprocess.getstatusoutput": Calls._run_shell,
        "asyncio.create_subprocess_shell": Calls._run_shell,
        "subprocess.run subprocess.call subprocess.check_call subprocess.Popen": Calls._start,
        "subprocess.check_output": partial(Calls._start, prints=False),
        "os.execv os.execvp os.execl os.execlp": Calls._replace_process,
        "print pprint.pprint sys.stdout.write sys.stdout.buffer.write": Calls._print,
        "requests.get requests.post requests.put httpx.get httpx.post httpx.put": Calls._send,
        "urllib.request.urlopen urllib.request.Request": Calls._send,
        " ".join(OPENERS): Calls._open,
        "sqlite3.connect": Calls._connect_sqlite,
    }
)
METHODS: dict[str, Callable[[Calls, ast.Attribute, ast.Call], None]] = _by_name(
    {
        "unlink": partial(Calls._change_path, command=files.DELETE),
        "touch": partial(Calls._change_path, command=files.CREATE),
        "mkdir": partial(Calls._change_path, command=files.MAKE_FOLDER),
        "rename replace": partial(Calls._change_path, command=files.MOVE),
        "open": Calls._open_path,
        "read_text read_bytes": partial(Calls._open_path, mode="r"),
        "write_text write_bytes": partial(Calls._open_path, mode="w"),
        " ".join(libraries.METHODS): Calls._query,
    }
)
