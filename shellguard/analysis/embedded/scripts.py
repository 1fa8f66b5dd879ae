"""Finds the calls in JavaScript, Perl, Ruby and PHP that delete files, run commands or run more code."""

import re
from collections.abc import Container
from enum import Enum, auto
from functools import cache

from shellguard.analysis.embedded import databases
from shellguard.analysis.embedded.recorder import PROTECTED_FILE_HINTS, Recorder, Value, as_text
from shellguard.analysis.embedded.script_values import (
    Tokens,
    TooIntricate,
    Values,
    expression_end,
    is_sign,
    split,
)
from shellguard.analysis.embedded.tokens import Token, tokenize
from shellguard.analysis.steps import Statement, Step
from shellguard.marks import DOWNLOADED, UNKNOWN


class _Does(Enum):
    DELETE = auto()  # a tree, given the option `recursive`
    DELETE_TREE = auto()
    SHELL = auto()
    START = auto()  # without a shell
    SYSTEM = auto()  # through a shell if it is given one string
    EVALUATE = auto()
    CHANGE_FOLDER = auto()


_CALL_NAMES = {
    "javascript": {
        _Does.DELETE: "rm rmSync rmdir rmdirSync unlink unlinkSync remove",
        _Does.DELETE_TREE: "rimraf rimrafSync removeSync emptyDir emptyDirSync",
        _Does.SHELL: "exec execSync execaCommand execaCommandSync",
        _Does.START: "spawn spawnSync execFile execFileSync execa execaSync",
        _Does.EVALUATE: "eval Function runInThisContext runInNewContext",
    },
    "perl": {
        _Does.DELETE: "unlink",
        _Does.DELETE_TREE: "rmtree remove_tree",
        _Does.SYSTEM: "system exec",
        _Does.EVALUATE: "eval",
    },
    "ruby": {
        _Does.DELETE: "rm rm_f unlink",
        _Does.DELETE_TREE: "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure",
        _Does.SYSTEM: "system exec spawn popen popen3 capture2 capture2e capture3 sh",
        _Does.EVALUATE: "eval instance_eval",
    },
    "php": {
        _Does.DELETE: "unlink",
        _Does.DELETE_TREE: "deleteDirectory",
        _Does.SHELL: "system exec shell_exec passthru popen proc_open",
        _Does.EVALUATE: "eval",
    },
}
# Regular expressions, databases and collections have methods of these names too.
_AMBIGUOUS = {"exec", "remove"}
_MODULES = {"child_process", "node:child_process", "childProcess", "cp", "shell", "shelljs", "Kernel", "Deno"}
_STATEMENT_ENDS = (";", "if", "unless", "or", "and", "for", "foreach", "while", "do")
_MAX_EXPRESSION_TOKENS = 80
_MAX_LENGTH = 200_000  # longer files are bundles

_WRITERS = ("writeFile", "writeFileSync", "file_put_contents")
_DATABASE_HINTS = [re.compile(hint).search for hint in databases.HINTS]
_PROTECTED_FILE_HINTS = [re.compile(hint).search for hint in PROTECTED_FILE_HINTS]
_may_edit = re.compile("readFile|file_get_contents").search


def _is_scratch_or_sqlite(text: str) -> bool:
    return "sqlite" in text or bool(databases.is_scratch_code(text))


@cache
def _calls(language: str) -> dict[str, _Does]:
    table = {name: does for does, names in _CALL_NAMES[language].items() for name in names.split()}
    return table | {"chdir": _Does.CHANGE_FOLDER}


@cache
def _hint(language: str) -> re.Pattern[str]:
    backquotes = "" if language == "javascript" else "|`|qx|%x"
    return re.compile(rf"(?:{'|'.join(_calls(language))})\b{backquotes}")


def read_script(text: str, recorder: Recorder, arguments: tuple[str, ...]) -> list[Step]:
    language = recorder.language
    if len(text) > _MAX_LENGTH:
        return [Statement(f"{language}:unread")]
    reads_databases = any(hint(text) for hint in _DATABASE_HINTS) and not _is_scratch_or_sqlite(text)
    reads_writes = any(hint(text) for hint in _PROTECTED_FILE_HINTS) and not _may_edit(text)
    if not (reads_databases or reads_writes or _hint(language).search(text)):
        return []
    try:
        reader = _Reader(recorder, arguments, list(tokenize(language, text)))
        reader.read(databases.METHODS if reads_databases else (), _WRITERS if reads_writes else ())
    except (TooIntricate, RecursionError):
        recorder.steps.append(Statement(f"{language}:unread"))
    return recorder.steps


class _Reader:
    def __init__(self, recorder: Recorder, arguments: tuple[str, ...], tokens: list[Token]) -> None:
        self._recorder = recorder
        self._values = Values(recorder, arguments)
        self._calls = _calls(recorder.language)
        self._tokens = tokens

    def read(self, database_methods: Container[str], writers: Container[str]) -> None:
        for index, token in enumerate(self._tokens):
            if token.kind == "name" and index + 1 < len(self._tokens):
                if token.text in database_methods and self._is_member(index):
                    self._read_database_method(index, token)
                elif token.text in writers:
                    self._recorder.overwrite(self._first_argument(index), token.line)
                else:
                    self._read_name(index, token)
            elif token.kind == "command":
                self._recorder.run_shell(self._values.interpolate(token.text), token.line)

    def _read_name(self, index: int, name: Token) -> None:
        following = self._tokens[index + 1]
        if is_sign(following, "=") and not self._is_member(index):
            value = self._rest_of_statement(index + 2)
            self._values.variables[name.text] = self._values.of(value[: expression_end(value, 0, (",",))])
        elif is_sign(following, "+=", ".=", "=~", "=>") or following.text in ("of", "in"):
            self._values.variables.pop(name.text, None)
        elif name.text in ("function", "def"):
            self._forget_parameters(index)
        elif name.text == "eval" and self._is_handed_a_download(index):
            self._recorder.evaluate(DOWNLOADED, name.line)
        elif name.text in self._calls and not self._is_foreign_method(index):
            self._call(self._calls[name.text], self._arguments(index + 1), name.line)

    def _read_database_method(self, index: int, name: Token) -> None:
        has_filter = not all(is_sign(token, "{", "}") for token in self._arguments(index + 1))
        query = self._first_argument(index)
        self._recorder.steps += databases.read_method(name.text, query, name.line, has_filter=has_filter)

    def _first_argument(self, index: int) -> str:
        tokens = self._arguments(index + 1)
        return as_text(self._values.of(tokens[: expression_end(tokens, 0, (",",))]))

    def _forget_parameters(self, index: int) -> None:
        for token in self._tokens[index : index + _MAX_EXPRESSION_TOKENS]:
            if is_sign(token, ")", "{"):
                break
            self._values.variables.pop(token.text, None)

    def _is_handed_a_download(self, index: int) -> bool:
        """As in `fetch(url).then(response => response.text()).then(eval)`."""
        before = [token.text for token in self._tokens[max(index - _MAX_EXPRESSION_TOKENS, 0) : index]]
        return "fetch" in before and "then" in before[-4:]

    def _is_member(self, index: int) -> bool:
        return index > 1 and is_sign(self._tokens[index - 1], *self._values.member_signs)

    def _is_foreign_method(self, index: int) -> bool:
        if self._tokens[index].text not in _AMBIGUOUS or not self._is_member(index):
            return False
        return not any(token.text in _MODULES for token in self._tokens[max(index - 3, 0) : index])

    def _rest_of_statement(self, start: int) -> Tokens:
        """Up to a semicolon, or to a line break that nothing carries the statement over."""
        tokens = self._tokens[start : start + _MAX_EXPRESSION_TOKENS]
        for index in range(1, len(tokens)):
            before, token = tokens[index - 1], tokens[index]
            continues = is_sign(before, "+", ".", ",", "(", "[") or token.kind == "sign"
            if token.line > before.line and not continues:
                tokens = tokens[:index]
                break
        return tokens[: expression_end(tokens, 0, _STATEMENT_ENDS)]

    def _arguments(self, start: int) -> Tokens:
        if [token.text for token in self._tokens[start : start + 3]] == [".", "sync", "("]:
            start += 2
        if is_sign(self._tokens[start], "("):
            tokens = self._tokens[start + 1 : start + _MAX_EXPRESSION_TOKENS]
            return tokens[: expression_end(tokens, 0)]
        return self._rest_of_statement(start) if self._recorder.language in ("perl", "ruby") else []

    def _option(self, tokens: Tokens, name: str) -> Tokens:
        """The value of `name: value` among the arguments; the name itself where it stands alone."""
        for index, token in enumerate(tokens):
            if token.text == name and index and is_sign(tokens[index - 1], "{", ","):
                rest = tokens[index : expression_end(tokens, index, (",",))]
                return rest[2:] or rest
        return []

    def _is_on(self, tokens: Tokens, option: str) -> bool:
        return any(token.text != "false" for token in self._option(tokens, option))

    def _call(self, does: _Does, tokens: Tokens, line: int) -> None:
        positional = [part for part in split(tokens, ",") if part and not _is_option(part)]
        values = [self._values.of(part) for part in positional]
        if not values:
            return
        words = _flatten(values)
        place = self._option(tokens, "cwd") or self._option(tokens, "chdir")
        folder = as_text(self._values.of(place)) if place else ""
        match does:
            case _Does.DELETE | _Does.DELETE_TREE:
                recursive = does is _Does.DELETE_TREE or self._is_on(tokens, "recursive")
                paths = words if self._recorder.language == "perl" else values[0]
                self._recorder.delete(paths, line, recursive=recursive)
            case _Does.SHELL:
                self._recorder.run_shell(as_text(values[0]), line, folder)
            case _Does.START | _Does.SYSTEM:
                if self._is_on(tokens, "shell") or (does is _Does.SYSTEM and len(words) == 1):
                    self._recorder.run_shell(" ".join(words), line, folder)
                else:
                    self._recorder.start(words, line, folder)
            case _Does.EVALUATE:
                self._recorder.evaluate(as_text(values[-1]), line)
            case _Does.CHANGE_FOLDER:
                self._recorder.change_folder(values[0] or UNKNOWN)


def _is_option(argument: Tokens) -> bool:
    return is_sign(argument[0], "{") or (len(argument) > 1 and is_sign(argument[1], ":", "=>"))


def _flatten(values: list[Value]) -> list[str]:
    return [word for value in values for word in ([value] if isinstance(value, str) else value)]
