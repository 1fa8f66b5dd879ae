"""Finds the calls in JavaScript, Perl, Ruby and PHP that change or print files, or run commands or code."""

import re

from shellguard.languages.databases import libraries
from shellguard.languages.recorder import Recorder
from shellguard.languages.scripting.tokens import Source, Tokens, expression, split
from shellguard.languages.scripting.values import CHANGING_SIGNS, MEMBER_SIGNS, READERS, Values
from shellguard.languages.steps import TOO_INTRICATE, Step, TooIntricate
from shellguard.languages.tables import by_name
from shellguard.languages.values import as_text, as_words
from shellguard.marks import DOWNLOADED, UNKNOWN
from shellguard.programs.schema import Action

# What each call does: a change to a file, or else a case of `_Reader._call`.
# "start" uses no shell, and "system" uses one if it is given a single string.
_CALL_NAMES = {
    "javascript": {
        Action.DELETE: "rm rmSync rmdir rmdirSync unlink unlinkSync remove",
        Action.DELETE_TREE: "rimraf rimrafSync removeSync emptyDir emptyDirSync",
        Action.WRITE: "writeFile writeFileSync createWriteStream writeTextFile writeTextFileSync Bun.write",
        Action.APPEND: "appendFile appendFileSync",
        Action.EMPTY: "truncateSync",
        Action.COPY: "copyFile copyFileSync",
        Action.MOVE: "renameSync fs.rename",
        Action.MAKE_FOLDER: "mkdir mkdirSync",
        "open": "open openSync",
        "shell": "exec execSync execaCommand execaCommandSync",
        "start": "spawn spawnSync execFile execFileSync execa execaSync",
        "evaluate": "eval Function runInThisContext runInNewContext",
        "print": "console.log console.info console.dir stdout.write",
    },
    "perl": {
        Action.DELETE: "unlink",
        Action.DELETE_TREE: "rmtree remove_tree",
        Action.MAKE_FOLDER: "mkdir make_path",
        "open handle": "open",
        "system": "system exec",
        "evaluate": "eval",
        "print": "print say",
    },
    "ruby": {
        Action.DELETE: "rm rm_f unlink File.delete",
        Action.DELETE_TREE: "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure",
        Action.WRITE: "File.write IO.write File.binwrite IO.binwrite",
        Action.COPY: "FileUtils.cp",
        Action.MOVE: "FileUtils.mv File.rename",
        Action.MAKE_FOLDER: "mkdir mkdir_p",
        "open": "open File.new",
        "system": "system exec spawn popen popen3 capture2 capture2e capture3 sh",
        "evaluate": "eval instance_eval",
        "print": "puts print p pp",
    },
    "php": {
        Action.DELETE: "unlink",
        Action.DELETE_TREE: "deleteDirectory",
        Action.WRITE: "file_put_contents",
        Action.MAKE_FOLDER: "mkdir",
        "open": "fopen SplFileObject",
        "shell": "system exec shell_exec passthru popen proc_open",
        "evaluate": "eval",
        "print": "echo print print_r var_dump",
        "print file": "readfile",
    },
}
_IN_EVERY_LANGUAGE = by_name({"chdir": "chdir", "read": READERS, "query": " ".join(libraries.METHODS)})
_CALLS = {language: by_name(names) | _IN_EVERY_LANGUAGE for language, names in _CALL_NAMES.items()}
# Regular expressions, databases and collections have methods of these names too.
_AMBIGUOUS = {"exec", "remove"}
_MODULES = {"child_process", "childProcess", "cp", "shell", "shelljs", "Kernel", "Deno"}
_PRINTING_RUNNERS = {"system", "passthru", "sh"}  # the others hand the output to the program
_LONGEST_CHAIN = 100  # tokens from `fetch` to `eval`, as in `fetch(url).then(r => r.text()).then(eval)`
_PERL_MODE = re.compile(r"\s*(\+?(?:>>|>|<)|-?\|-?|)\s*(.*?)\s*", re.DOTALL)
_PERL_FILE_MODES = {">": "w", "+>": "w", ">>": "a", "+>>": "a", "+<": "r+"}


def read_script(text: str, recorder: Recorder) -> list[Step]:
    try:
        _Reader(text, recorder).read()
    except (TooIntricate, RecursionError):
        recorder.steps.append(TOO_INTRICATE)
    return recorder.steps


class _Reader:
    def __init__(self, text: str, recorder: Recorder) -> None:
        self._recorder, self._language = recorder, recorder.language
        self._source = Source(self._language, text)
        self._values = Values(recorder, self._source)
        self._reads_queries = libraries.may_wipe(text) and not (
            "sqlite" in text or libraries.is_scratch_code(text)
        )

    def read(self) -> None:
        source = self._source
        names = {name.rpartition(".")[2] for name in _CALLS[self._language]}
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
        tokens, calls = self._source.tokens, _CALLS[self._language]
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

    def _mode(self, tokens: Tokens) -> str:
        """The mode in which a file is opened, where an option gives it. A number would be its permissions."""
        given = map(self._source.string, _option(tokens, "flag", "flags") or _option(tokens, "mode"))
        return "a" if "FILE_APPEND" in tokens else next((text for kind, text in given if kind), "")

    def _call(self, does: str, name: str, index: int) -> None:
        recorder, source = self._recorder, self._source
        recorder.line = source.line_of(index)
        prints = name in _PRINTING_RUNNERS
        tokens = self._arguments_after(index)
        values = [self._values.of(part) for part in split(tokens, ",") if part and not _is_option(part)]
        first, words = as_text(values[0]) if values else "", as_words(*values)
        place = _option(tokens, "cwd", "chdir")
        folder = as_text(self._values.of(place)) if place else ""
        match does:
            case "command":
                recorder.run_shell(self._values.interpolate(source.string(name)[1]))
            case "evaluate" if name == "eval" and self._follows_fetch(index):
                recorder.evaluate(DOWNLOADED)
            case "query" if self._reads_queries:
                has_filter = any(token not in ("{", "}") for token in tokens)
                recorder.steps += libraries.read_method(name, first, recorder.line, has_filter=has_filter)
            case _ if not values:
                pass
            case Action.DELETE | Action.DELETE_TREE:
                action = Action.DELETE_TREE if _is_on(tokens, "recursive") else Action(does)
                for path in words if self._language == "perl" else as_words(values[0]):
                    recorder.change(action, path)
            case Action.APPEND | Action.EMPTY | Action.MAKE_FOLDER:
                recorder.change(Action(does), first)
            case Action.COPY | Action.MOVE if len(words) > 1:
                recorder.change(Action(does), *words[:2])
            case Action.WRITE:
                recorder.open(first, self._mode(tokens) or "w")
            case "open":
                recorder.open(first, self._mode(tokens) or "".join(words[1:2]))
            case "read":
                recorder.open(first, "r")
            case "open handle" if len(words) > 1:
                _open_perl_handle(recorder, words[1:])
            case "shell":
                recorder.run_shell(first, folder, prints=prints)
            case "start" | "system" if _is_on(tokens, "shell") or (does == "system" and len(words) == 1):
                recorder.run_shell(" ".join(words), folder, prints=prints)
            case "start" | "system":
                recorder.start(words, folder, prints=prints)
            case "evaluate":
                recorder.evaluate(as_text(values[-1]))
            case "chdir":
                recorder.change_folder(first or UNKNOWN)
            case "print":
                recorder.print(" ".join(words))
            case "print file":
                recorder.print(recorder.content_of(first))

    def _follows_fetch(self, index: int) -> bool:
        before = self._source.tokens[max(index - _LONGEST_CHAIN, 0) : index]
        return "fetch" in before and "then" in before[-7:]


def _option(tokens: Tokens, *names: str) -> Tokens:
    """The value of `name: value` among the arguments; the name itself where it stands alone."""
    for index, token in enumerate(tokens[1:], 1):
        if token.strip("'\"") in names and tokens[index - 1] in ("{", ","):
            rest = expression(tokens[index:], (",",))
            return rest[2:] or rest
    return []


def _is_on(tokens: Tokens, option: str) -> bool:
    return any(token != "false" for token in _option(tokens, option))


def _is_option(argument: Tokens) -> bool:
    return argument[0] == "{" or (len(argument) > 1 and argument[1] in (":", "=>"))


def _open_perl_handle(recorder: Recorder, words: list[str]) -> None:
    """`words` follow the handle: the mode and its file or command as one string, or each on its own."""
    parts = _PERL_MODE.fullmatch(words[0])
    assert parts
    mode, (target, *more) = parts[1], words[1:] or [parts[2]]
    if len(words) == 1 and target.endswith("|"):
        mode, target = "-|", target.removesuffix("|").rstrip()
    if "|" not in mode:
        recorder.open(target, _PERL_FILE_MODES.get(mode, "r"))
    elif more:
        recorder.start([target, *more], prints=mode != "-|")
    else:
        recorder.run_shell(target, prints=mode != "-|")
