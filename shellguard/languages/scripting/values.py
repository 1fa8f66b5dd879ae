"""Works out the strings and paths that simple JavaScript, Perl, Ruby and PHP expressions stand for."""

import re
from bisect import bisect_left

from propcache import cached_property

from shellguard import marks
from shellguard.languages.recorder import Recorder
from shellguard.languages.scripting.tokens import Source, Tokens, expression, is_name, split
from shellguard.languages.steps import TooIntricate
from shellguard.languages.tables import by_name
from shellguard.languages.values import (
    CONTENTS,
    ENVIRONMENT,
    STDIN,
    TEMPORARY,
    Value,
    as_text,
    join_paths,
    literal,
    parent_of,
)
from shellguard.marks import DOWNLOADED, UNKNOWN

MEMBER_SIGNS = {"javascript": (".",), "ruby": (".", "::"), "perl": ("::", "->"), "php": ("::", "->")}
# After a name, `=` gives it a value and the others leave its value unknown.
CHANGING_SIGNS = {"=", "+=", ".=", "=>", "=~", "of", "in"}
READERS = "readFileSync readFile readTextFileSync readTextFile read_file file_get_contents"
READERS += " File.read IO.read File.readlines"

_MAX_WORK = 100_000  # tokens evaluated, besides twice those of the source
_MAX_CHAIN = 32  # variables, each made from the next
_CONCATENATION = {"javascript": "+", "ruby": "+", "perl": ".", "php": "."}
_INTERPOLATION = {
    "javascript": r"\$\{([^{}]*)\}",
    "ruby": r"#\{([^{}]*)\}",
    "perl": r"([$@]\w+(?:\{[^{}]*\}|\[\d+\])?)|[$@]\{[^{}]*\}",
    "php": r"\{(\$[^{}]*)\}|(\$\w+(?:\[\w+\])?)",
}
_ESCAPES = {"n": "\n", "t": "\t"}
_RAW_ESCAPE = re.compile(r"\\(['\"\\])")

# These two tables are matched against the end of a dotted name.
_CONSTANTS = by_name(
    {
        ".": "cwd getcwd Dir.pwd",
        "~": "homedir Dir.home",
        "/tmp": "tmpdir sys_get_temp_dir",
        TEMPORARY: "mkdtempSync mktmpdir tempdir",
        STDIN: "STDIN $stdin ARGF",
        DOWNLOADED: "fetch HTTP.get URI.open",
        ENVIRONMENT: "process.env $_ENV ENV.to_h",
    }
)
_FUNCTIONS = by_name(
    {
        "environment": "env ENV $ENV $_ENV $_SERVER getenv ENV.fetch env.get",
        "join": "path.join File.join catdir catfile",
        "resolve": "path.resolve",
        "expand": "expand_path",
        "glob": "glob",
        "dirname": "dirname",
        "read": f"{READERS} stream_get_contents open get",
        "convert": "JSON.parse JSON.stringify json_decode json_encode",
    }
)
_UNCHANGED = ("text", "read", "toString", "trim", "to_s", "chomp", "realpath", "String", "escapeshellarg")
_STDIN_NAMES = (STDIN, "0", "/dev/stdin", "php://stdin")
_PLACES_BEFORE_ARGUMENTS = {"process.argv": 2, "$argv": 1, "ARGV": 0, "$ARGV": 0, "@ARGV": 0}


class Values:
    def __init__(self, recorder: Recorder, source: Source) -> None:
        self.position = 0  # the index of the token at which the expressions stand
        self._source = source
        self._assigned: dict[int, Value] = {}
        self._chain = 0
        self._built_in = {
            **dict.fromkeys(("__filename", "__FILE__"), recorder.file),
            **dict.fromkeys(("__dirname", "__dir__", "__DIR__"), parent_of(recorder.file)),
        }
        self._recorder = recorder
        self._language = recorder.language
        self._work_left = _MAX_WORK + 2 * len(source.tokens)
        self._template_part = re.compile(rf"\\(.)|{_INTERPOLATION[self._language]}", re.DOTALL)
        # Perl, Ruby and PHP put an unset variable into a string as nothing; JavaScript writes "undefined".
        self._unset = UNKNOWN if self._language == "javascript" else ""

    def of(self, tokens: Tokens) -> Value:
        self._work_left -= len(tokens)
        if self._work_left < 0:
            raise TooIntricate
        terms = [self._term(term) for term in split(tokens, _CONCATENATION[self._language])]
        return terms[0] if len(terms) == 1 else "".join(map(as_text, terms)) or UNKNOWN

    def _listed(self, tokens: Tokens) -> list[Value]:
        return [self.of(item) for item in split(tokens, ",")]

    def interpolate(self, template: str) -> str:
        return self._template_part.sub(self._fill, literal(template))

    def _fill(self, match: re.Match[str]) -> str:
        if match[1]:
            return _ESCAPES.get(match[1], match[1])
        return as_text(self.of(expression(Source(self._language, match[match.lastindex or 0]).tokens)))

    def _term(self, tokens: Tokens) -> Value:
        """A first value, followed by any number of members, calls and subscripts."""
        if tokens and tokens[0] in ("await", "new"):
            return self._term(tokens[1:])
        if tokens == ["<", "STDIN", ">"]:
            return STDIN
        name, index = "", 0
        value: Value = UNKNOWN
        while index < len(tokens):
            token = tokens[index]
            if token in ("(", "[", "{"):
                inside = expression(tokens[index + 1 :])
                value = self._bracket(name, value, token, inside) if index else self._group(token, inside)
                name = as_text(value) if name == "require" else ""
                index += len(inside) + 1
            elif index == 0:
                name, value = token, self._single(token)
            elif token in MEMBER_SIGNS[self._language] and index + 1 < len(tokens):
                index += 1
                name, value = self._member(name, value, tokens[index])
            else:
                return UNKNOWN
            index += 1
        return value

    def _single(self, token: str) -> Value:
        match self._source.string(token):
            case "raw", text:
                return literal(_RAW_ESCAPE.sub(r"\1", text))
            case "template", text:
                return self.interpolate(text)
            case "words", text:
                return literal(text).split()
        if is_name(token):
            return self._variable(token) or self._named(token)
        return token if token.isdecimal() else UNKNOWN

    def _variable(self, name: str) -> Value | None:
        """Takes the code to run from top to bottom, and works out an assignment only when it is needed."""
        changes = self._changes.get(name, [])
        if not (earlier := bisect_left(changes, self.position)):
            return self._built_in.get(name)
        change = changes[earlier - 1]
        if change not in self._assigned and self._source.tokens[change] == "=" and self._chain < _MAX_CHAIN:
            use, self.position = self.position, change
            self._chain += 1
            self._assigned[change] = self.of(expression(self._source.rest_of_statement(change + 1), (",",)))
            self._chain -= 1
            self.position = use
        return self._assigned.get(change)

    @cached_property
    def _changes(self) -> dict[str, list[int]]:
        """For each variable, where a sign changes it or a function takes it as a parameter."""
        tokens = self._source.tokens
        changes: dict[str, list[int]] = {}
        for index, token in enumerate(tokens):
            if token in CHANGING_SIGNS and tokens[index - 2] not in MEMBER_SIGNS[self._language]:
                changes.setdefault(tokens[index - 1], []).append(index)
            elif token in ("function", "def") and "(" in (head := tokens[index : index + 3]):
                for parameter in self._source.bracketed(index + head.index("(")):
                    changes.setdefault(parameter, []).append(index)
        return changes

    def _group(self, bracket: str, inside: Tokens) -> Value:
        if bracket == "{":
            return UNKNOWN
        items = self._listed(inside)
        return items[0] if bracket == "(" and len(items) == 1 else [as_text(item) for item in items]

    def _named(self, name: str) -> Value:
        if name == "process.argv" and self._recorder.file == UNKNOWN:  # there is no script to name
            return [UNKNOWN, *self._recorder.arguments]
        if name in _PLACES_BEFORE_ARGUMENTS:
            return [UNKNOWN] * _PLACES_BEFORE_ARGUMENTS[name] + list(self._recorder.arguments)
        if name.endswith("fetch") and self._language != "javascript":  # it takes an item or a row
            return UNKNOWN
        return self._recorder.expand_user(_look_up(_CONSTANTS, name) or UNKNOWN)

    def _member(self, owner: str, value: Value, member: str) -> tuple[str, Value]:
        name = f"{owner}.{member}"
        if _is_environment(owner) and not _is_environment(name):
            return "", self._recorder.environment(member, self._unset)
        return name, value if member in _UNCHANGED else self._named(name)

    def _bracket(self, name: str, value: Value, bracket: str, inside: Tokens) -> Value:
        if _is_environment(name) and inside:
            _, key = self._source.string(inside[0])
            return self._recorder.environment(key, self._unset if len(inside) == 1 else UNKNOWN)
        arguments = [as_text(item) for item in self._listed(inside)]
        if bracket == "(":
            return self._result(name, arguments) if arguments and value == UNKNOWN else value
        items = value if isinstance(value, list) else []
        return {str(position): item for position, item in enumerate(items)}.get("".join(arguments), UNKNOWN)

    def _result(self, name: str, arguments: list[str]) -> str:
        first = arguments[0]
        if name == "require":
            return first.removeprefix("node:")
        if name == "join":  # JavaScript's is that of `path`
            is_path = self._language == "javascript"
            return "/".join(arguments) if is_path else first.join(arguments[1:]) or UNKNOWN
        match _look_up(_FUNCTIONS, name), arguments:
            case "join", _:
                return "/".join(arguments)
            case "resolve", _:
                return join_paths(arguments)
            case "expand", [path]:
                return self._recorder.expand_user(path)
            case "glob", [pattern]:
                return marks.from_pattern(self._recorder.expand_user(pattern))
            case "dirname", _:
                return parent_of(first)
            case "read", _:
                return self._content_of(first)
            case "convert", _ if first in CONTENTS:
                return first
        return first if name in _UNCHANGED else UNKNOWN

    def _content_of(self, source: str) -> str:
        if source in _STDIN_NAMES:
            return STDIN
        return DOWNLOADED if source.startswith(("http://", "https://")) else self._recorder.content_of(source)


def _look_up(table: dict[str, str], name: str) -> str | None:
    parts = name.split(".")
    return table.get(".".join(parts[-2:])) or table.get(parts[-1])


def _is_environment(name: str) -> bool:
    return _look_up(_FUNCTIONS, name) == "environment"
