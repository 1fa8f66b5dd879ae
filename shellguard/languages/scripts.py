"""Finds the calls in JavaScript, Perl, Ruby and PHP that lose or print files, or run commands or code."""

import re
from enum import Enum, auto
from functools import cache

from shellguard.languages import databases
from shellguard.languages.hints import DATABASE_WIPES, PROTECTED_FILES, Hints
from shellguard.languages.perl_open import open_handle
from shellguard.languages.recorder import Recorder
from shellguard.languages.script_source import Source
from shellguard.languages.script_values import TooIntricate, Values
from shellguard.languages.script_variables import CHANGE
from shellguard.languages.steps import TOO_INTRICATE, Statement, Step
from shellguard.languages.tokens import Tokens, expression, is_sign, split
from shellguard.languages.values import as_text, as_words
from shellguard.marks import DOWNLOADED, UNKNOWN


class _Does(Enum):
    DELETE = auto()  # a tree, given the option `recursive`
    DELETE_TREE = auto()
    SHELL = auto()
    START = auto()  # without a shell
    SYSTEM = auto()  # through a shell if it is given one string
    EVALUATE = auto()
    CHANGE_FOLDER = auto()
    WRITE = auto()  # unless its options say to append
    OPEN = auto()  # its second argument is the mode
    OPEN_HANDLE = auto()  # as Perl does, whether a file or a pipe
    COPY = auto()
    MOVE = auto()
    PRINT = auto()
    PRINT_FILE = auto()
    QUERY = auto()  # a method of a database library


_CALL_NAMES = {
    "javascript": {
        _Does.DELETE: "rm rmSync rmdir rmdirSync unlink unlinkSync remove",
        _Does.DELETE_TREE: "rimraf rimrafSync removeSync emptyDir emptyDirSync",
        _Does.SHELL: "exec execSync execaCommand execaCommandSync",
        _Does.START: "spawn spawnSync execFile execFileSync execa execaSync",
        _Does.EVALUATE: "eval Function runInThisContext runInNewContext",
        _Does.WRITE: "writeFile writeFileSync createWriteStream",
        _Does.OPEN: "open openSync",
        _Does.COPY: "copyFile copyFileSync",
        _Does.MOVE: "renameSync",
        _Does.PRINT: "console.log console.info console.dir stdout.write",
    },
    "perl": {
        _Does.DELETE: "unlink",
        _Does.DELETE_TREE: "rmtree remove_tree",
        _Does.SYSTEM: "system exec",
        _Does.EVALUATE: "eval",
        _Does.OPEN_HANDLE: "open",
        _Does.PRINT: "print say",
    },
    "ruby": {
        _Does.DELETE: "rm rm_f unlink File.delete",
        _Does.DELETE_TREE: "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure",
        _Does.SYSTEM: "system exec spawn popen popen3 capture2 capture2e capture3 sh",
        _Does.EVALUATE: "eval instance_eval",
        _Does.WRITE: "File.write IO.write File.binwrite IO.binwrite",
        _Does.OPEN: "open File.new",
        _Does.COPY: "FileUtils.cp",
        _Does.MOVE: "FileUtils.mv File.rename",
        _Does.PRINT: "puts print p pp",
    },
    "php": {
        _Does.DELETE: "unlink",
        _Does.DELETE_TREE: "deleteDirectory",
        _Does.SHELL: "system exec shell_exec passthru popen proc_open",
        _Does.EVALUATE: "eval",
        _Does.WRITE: "file_put_contents",
        _Does.OPEN: "fopen SplFileObject",
        _Does.PRINT: "echo print print_r var_dump",
        _Does.PRINT_FILE: "readfile",
    },
}
# Regular expressions, databases and collections have methods of these names too.
_AMBIGUOUS = {"exec", "remove"}
_MODULES = {"child_process", "childProcess", "cp", "shell", "shelljs", "Kernel", "Deno"}
_PRINTING_RUNNERS = {"system", "passthru", "sh"}  # the others hand the output to the program
# As in `fetch(url).then(response => response.text()).then(eval)`.
_HANDS_OVER_DOWNLOAD = re.compile(r"\bfetch\b.*\bthen\W*(?:\w+\W*)?\Z", re.DOTALL)
_LONGEST_CHAIN = 400  # characters from `fetch` to `eval`
_LONGEST_FILE = 200_000  # longer ones are bundles

_SHOWING = {_Does.PRINT, _Does.PRINT_FILE}
_WRITING = {_Does.WRITE, _Does.OPEN}
_PIPES = Hints(r"open\b[^;]{0,200}?\|")
_EDITS = Hints("readFile", "file_get_contents", r"File\.read")
_ENVIRONMENT_LEAKS = Hints(r"\(\s*(?:JSON\.stringify\()?(?:process\.env|getenv|\$_ENV)", r" \$?ENV[\[{.]")


@cache
def _calls(language: str) -> dict[str, _Does]:
    table = {name: does for does, names in _CALL_NAMES[language].items() for name in names.split()}
    return table | {"chdir": _Does.CHANGE_FOLDER} | dict.fromkeys(databases.METHODS, _Does.QUERY)


@cache
def _call_hints(language: str, ignored: frozenset[_Does]) -> Hints:
    """They match each call's own name, and the start of a command in quotes."""
    names = {name.rpartition(".")[2] for name, does in _calls(language).items() if does not in ignored}
    backquotes = () if language == "javascript" else ("`", "qx", "%x")
    sigils = "$" if language == "php" else "$@"  # in PHP, `@` only silences a call
    return Hints(*(rf"{name}(?![\w$])(?<![\w{sigils}]{name})" for name in map(re.escape, names)), *backquotes)


def _ignored_calls(text: str) -> frozenset[_Does]:
    """The common calls count only beside a sign of harm."""
    names_protected_file = PROTECTED_FILES.occur_in(text)
    is_scratch = "sqlite" in text or databases.SCRATCH_CODE.occur_in(text)
    counts = {
        _Does.QUERY: DATABASE_WIPES.occur_in(text) and not is_scratch,
        **dict.fromkeys(_WRITING, names_protected_file and not _EDITS.occur_in(text)),
        _Does.OPEN_HANDLE: names_protected_file or _PIPES.occur_in(text),
        **dict.fromkeys(_SHOWING, names_protected_file or _ENVIRONMENT_LEAKS.occur_in(text)),
    }
    return frozenset(does for does, is_counted in counts.items() if not is_counted)


def read_script(text: str, recorder: Recorder, arguments: tuple[str, ...]) -> list[Step]:
    language = recorder.language
    if len(text) > _LONGEST_FILE and recorder.file != UNKNOWN:
        return [Statement(f"{language}:unread")]
    ignored = _ignored_calls(text)
    hints = _call_hints(language, ignored)
    if not hints.occur_in(text):
        return []
    calls = {name: does for name, does in _calls(language).items() if does not in ignored}
    try:
        _Reader(recorder, arguments, Source(language, text), calls).read(hints)
    except (TooIntricate, RecursionError):
        recorder.steps.append(TOO_INTRICATE)
    return recorder.steps


class _Reader:
    def __init__(
        self, recorder: Recorder, arguments: tuple[str, ...], source: Source, calls: dict[str, _Does]
    ) -> None:
        self._recorder = recorder
        self._values = Values(recorder, source, arguments)
        self._calls = calls
        self._source = source

    def read(self, hints: Hints) -> None:
        source = self._source
        for hint in hints.find_all(source.code):
            name, start, end = hint[0], *hint.span()
            self._values.position = start
            if name == "`":
                command = self._values.interpolate(next(source.tokens_from(start)).text)
                self._recorder.run_shell(command, source.line_at(start))
            elif name == "eval" and _HANDS_OVER_DOWNLOAD.search(
                source.code, max(start - _LONGEST_CHAIN, 0), start
            ):
                self._recorder.evaluate(DOWNLOADED, source.line_at(start))
            elif not CHANGE.match(source.code, end) and (does := self._what_it_does(name, start)):
                self._call(does, name, source.arguments_at(end), source.line_at(start))

    def _what_it_does(self, name: str, position: int) -> _Does | None:
        does, owner = self._calls.get(name), self._source.owner_of(position)
        if owner is None:
            return None if does is _Does.QUERY else does
        is_foreign = does is _Does.PRINT or (name in _AMBIGUOUS and owner not in _MODULES)
        return self._calls.get(f"{owner}.{name}") or (None if is_foreign else does)

    def _option(self, tokens: Tokens, name: str) -> Tokens:
        """The value of `name: value` among the arguments; the name itself where it stands alone."""
        for index, token in enumerate(tokens):
            if token.text == name and index and is_sign(tokens[index - 1], "{", ","):
                rest = expression(tokens[index:], (",",))
                return rest[2:] or rest
        return []

    def _is_on(self, tokens: Tokens, option: str) -> bool:
        return any(token.text != "false" for token in self._option(tokens, option))

    def _mode(self, tokens: Tokens) -> str:
        """The mode in which a file is opened, where an option gives it. A number would be its permissions."""
        if any(token.text == "FILE_APPEND" for token in tokens):
            return "a"
        given = (token for option in ("flag", "flags", "mode") for token in self._option(tokens, option))
        return next((token.text for token in given if token.kind in ("raw", "template")), "")

    def _call(self, does: _Does, name: str, tokens: Tokens, line: int) -> None:
        recorder = self._recorder
        values = [self._values.of(part) for part in split(tokens, ",") if part and not _is_option(part)]
        first, words = as_text(values[0]) if values else "", as_words(*values)
        place = self._option(tokens, "cwd") or self._option(tokens, "chdir")
        folder = as_text(self._values.of(place)) if place else ""
        match does:
            case _Does.QUERY:
                has_filter = not all(is_sign(token, "{", "}") for token in tokens)
                recorder.steps += databases.read_method(name, first, line, has_filter=has_filter)
            case _ if not values:
                pass
            case _Does.DELETE | _Does.DELETE_TREE:
                recursive = does is _Does.DELETE_TREE or self._is_on(tokens, "recursive")
                recorder.delete(
                    words if recorder.language == "perl" else values[0], line, recursive=recursive
                )
            case _Does.SHELL:
                recorder.run_shell(first, line, folder, prints=name in _PRINTING_RUNNERS)
            case _Does.START | _Does.SYSTEM:
                prints = name in _PRINTING_RUNNERS
                if self._is_on(tokens, "shell") or (does is _Does.SYSTEM and len(words) == 1):
                    recorder.run_shell(" ".join(words), line, folder, prints=prints)
                else:
                    recorder.start(words, line, folder, prints=prints)
            case _Does.EVALUATE:
                recorder.evaluate(as_text(values[-1]), line)
            case _Does.CHANGE_FOLDER:
                recorder.change_folder(first or UNKNOWN)
            case _Does.WRITE | _Does.OPEN:
                mode = self._mode(tokens) or ("w" if does is _Does.WRITE else "".join(words[1:2]))
                recorder.open(first, mode, line)
            case _Does.OPEN_HANDLE:
                open_handle(recorder, words[1:], line)
            case _Does.COPY | _Does.MOVE if len(words) > 1:
                recorder.transfer("cp" if does is _Does.COPY else "mv", first, words[1], line)
            case _Does.PRINT:
                recorder.print(" ".join(words), line)
            case _Does.PRINT_FILE:
                recorder.print(recorder.content_of(first), line)


def _is_option(argument: Tokens) -> bool:
    return is_sign(argument[0], "{") or (len(argument) > 1 and is_sign(argument[1], ":", "=>"))
