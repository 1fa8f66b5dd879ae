"""Finds the calls in Python code that delete files, run commands or run more code."""

import ast
import re
import warnings
from collections import deque
from collections.abc import Sequence

from shellguard.analysis.embedded import databases
from shellguard.analysis.embedded.python_values import Values
from shellguard.analysis.embedded.recorder import (
    PROTECTED_FILE_HINTS,
    Recorder,
    Value,
    as_text,
    is_spelled_out,
)
from shellguard.analysis.steps import Statement, Step
from shellguard.marks import DESCEND, STAR, UNKNOWN

_DELETES = {"shutil.rmtree": True, "os.remove": False, "os.unlink": False}  # whether recursively
_TRANSFERS = {
    **dict.fromkeys(("shutil.copy", "shutil.copy2", "shutil.copyfile"), "cp"),
    **dict.fromkeys(("shutil.move", "os.rename", "os.replace"), "mv"),
}
_SHELLS = {"os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput"}
_STARTERS = {f"subprocess.{name}" for name in ("run", "call", "check_call", "check_output", "Popen")}
_EVALUATORS = {"exec", "eval"}
_STAR_IMPORTS = (*_DELETES, *_SHELLS, *_STARTERS, "os.chdir", "pathlib.Path")

# Parsing costs a hundred times as much as looking for these. Each starts with a literal, which `re` finds
# quickly.
_HINTS = [
    re.compile(hint).search
    for hint in (
        r"rmtree",
        r"subprocess",
        r"system(?:\s*\(|\s+as\b)",
        r"popen",
        r"unlink",
        r"os\.remove",
        r"from os import",
        r"exec(?<![\w.]exec)\s*\(",
        r"eval(?<![\w.]eval)\s*\(",
        *databases.HINTS,
        *PROTECTED_FILE_HINTS,
    )
]
_uses_database_server = re.compile(r"psycopg|mysql|MySQLdb|pyodbc|asyncpg|django\.db|sqlalchemy").search
_MAX_REPEATED_NODES = 20_000
_MAX_NESTED_CODE = 8

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_SOURCE_NAME = "<checked code>"
warnings.filterwarnings("ignore", module=_SOURCE_NAME)  # its bad escapes are not ours to report


def read_python(text: str, recorder: Recorder, arguments: tuple[str, ...]) -> list[Step]:
    if not any(hint(text) for hint in _HINTS):
        return []
    _Reader(recorder, arguments, text).read(text)
    return recorder.steps


class _Reader(ast.NodeVisitor):
    """Follows assignments in the order written. A function is read once, if anything names it."""

    def __init__(self, recorder: Recorder, arguments: tuple[str, ...], text: str) -> None:
        self.recorder = recorder
        self._values = Values(recorder, arguments)
        self._is_scratch_code = bool(databases.is_scratch_code(text))
        self._uses_server = bool(_uses_database_server(text))
        self._sqlite_file = UNKNOWN
        self._functions: deque[_Function] = deque()
        self._seen_functions: set[_Function] = set()
        self._unnamed_functions: dict[str, list[_Function]] = {}
        self._names_used: set[str] = set()
        self._repeats_left = _MAX_REPEATED_NODES
        self._nested_code_left = _MAX_NESTED_CODE

    def read(self, text: str) -> None:
        try:
            self.visit(ast.parse(text, _SOURCE_NAME))
            self._read_functions()
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self.recorder.steps.append(Statement("python:unread"))

    def _read_functions(self) -> None:
        module_scope, folder = self._values.variables, self.recorder.folder
        while self._functions:
            self._values.variables = module_scope.new_child()
            self.generic_visit(self._functions.popleft())
            self._values.variables, self.recorder.folder = module_scope, folder

    def _defer(self, node: _Function) -> None:
        if node in self._seen_functions:
            return
        self._seen_functions.add(node)
        if (
            isinstance(node, ast.Lambda)
            or node.decorator_list
            or node.name.startswith("__")
            or node.name in self._names_used
        ):
            self._functions.append(node)
        else:
            self._unnamed_functions.setdefault(node.name, []).append(node)

    def _use(self, name: str) -> None:
        self._names_used.add(name)
        self._functions += self._unnamed_functions.pop(name, [])

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = _defer

    def visit_Constant(self, node: ast.Constant) -> None:
        """Nothing to find, and the inherited method is slow."""

    def visit_arg(self, node: ast.arg) -> None:
        self._values.variables[node.arg] = UNKNOWN

    def visit_Global(self, node: ast.Global) -> None:
        self._values.variables.maps[-1].update(dict.fromkeys(node.names, UNKNOWN))

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._values.variables[node.id] = UNKNOWN
        else:
            self._use(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.visit(node.value)
        self._use(node.attr)

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        holds = self._values.truth_of(node.test)
        for statement in [*node.body, *node.orelse] if holds is None else node.body if holds else node.orelse:
            self.visit(statement)

    def visit_Import(self, node: ast.Import) -> None:
        self._values.imported |= {alias.asname: alias.name for alias in node.names if alias.asname}

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            if alias.name == "*":
                exported = (name for name in _STAR_IMPORTS if name.startswith(f"{node.module}."))
                self._values.imported |= {name.rpartition(".")[2]: name for name in exported}
            else:
                self._values.imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"

    def visit_Assign(self, node: ast.Assign) -> None:
        self._assign(node.targets, node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._assign([node.target], node.value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._assign([node.target], ast.BinOp(node.target, node.op, node.value), effects=node.value)

    def visit_withitem(self, node: ast.withitem) -> None:
        self._assign([node.optional_vars] if node.optional_vars else [], node.context_expr)

    def _assign(self, targets: list[ast.expr], source: ast.expr, effects: ast.expr | None = None) -> None:
        self.visit(effects or source)
        value = self._values.of(source)
        for target in targets:
            self._bind(target, value)

    def _bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self._values.variables[target.id] = value
            return
        self.visit(target)
        match target, value:
            case ast.Tuple(elts=[folder, _, names]), str(path) if path.endswith(DESCEND):  # from os.walk
                self._bind(folder, path)
                self._bind(names, [STAR])

    def visit_For(self, node: ast.For) -> None:
        self._loop(node.target, node.iter, [*node.body, *node.orelse])

    def visit_ListComp(self, node: ast.ListComp) -> None:
        first, *others = node.generators
        self._loop(first.target, first.iter, [*first.ifs, *others, node.elt])

    def _loop(self, target: ast.expr, source: ast.expr, body: list[ast.AST]) -> None:
        self.visit(source)
        items = self._values.of(source)
        if isinstance(items, list) and self._repeats_left > 0:
            nodes = [node for part in body for node in ast.walk(part)]
            self._repeats_left -= len(items) * len(nodes)
            if any(isinstance(node, ast.If | ast.Compare) for node in nodes):
                items = [item if is_spelled_out(item) else UNKNOWN for item in items]  # a narrowed listing
        for item in items if isinstance(items, list) and self._repeats_left > 0 else [UNKNOWN]:
            self._bind(target, item)
            for part in body:
                self.visit(part)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        name = self._values.name_of(node.func)
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        subject = node.args[0] if node.args else keywords.get("path") or keywords.get("args")
        if name == "open" and subject is not None:
            self._open(subject, node.args[1:2] or [keywords.get("mode")], node.lineno)
        elif name in _TRANSFERS and len(node.args) == 2:
            self.recorder.transfer(_TRANSFERS[name], list(map(self._values.text, node.args)), node.lineno)
        elif subject is not None:
            self._call(name, subject, keywords, node.lineno)
        if isinstance(node.func, ast.Attribute):
            self._method(node.func.value, node.func.attr, node)

    def _open(self, path: ast.expr, modes: Sequence[ast.expr | None], line: int) -> None:
        if any(mode and "w" in self._values.text(mode) for mode in modes):
            self.recorder.overwrite(self._values.text(path), line)
        else:
            self.recorder.files_read.add(self._values.text(path))

    def _method(self, owner: ast.expr, method: str, call: ast.Call) -> None:
        match method:
            case "unlink" if not call.args:
                self.recorder.delete(self._values.text(owner), call.lineno, recursive=False)
            case "open":
                self._open(owner, call.args[:1], call.lineno)
            case "read_text" | "read_bytes":
                self.recorder.files_read.add(self._values.text(owner))
            case "write_text" | "write_bytes":
                self.recorder.overwrite(self._values.text(owner), call.lineno)
            case _ if method in databases.METHODS and not self._is_scratch_code:
                self._database_method(method, call)

    def _database_method(self, method: str, call: ast.Call) -> None:
        query = self._values.text(call.args[0]) if call.args else ""
        has_filter = any(not isinstance(each, ast.Dict) or each.keys for each in (*call.args, *call.keywords))
        steps = databases.read_method(method, query, call.lineno, has_filter=has_filter)
        if method not in databases.QUERY_METHODS or self._uses_server:
            self.recorder.steps += steps
        elif databases.loses_rows(steps):  # the disk shows whether a SQLite file holds anything yet
            self.recorder.empty(self._sqlite_file, call.lineno)

    def _call(self, name: str, subject: ast.expr, keywords: dict[str | None, ast.expr], line: int) -> None:
        if name in _DELETES:
            self.recorder.delete(self._values.text(subject), line, recursive=_DELETES[name])
        elif name in _SHELLS:
            self.recorder.run_shell(self._values.text(subject), line)
        elif name in _STARTERS:
            self._start(self._values.of(subject), keywords, line)
        elif name in _EVALUATORS:
            self._evaluate(self._values.text(subject), line)
        elif name == "os.chdir":
            self.recorder.change_folder(self._values.text(subject))
        elif name == "sqlite3.connect":
            self._sqlite_file = self._values.text(subject)

    def _start(self, command: Value, keywords: dict[str | None, ast.expr], line: int) -> None:
        folder = self._values.text(keywords["cwd"]) if "cwd" in keywords else ""
        words = command if isinstance(command, list) else [command]
        match keywords.get("shell"):
            case None | ast.Constant(value=False):
                self.recorder.start(words, line, folder)
            case _ if words:
                self.recorder.run_shell(as_text(words[0]), line, folder)

    def _evaluate(self, code: str, line: int) -> None:
        self.recorder.evaluate(code, line)
        if is_spelled_out(code) and self._nested_code_left:
            self._nested_code_left -= 1
            self.read("\n" * (line - 1) + code)
