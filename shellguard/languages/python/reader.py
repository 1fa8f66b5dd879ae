"""Walks Python code in the order in which it would run, for the calls of interest in it."""

import ast
import warnings
from collections import deque

from shellguard.languages.databases.libraries import may_wipe
from shellguard.languages.python.calls import FUNCTIONS, Calls, may_call
from shellguard.languages.python.values import Values
from shellguard.languages.recorder import Recorder
from shellguard.languages.steps import TOO_INTRICATE, Statement, Step, TooIntricate
from shellguard.languages.values import STDIN, Value, is_spelled_out, without_raw_bytes
from shellguard.marks import DESCEND, DOWNLOADED, SECRET, STAR, UNKNOWN

_EVALUATORS = ("exec", "eval")
_MAPPERS = ("map", "imap", "imap_unordered")  # also as methods of a pool
_FORWARDERS = ("submit", "to_thread", "register", "partial")  # these take a function, then its arguments
_ITEM = "<item>"
_STAR_IMPORTS = (*FUNCTIONS, "pathlib.Path")
_HTTP_DELETES = ("requests.delete", "httpx.delete")
_LONGEST_CODE = 2_000_000  # characters; its tree takes a hundred times the memory
_MAX_PARSED = 4_000_000  # characters, over all attempts at code with syntax errors
_MAX_REPEATED_NODES = 50_000
_MAX_NESTED_CODE = 100

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_SOURCE_NAME = "<checked code>"
warnings.filterwarnings("ignore", module=_SOURCE_NAME)  # its bad escapes are not ours to report


def read_python(text: str, recorder: Recorder) -> list[Step]:
    if not (may_call(text) or may_wipe(text)):
        return []
    if len(text) > _LONGEST_CODE:
        return [TOO_INTRICATE]
    _Reader(recorder, text).read(text)
    return recorder.steps


def _parse(text: str) -> tuple[ast.Module, bool]:
    """Also says whether it is whole. A line in the syntax of an older or newer Python is left out."""
    for skipped in range(_MAX_PARSED // max(len(text), 1_000)):
        try:
            return ast.parse(text, _SOURCE_NAME), not skipped
        except SyntaxError as error:
            lines = text.split("\n")
            index = min(error.lineno or 1, len(lines)) - 1
            line = lines[index]
            indent = line[: len(line) - len(line.lstrip())]
            header = "except ...:" if line.lstrip().startswith("except") else "if ...:"
            lines[index] = indent + (header if line.rstrip().endswith(":") else "...")
            if lines[index] == line:
                return ast.Module([], []), False
            text = "\n".join(lines)
    raise TooIntricate


def _has_condition(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.If | ast.Compare) for node in nodes)


class _Reader(ast.NodeVisitor):
    """Follows assignments in the order written. A function is read once, if anything names it."""

    def __init__(self, recorder: Recorder, text: str) -> None:
        self._recorder = recorder
        self._values = Values(recorder)
        self._calls = Calls(recorder, self._values, text)
        self._functions: deque[_Function] = deque()
        self._seen_functions: set[_Function] = set()
        self._unused_functions: dict[str, list[_Function]] = {}
        self._names_used: set[str] = set()
        self._repeats_left = _MAX_REPEATED_NODES
        self._nested_code_left = _MAX_NESTED_CODE

    def read(self, text: str) -> None:
        try:
            tree, is_whole = _parse(without_raw_bytes(text).replace("\0", ""))
            if not is_whole:
                self._recorder.steps.append(Statement("python:unread"))
            self.visit(tree)
            self._read_functions()
        except (TooIntricate, RecursionError, MemoryError):
            self._recorder.steps.append(TOO_INTRICATE)

    def _read_functions(self) -> None:
        module_scope, folder = self._values.variables, self._recorder.folder
        while self._functions:
            self._values.variables = module_scope.new_child()
            self.generic_visit(self._functions.popleft())
            self._values.variables, self._recorder.folder = module_scope, folder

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
            self._unused_functions.setdefault(node.name, []).append(node)

    def _use(self, name: str) -> None:
        self._names_used.add(name)
        self._functions += self._unused_functions.pop(name, [])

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
        for statement in {True: node.body, False: node.orelse, None: node.body + node.orelse}[holds]:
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

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value:
            self._assign([node.target], node.value)

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        self._bind(node.target, self._values.of(ast.BinOp(node.target, node.op, node.value)))

    def visit_withitem(self, node: ast.withitem) -> None:
        self._assign([node.optional_vars] if node.optional_vars else [], node.context_expr)

    def _assign(self, targets: list[ast.expr], source: ast.expr) -> None:
        self.visit(source)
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
            case ast.Tuple(elts=targets), list(items) if len(targets) == len(items):
                for each, item in zip(targets, items, strict=True):
                    self._bind(each, item)

    def visit_For(self, node: ast.For) -> None:
        self._loop(node.target, node.iter, [*node.body, *node.orelse])

    def _comprehend(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        first, *others = node.generators
        item = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._loop(first.target, first.iter, [*first.ifs, *others, *item])

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _comprehend

    def _loop(self, target: ast.expr, source: ast.expr, body: list[ast.AST]) -> None:
        self.visit(source)
        items = self._values.of(source)
        if items == DOWNLOADED and self._deletes_over_http(body):  # every record that a server has listed
            self._recorder.steps.append(Statement("sql:delete all", source.lineno))
        for item in self._loop_values(items, body):
            self._bind(target, item)
            for part in body:
                self.visit(part)

    def _deletes_over_http(self, body: list[ast.AST]) -> bool:
        nodes = [node for part in body for node in ast.walk(part)]
        return not _has_condition(nodes) and any(name in _HTTP_DELETES for name in self._called(nodes))

    def _called(self, nodes: list[ast.AST]) -> list[str]:
        return [self._values.name_of(node.func) for node in nodes if isinstance(node, ast.Call)]

    def _loop_values(self, source: Value, body: list[ast.AST]) -> list[str]:
        """The values with which a loop's body is read."""
        if source in (SECRET, STDIN):
            return [str(source)]  # its lines
        if isinstance(source, str):
            return [UNKNOWN]
        nodes = [node for part in body for node in ast.walk(part)]
        self._repeats_left -= len(source) * len(nodes)
        if self._repeats_left < 0:
            if any(name in FUNCTIONS and name != "print" for name in self._called(nodes)):
                self._recorder.steps.append(TOO_INTRICATE)
            return [UNKNOWN]
        has_condition = _has_condition(nodes)
        return [UNKNOWN if has_condition and not is_spelled_out(item) else item for item in source]

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        name = self._values.name_of(node.func)
        if name in _EVALUATORS and node.args:
            self._evaluate(self._values.text(node.args[0]), node.lineno)
        else:
            self._calls.record(name, node)
            self._follow_callback(name.rpartition(".")[2], node)

    def _follow_callback(self, caller: str, call: ast.Call) -> None:
        match call.args:
            case [function, items] if caller in _MAPPERS:
                for item in self._loop_values(self._values.of(items), [function]):
                    self._values.variables[_ITEM] = item
                    self._apply(function, [ast.Name(_ITEM)], [])
            case [function, *arguments] if arguments and caller in _FORWARDERS:
                self._apply(function, arguments, call.keywords)

    def _apply(self, function: ast.expr, arguments: list[ast.expr], keywords: list[ast.keyword]) -> None:
        if isinstance(function, ast.Lambda):
            pairs = zip(function.args.args, arguments, strict=False)
            outer = self._values.variables
            self._values.variables = outer.new_child({name.arg: self._values.of(arg) for name, arg in pairs})
            self.visit(function.body)
            self._values.variables = outer
        else:
            call = ast.copy_location(ast.Call(function, arguments, keywords), function)
            self._calls.record(self._values.name_of(function), call)

    def _evaluate(self, code: str, line: int) -> None:
        self._recorder.line = line
        self._recorder.evaluate(code)
        if is_spelled_out(code):
            if not self._nested_code_left:
                raise TooIntricate
            self._nested_code_left -= 1
            self.read("\n" * (line - 1) + code)
