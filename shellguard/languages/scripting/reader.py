"""Finds the calls in JavaScript, Perl, Ruby and PHP that change or print files, or run commands or code."""

import re
from functools import cache

from shellguard.languages import recorder as files
from shellguard.languages.databases import libraries
from shellguard.languages.recorder import Recorder
from shellguard.languages.scripting.tokens import Source, Tokens, expression, split
from shellguard.languages.scripting.values import CHANGING_SIGNS, MEMBER_SIGNS, READERS, Values
from shellguard.languages.steps import TOO_INTRICATE, Step, TooIntricate
from shellguard.languages.values import as_text, as_words
from shellguard.marks import DOWNLOADED, UNKNOWN

# What each call does: a change to a file, or else a case of `_Reader._call`.
# "start" uses no shell, and "system" uses one if it is given a single string.
_CALL_NAMES = {
    "javascript": {
        files.DELETE: "rm rmSync rmdir rmdirSync unlink unlinkSync remove",
        files.DELETE_TREE: "rimraf rimrafSync removeSync emptyDir emptyDirSync",
        files.WRITE: "writeFile writeFileSync createWriteStream writeTextFile writeTextFileSync Bun.write",
        files.APPEND: "appendFile appendFileSync",
        files.EMPTY: "truncateSync",
        files.COPY: "copyFile copyFileSync",
        files.MOVE: "renameSync fs.rename",
        files.MAKE_FOLDER: "mkdir mkdirSync",
        "open": "open openSync",
        "shell": "exec execSync execaCommand execaCommandSync",
        "start": "spawn spawnSync execFile execFileSync execa execaSync",
        "evaluate": "eval Function runInThisContext runInNewContext",
        "print": "console.log console.info console.dir stdout.write",
    },
    "perl": {
        files.DELETE: "unlink",
        files.DELETE_TREE: "rmtree remove_tree",
        files.MAKE_FOLDER: "mkdir make_path",
        "open handle": "open",
        "system": "system exec",
        "evaluate": "eval",
        "print": "print say",
    },
    "ruby": {
        files.DELETE: "rm rm_f unlink File.delete",
        files.DELETE_TREE: "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure",
        files.WRITE: "File.write IO.write File.binwrite IO.binwrite",
        files.COPY: "FileUtils.cp",
        files.MOVE: "FileUtils.mv File.rename",
        files.MAKE_FOLDER: "mkdir mkdir_p",
        "open": "open File.new",
        "system": "system exec spawn popen popen3 capture2 capture2e capture3 sh",
        "evaluate": "eval instance_eval",
        "print": "puts print p pp",
    },
    "php": {
        files.DELETE: "unlink",
        files.DELETE_TREE: "deleteDirectory",
        files.WRITE: "file_put_contents",
        files.MAKE_FOLDER: "mkdir",
        "open": "fopen SplFileObject",
        "shell": "system exec shell_exec passthru popen proc_open",
        "evaluate": "eval",
        "print": "echo print print_r var_dump",
        "print file": "readfile",
    },
}
# Regular expressions, databases and collections have methods of these names too.
_AMBIGUOUS = {"exec", "remove"}
_MODULES = {"child_process", "childProcess", "cp", "shell", "shelljs", "Kernel", "Deno"}
_PRINTING_RUNNERS = {"system", "passthru", "sh"}  # the others hand the output to the program
_LONGEST_CHAIN = 100  # tokens from `fetch` to `eval`, as in `fetch(url).then(r => r.text()).then(eval)`
_PERL_MODE = re.compile(r"\s*(\+?(?:>>|>|<)|-?\|-?|)\s*(.*?)\s*", re.DOTALL)
_PERL_FILE_MODES = {">": "w", "+>": "w", ">>": "a", "+>>": "a", "+<": "r+"}


@cache
def _calls(language: str) -> dict[str, str]:
    table = {name: does for does, names in _CALL_NAMES[language].items() for name in names.split()}
    return (
        table
        | {"chdir": "chdir"}
        | dict.fromkeys(READERS, "read")
        | dict.fromkeys(libraries.METHODS, "query")
    )


@cache
def _last_names(language: str) -> set[str]:
    return {name.rpartition(".")[2] for name in _calls(language)}


def read_script(text: str, recorder: Recorder, arguments: tuple[str, ...]) -> list[Step]:
    try:
        _Reader(text, recorder, arguments).read()
    except (TooIntricate, RecursionError):
        recorder.steps.append(TOO_INTRICATE)
    return recorder.steps


class _Reader:
    def __init__(self, text: str, recorder: Recorder, arguments: tuple[str, ...]) -> None:
        self._recorder, self._language = recorder, recorder.language
        self._source = Source(self._language, text)
        self._values = Values(recorder, self._source, arguments)
        self._reads_queries = libraries.may_wipe(text) and not (
            "sqlite" in text or libraries.is_scratch_code(text)
        )

    def read(self) -> None:
        source, names = self._source, _last_names(self._language)
        commands = () if self._language == "javascript" else ("`", "qx", "%x")
        found = []
        for index, token in enumerate(source.tokens):
            name = token.removeprefix("@") if self._language == "php" else token  # `@` only silences a call
            if name in names and source.tokens[index + 1] not in CHANGING_SIGNS:
                found.append((index, name, self._what_it_does(name, index)))
            elif commands and token.startswith(commands) and source.string(token)[0] == "command":
                found.append((index, name, "command"))
        # Reads come first, since `write(path, read(path))` names the write before the read.
        for index, name, does in sorted(found, key=lambda call: call[2] != "read"):
            if does:
                self._values.position = index
                self._call(does, name, index)

    def _what_it_does(self, name: str, index: int) -> str | None:
        tokens, calls = self._source.tokens, _calls(self._language)
        does = calls.get(name)
        if tokens[index - 1] not in MEMBER_SIGNS[self._language]:
            return None if does == "query" else does
        # The owner is `fs` in both `fs.rm` and `require("node:fs").rm`.
        _, owner = self._source.string(tokens[index - 3 if tokens[index - 2] == ")" else index - 2])
        owner = owner.removeprefix("node:")
        is_foreign = does == "print" or (name in _AMBIGUOUS and owner not in _MODULES)
        return calls.get(f"{owner}.{name}") or (None if is_foreign else does)

    def _arguments_after(self, index: int) -> Tokens:
        source = self._source
        index += 3 if source.tokens[index + 1 : index + 3] == [".", "sync"] else 1
        if source.tokens[index] == "(":
            return source.bracketed(index)
        return [] if self._language == "javascript" else source.rest_of_statement(index)

    def _option(self, tokens: Tokens, *names: str) -> Tokens:
        """The value of `name: value` among the arguments; the name itself where it stands alone."""
        for index, token in enumerate(tokens[1:], 1):
            if token.strip("'\"") in names and tokens[index - 1] in ("{", ","):
                rest = expression(tokens[index:], (",",))
                return rest[2:] or rest
        return []

    def _is_on(self, tokens: Tokens, option: str) -> bool:
        return any(token != "false" for token in self._option(tokens, option))

    def _mode(self, tokens: Tokens) -> str:
        """The mode in which a file is opened, where an option gives it. A number would be its permissions."""
        given = map(
            self._source.string, self._option(tokens, "flag", "flags") or self._option(tokens, "mode")
        )
        return "a" if "FILE_APPEND" in tokens else next((text for kind, text in given if kind), "")

    def _call(self, does: str, name: str, index: int) -> None:
        recorder, source = self._recorder, self._source
        line, prints = source.line_of(index), name in _PRINTING_RUNNERS
        tokens = self._arguments_after(index)
        values = [self._values.of(part) for part in split(tokens, ",") if part and not _is_option(part)]
        first, words = as_text(values[0]) if values else "", as_words(*values)
        place = self._option(tokens, "cwd", "chdir")
        folder = as_text(self._values.of(place)) if place else ""
        match does:
            case "command":
                recorder.run_shell(self._values.interpolate(source.string(name)[1]), line)
            case "evaluate" if name == "eval" and self._follows_fetch(index):
                recorder.evaluate(DOWNLOADED, line)
            case "query" if self._reads_queries:
                has_filter = any(token not in ("{", "}") for token in tokens)
                recorder.steps += libraries.read_method(name, first, line, has_filter=has_filter)
            case _ if not values:
                pass
            case files.DELETE | files.DELETE_TREE:
                for path in words if self._language == "perl" else as_words(values[0]):
                    recorder.change(
                        files.DELETE_TREE if self._is_on(tokens, "recursive") else does, [path], line
                    )
            case files.APPEND | files.EMPTY | files.MAKE_FOLDER:
                recorder.change(does, [first], line)
            case files.COPY | files.MOVE if len(words) > 1:
                recorder.change(does, words[:2], line)
            case files.WRITE:
                recorder.open(first, self._mode(tokens) or "w", line)
            case "open":
                recorder.open(first, self._mode(tokens) or "".join(words[1:2]), line)
            case "read":
                recorder.open(first, "r", line)
            case "open handle" if len(words) > 1:
                _open_perl_handle(recorder, words[1:], line)
            case "shell":
                recorder.run_shell(first, line, folder, prints=prints)
            case "start" | "system" if self._is_on(tokens, "shell") or (does == "system" and len(words) == 1):
                recorder.run_shell(" ".join(words), line, folder, prints=prints)
            case "start" | "system":
                recorder.start(words, line, folder, prints=prints)
            case "evaluate":
                recorder.evaluate(as_text(values[-1]), line)
            case "chdir":
                recorder.change_folder(first or UNKNOWN)
            case "print":
                recorder.print(" ".join(words), line)
            case "print file":
                recorder.print(recorder.content_of(first), line)

    def _follows_fetch(self, index: int) -> bool:
        before = self._source.tokens[max(index - _LONGEST_CHAIN, 0) : index]
        return "fetch" in before and "then" in before[-7:]


def _is_option(argument: Tokens) -> bool:
    return argument[0] == "{" or (len(argument) > 1 and argument[1] in (":", "=>"))


def _open_perl_handle(recorder: Recorder, words: list[str], line: int) -> None:
    """`words` follow the handle: the mode and its file or command as one string, or each on its own."""
    parts = _PERL_MODE.fullmatch(words[0])
    assert parts
    mode, (target, *more) = parts[1], words[1:] or [parts[2]]
    if len(words) == 1 and target.endswith("|"):
        mode, target = "-|", target.removesuffix("|").rstrip()
    if "|" not in mode:
        recorder.open(target, _PERL_FILE_MODES.get(mode, "r"), line)
    elif more:
        recorder.start([target, *more], line, prints=mode != "-|")
    else:
        recorder.run_shell(target, line, prints=mode != "-|")
