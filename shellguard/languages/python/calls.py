"""What the Python calls of interest do: delete, replace, print or send files, run commands, wipe data."""

import ast
import re
from functools import partial

from propcache import cached_property

from shellguard.languages.databases import libraries
from shellguard.languages.databases.sql import changes_database, database_file
from shellguard.languages.python.values import OPENERS, Values, argument
from shellguard.languages.recorder import Recorder
from shellguard.languages.tables import any_of, by_name
from shellguard.languages.values import as_words
from shellguard.marks import UNKNOWN
from shellguard.programs.schema import Action

# What each function does: a change to a file, or another case of `Calls._function`.
FUNCTIONS = by_name(
    {
        Action.DELETE: "os.remove os.unlink",
        Action.DELETE_TREE: "shutil.rmtree",
        Action.EMPTY: "os.truncate",
        Action.COPY: "shutil.copy shutil.copy2 shutil.copyfile",
        Action.MOVE: "shutil.move os.rename os.replace",
        Action.MAKE_FOLDER: "os.mkdir os.makedirs",
        "open": " ".join(OPENERS),
        "chdir": "os.chdir",
        "shell": "os.system os.popen subprocess.getoutput subprocess.getstatusoutput "
        "asyncio.create_subprocess_shell",
        "start": "subprocess.run subprocess.call subprocess.check_call subprocess.Popen "
        "subprocess.check_output",
        "exec": "os.execv os.execvp os.execl os.execlp",
        "print": "print pprint.pprint sys.stdout.write sys.stdout.buffer.write",
        "send": "requests.get requests.post requests.put httpx.get httpx.post httpx.put "
        "urllib.request.urlopen urllib.request.Request",
        "connect": "sqlite3.connect",
    }
)
_PATH_CHANGES = {"unlink": Action.DELETE, "touch": Action.CREATE, "mkdir": Action.MAKE_FOLDER}

# Code that matches none of these is not parsed. `print` is too common, so its sources are sought instead.
may_call = any_of(
    *("rmtree", "subprocess", "shutil", "pathlib", "unlink", "mkdir", "makedirs", "sqlite3", r"open\s*\("),
    *("from os import", r"os\s+as\s", "__import__", r"os\.(?:remove|rename|replace|truncate|exec|popen)"),
    *(r"environ\b", "getenv", "dotenv_values", "stdin", r"input(?<!\winput)\(", "urlopen", "httpx"),
    r"requests(?:\.\w| import | as )",
    r"system(?<!\wsystem)(?:\s*\(|\s+as\b|(?<=\.system),)",
    r"exec(?<![\w.]exec)\s*\(",
    r"eval(?<![\w.]eval)(?<!def eval)\s*\(",
)

_uses_database_server = re.compile(r"psycopg|mysql|MySQLdb|pyodbc|asyncpg|django\.db|sqlalchemy").search


class Calls:
    def __init__(self, recorder: Recorder, values: Values, source: str) -> None:
        self._recorder = recorder
        self._values = values
        self._source = source
        self._sqlite_file = UNKNOWN

    def record(self, name: str, call: ast.Call) -> None:
        """`name` is the function's, by the module that it comes from."""
        self._recorder.line = call.lineno
        if name in FUNCTIONS:
            self._function(name, call)
        elif isinstance(call.func, ast.Attribute):
            self._method(call.func.value, call.func.attr, call)

    def _text(self, call: ast.Call, position: int | None, *keywords: str) -> str:
        return self._values.text(argument(call, position, *keywords))

    def _function(self, name: str, call: ast.Call) -> None:
        recorder, value_of, text = self._recorder, self._values.of, partial(self._text, call)
        match FUNCTIONS[name]:
            case Action() as action if action in (Action.COPY, Action.MOVE):
                recorder.change(action, text(0, "src"), text(1, "dst"))
            case Action() as action:
                recorder.change(action, text(0, "path", "name"))
            case "open":
                recorder.open(text(0, "file"), text(1, "mode"))
            case "chdir":
                recorder.change_folder(text(0, "path"))
            case "shell":
                recorder.run_shell(text(0, "command", "cmd"), prints=name == "os.system")
            case "start":
                words = as_words(value_of(argument(call, 0, "args")))
                folder = text(None, "cwd") if _is_given(call, "cwd") else ""
                prints = name != "subprocess.check_output" and not _is_given(call, "stdout", "capture_output")
                if _is_given(call, "shell"):
                    recorder.run_shell("".join(words[:1]), folder, prints=prints)
                else:
                    recorder.start(words, folder, prints=prints)
            case "exec":
                words = as_words(*map(value_of, call.args))
                del words[1:2]  # the name that the program is told it has
                recorder.start(words, prints=True)
            case "print" if not _is_given(call, "file"):
                recorder.print(" ".join(as_words(*map(value_of, call.args))))
            case "send":
                body = value_of(argument(call, 1, "data", "json", "files", "content", "params"))
                recorder.send(text(0, "url"), " ".join(as_words(body)))
            case "connect":
                self._sqlite_file = text(0, "database")

    def _method(self, owner: ast.expr, method: str, call: ast.Call) -> None:
        """A method of `Path` or of a database library."""
        recorder, text = self._recorder, self._values.text
        if method in _PATH_CHANGES and not call.args:
            recorder.change(_PATH_CHANGES[method], text(owner))
        elif method in ("rename", "replace") and len(call.args) == 1:  # `str.replace` takes two
            recorder.change(Action.MOVE, text(owner), text(call.args[0]))
        elif method == "open":
            recorder.open(text(owner), self._text(call, 0, "mode"))
        elif method in ("read_text", "read_bytes", "write_text", "write_bytes"):
            recorder.open(text(owner), "r" if method.startswith("read") else "w")
        elif method in libraries.METHODS:
            self._query(method, call)

    def _query(self, method: str, call: ast.Call) -> None:
        has_filter = any(not isinstance(each, ast.Dict) or each.keys for each in (*call.args, *call.keywords))
        steps = libraries.read_method(method, self._text(call, 0), call.lineno, has_filter=has_filter)
        kinds = {step.kind for step in steps}
        if libraries.METHODS[method] != "query" or self._uses_server:
            if not self._is_scratch_code:
                self._recorder.steps += steps
        elif changes_database(kinds) and (path := database_file(self._sqlite_file)):
            # The disk shows whether a SQLite file holds anything yet.
            is_emptied = kinds & libraries.LOSING_ROWS and not self._is_scratch_code
            self._recorder.change(Action.EMPTY if is_emptied else Action.EDIT, path)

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
