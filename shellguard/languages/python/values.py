"""Works out the strings and paths that Python expressions stand for."""

import ast
import base64
import re
import shlex
from collections import ChainMap
from collections.abc import Callable

from shellguard import marks
from shellguard.languages.recorder import Recorder
from shellguard.languages.tables import by_name
from shellguard.languages.values import (
    CONTENTS,
    ENVIRONMENT,
    STDIN,
    TEMPORARY,
    Value,
    as_text,
    as_words,
    is_spelled_out,
    join_paths,
    literal,
    parent_of,
)
from shellguard.marks import DOWNLOADED, SECRET, UNKNOWN

OPENERS = ("open", "io.open", "codecs.open")

_MAX_ITEMS = 1_000
_PLACEHOLDER = re.compile(r"%[sd]|\{\}")

# Names and calls that always stand for the same text.
_CONSTANTS = by_name(
    {
        ".": "os.getcwd os.curdir pathlib.Path.cwd",
        "..": "os.pardir",
        "/": "os.sep os.path.sep",
        "/tmp": "tempfile.gettempdir",
        "python": "sys.executable",
        TEMPORARY: "tempfile.mkdtemp tempfile.TemporaryDirectory",
        STDIN: "sys.stdin input fileinput.input",
        ENVIRONMENT: "os.environ os.environ.copy",
        DOWNLOADED: "urllib.request.urlopen urllib2.urlopen urllib.urlopen "
        "requests.get requests.post httpx.get httpx.post",
    }
)
_PATH_BUILDERS = {"os.path.join", "pathlib.Path", "pathlib.PosixPath", "pathlib.PurePath"}
_UNCHANGED_BY_FUNCTION = {"str", "compile", "os.fspath", "os.path.abspath", "os.path.normpath"}
_UNCHANGED_BY_FUNCTION |= {"os.path.realpath", "shlex.quote", "textwrap.dedent", "sqlalchemy.text"}
_UNCHANGED_BY_MEMBER = {"resolve", "absolute", "as_posix", "strip", "rstrip", "encode", "decode", "path"}
_REORDERING = {"list", "tuple", "set", "sorted", "reversed"}
_READING_MEMBERS = {"read", "readline", "readlines", "splitlines", "buffer", "text", "content", "json"}
_CONVERTERS = {"json.load", "json.loads", "json.dumps", "yaml.safe_load", "tomllib.load", "dict", "repr"}
_SHELL_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")


def argument(call: ast.Call, position: int | None, *keywords: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in keywords), None)


def _split(text: str) -> Value:
    try:
        return shlex.split(text)
    except ValueError:
        return UNKNOWN


def _decode(text: str) -> str:
    if text in (DOWNLOADED, STDIN):
        return text
    try:
        return literal(marks.scrub(base64.b64decode(text).decode()))
    except ValueError:
        return UNKNOWN


def _fill(template: str, values: Value) -> str:
    remaining = iter(as_words(values))
    filled = _PLACEHOLDER.sub(lambda _: next(remaining, UNKNOWN), template)
    return filled if _PLACEHOLDER.search(template) else UNKNOWN


class Values:
    def __init__(self, recorder: Recorder) -> None:
        self.variables: ChainMap[str, Value] = ChainMap({"__file__": recorder.file})
        self.imported: dict[str, str] = {}
        self._recorder = recorder
        self._argv = [UNKNOWN, *recorder.arguments]
        self._of_first_argument: dict[str, Callable[[str], Value]] = {
            "os.path.expanduser": recorder.expand_user,
            "os.path.expandvars": self._expand_variables,
            "dotenv.dotenv_values": recorder.content_of,
            "os.path.dirname": parent_of,
            **dict.fromkeys(("glob.glob", "glob.iglob"), lambda pattern: [marks.from_pattern(pattern)]),
            "os.scandir": lambda folder: [join_paths([folder, marks.STAR])],
            "os.listdir": lambda _: [marks.STAR],
            "os.walk": lambda folder: [join_paths([folder, marks.DESCEND])],
            "shlex.split": _split,
            "base64.b64decode": _decode,
            **dict.fromkeys(_CONVERTERS, lambda text: text if text in CONTENTS else UNKNOWN),
        }

    def name_of(self, node: ast.expr) -> str:
        """The dotted name, by the module that it comes from."""
        match node:
            case ast.Name(id=name):
                return self.imported.get(name, name)
            case ast.Attribute(value=owner, attr=member):
                return f"{self.name_of(owner)}.{member}"
            case ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module)), *_]):
                return module.partition(".")[0]
        return ""

    def text(self, node: ast.expr | None) -> str:
        return as_text(self.of(node))

    def of(self, node: ast.expr | None) -> Value:
        match node:
            case ast.Constant(value=str(text)):
                return literal(text)
            case ast.Constant(value=bytes(data)):
                return literal(data.decode(errors="replace"))
            case ast.Name(id=name) if name in self.variables:
                return self.variables[name]
            case ast.Name() | ast.Attribute():
                return self._named(node)
            case ast.JoinedStr(values=parts):
                return "".join(map(self.text, parts))
            case ast.FormattedValue(value=inner):
                return self.text(inner)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return as_words(*map(self._spread, items[:_MAX_ITEMS]))[:_MAX_ITEMS]
            case ast.Dict(values=items):
                texts = map(self.text, items[:_MAX_ITEMS])
                return next((text for text in texts if text in CONTENTS), UNKNOWN)
            case ast.BinOp(left=left, op=operator, right=right):
                return self._combine(self.of(left), operator, self.of(right))
            case ast.Subscript(value=owner, slice=index):
                return self._item(owner, index)
            case ast.Call():
                return self._result(node)
        return UNKNOWN

    def truth_of(self, test: ast.expr) -> bool | None:
        """Decides only a test of the script's arguments, as in `sys.argv[-1] == "publish"`."""
        match test:
            case ast.Compare(left=ast.Subscript(value=owner) as item, ops=[ast.Eq()], comparators=[other]):
                sought, among = self.text(other), [self.text(item)]
            case ast.Compare(left=word, ops=[ast.In()], comparators=[owner]):
                sought, among = self.text(word), self._argv[1:]
            case _:
                return None
        is_known = self.name_of(owner) == "sys.argv" and all(map(is_spelled_out, (sought, *among)))
        return sought in among if is_known else None

    def _spread(self, item: ast.expr) -> Value:
        if isinstance(item, ast.Starred) and isinstance(items := self.of(item.value), list):
            return items
        return self.text(item)

    def _expand_variables(self, text: str) -> str:
        return _SHELL_VARIABLE.sub(lambda match: self._recorder.environment(match[1] or match[2]), text)

    def _named(self, node: ast.Name | ast.Attribute) -> Value:
        name = self.name_of(node)
        if name == "sys.argv":
            return self._argv
        if name in _CONSTANTS or isinstance(node, ast.Name):
            return _CONSTANTS.get(name, UNKNOWN)
        return self._member(self.text(node.value), node.attr, [])

    def _combine(self, left: Value, operator: ast.operator, right: Value) -> Value:
        match left, operator:
            case list(), ast.Add():
                return [*left, *(right if isinstance(right, list) else [UNKNOWN])][:_MAX_ITEMS]
            case str(), ast.Add():
                return as_text(left + as_text(right))
            case str(), ast.Div():
                return join_paths([left, right])
            case str(), ast.Mod():
                return _fill(left, right)
        return UNKNOWN

    def _item(self, owner: ast.expr, index: ast.expr) -> Value:
        if self.name_of(owner) == "os.environ":
            return self._recorder.environment(self.text(index))
        match owner, index:
            case ast.Attribute(value=path, attr="parents"), ast.Constant(value=int(level)):
                return parent_of(join_paths([self.of(path), *[".."] * min(level, _MAX_ITEMS)]))
        match self.of(owner), index:
            case marks.DOWNLOADED, ast.Constant(value=str()):  # a field of a JSON reply
                return DOWNLOADED
            case marks.SECRET, _:
                return SECRET if isinstance(index, ast.Slice) else marks.CREDENTIAL  # one field may be sent
            case list(items), ast.Constant(value=int(position)) if position < len(items):
                return items[position]
            case [*_, last], ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=1)):
                return last
            case list(items), ast.Slice(lower=ast.Constant(value=int(start)), upper=None):
                return items[start:]
        return UNKNOWN

    def _result(self, call: ast.Call) -> Value:
        name = self.name_of(call.func)
        arguments = [self.of(argument) for argument in call.args]
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name == "pathlib.Path.home":
            return self._recorder.home
        if name in OPENERS:
            return self._recorder.content_of(self.text(argument(call, 0, "file")))
        if name in _PATH_BUILDERS:
            return join_paths(arguments or ["."])
        if arguments and name in _UNCHANGED_BY_FUNCTION:
            return arguments[0]
        if arguments and name in _REORDERING and isinstance(arguments[0], list) and len(arguments[0]) == 1:
            return arguments[0]  # one pattern, as `glob` gives
        if arguments and name in self._of_first_argument:
            return self._of_first_argument[name](as_text(arguments[0]))
        if arguments and name in ("os.getenv", "os.environ.get"):
            return self._recorder.environment(*map(as_text, arguments[:2]))
        if isinstance(call.func, ast.Attribute):
            return self._member(self.text(call.func.value), call.func.attr, arguments)
        return UNKNOWN

    def _member(self, owner: str, member: str, arguments: list[Value]) -> Value:
        if member in _UNCHANGED_BY_MEMBER or (member in _READING_MEMBERS and owner in CONTENTS):
            return owner
        match member, arguments:
            case "open" | "read_text" | "read_bytes", _:
                return self._recorder.content_of(owner)
            case "expanduser", []:
                return self._recorder.expand_user(owner)
            case "parent", []:
                return parent_of(owner)
            case "joinpath", _:
                return join_paths([owner, *arguments])
            case "iterdir", []:
                return [join_paths([owner, marks.STAR])]
            case "glob", [str(pattern)]:
                return [join_paths([owner, marks.from_pattern(pattern)])]
            case "rglob", [str(pattern)]:
                return [join_paths([owner, marks.DESCEND, marks.from_pattern(pattern)])]
            case "split", [] if is_spelled_out(owner):
                return owner.split()
            case "join", [list(items)]:
                return as_text(owner.join(items))
            case "format", _:
                return _fill(owner, [as_text(argument) for argument in arguments])
        return UNKNOWN
