"""Redirects: where a command's input comes from, where its output goes, and what that overwrites."""

import re
from collections.abc import Callable, Iterator
from posixpath import normpath

from msgspec import Struct
from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import REDIRECT, Call
from shellguard.analysis.commands.effects import make_effect
from shellguard.analysis.context.scope import Scope, Stream
from shellguard.analysis.context.state import Result, merge, merge_results
from shellguard.analysis.context.values import is_sensitive, joined, unknown_from
from shellguard.analysis.file_tools import with_settings_read
from shellguard.analysis.files.tracker import SOCKETS, STDIN_FILES
from shellguard.analysis.words.expansion import Expander
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action
from shellguard.request import FileEffect
from shellguard.syntax.tree import Redirect

_ACTIONS = {">>": Action.APPEND, "&>>": Action.APPEND, "<>": Action.EDIT}
_DESCRIPTOR = re.compile(r"([0-9]{1,9})-?|-")
_DESCRIPTOR_FILE = re.compile(r"/dev/fd/([0-9])")
_STANDARD_FILES = {"/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}


class _Output(Struct):
    word: str
    action: Action
    stream: Stream
    call: Call


def with_redirects(
    redirects: tuple[Redirect, ...], expander: Expander, run: Callable[[Scope], Result]
) -> Result:
    if not redirects and not expander.readers:
        return run(expander.scope)
    before, opened = expander.state, _Redirects(expander)
    for redirect in redirects:
        opened.add(redirect)
    # For a program, the shell expands them in the child process, where what they assign stays.
    expander.state = merge(before, expander.state) or before
    scope = opened.scope
    first_call = len(scope.trace.calls)
    result = run(replace(scope, conditions=scope.conditions + 1) if opened.may_fail else scope)
    for output in opened.outputs:
        _finish(output, scope, first_call)
    pipe = expander.scope.out
    if scope.dialect == "zsh" and pipe.is_pipe and opened.moves_output:  # zsh writes to the pipe as well
        pipe.parts.append(unknown_from(scope.out.text))
    expander.feed_readers()
    return merge_results((result, Result(None, before))) if opened.may_fail else result


class _Redirects:
    """The redirects of one command, as the shell sets them up from left to right."""

    def __init__(self, expander: Expander) -> None:
        self._expander = expander
        self.scope = expander.scope
        self.outputs: list[_Output] = []
        self.may_fail = False
        self.moves_output = False

    def add(self, redirect: Redirect) -> None:
        operator = redirect.operator
        default = 0 if operator.startswith("<") else 1
        descriptor = default if redirect.descriptor is None else redirect.descriptor
        if operator in ("<<", "<<<"):
            text = self._expander.text(redirect.target) + ("\n" if operator == "<<<" else "")
            if descriptor:
                self.scope.trace.files.pipe(self.scope.host, text, descriptor)
            else:
                self.scope = replace(self.scope, stdin=self.scope.stream(text))
            return
        for word in self._expander.fields(redirect.target):
            if operator in (">&", "<&") and (other := _DESCRIPTOR.fullmatch(word)):
                self._duplicate(descriptor, other[1])
            elif operator.startswith("<"):
                self._open_input(descriptor, word, operator)
            else:
                self._set_output(descriptor, self._destination(descriptor, word, operator))
                if "&" in operator:
                    self._set_output(2, self.scope.out)

    def _duplicate(self, descriptor: int, other: str | None) -> None:
        """With no other one, the descriptor is closed."""
        if descriptor:
            self._set_output(descriptor, self.scope.output(int(other)) if other else Stream())
        elif other != "0":
            is_socket = any(output.word.startswith(SOCKETS) for output in self.outputs)
            self.scope = replace(self.scope, stdin=Stream([marks.DOWNLOADED if is_socket else marks.UNKNOWN]))

    def _open_input(self, descriptor: int, word: str, operator: str) -> None:
        scope = self.scope
        path = joined(scope.cwd(self._expander.state), word)
        if descriptor == 0 and path not in STDIN_FILES:
            content = scope.stream(scope.trace.files.content(scope.host, path))
            self.scope = replace(scope, stdin=replace(content, file=path, file_host=scope.host))
        if operator != "<>":
            self.may_fail |= _may_be_missing(path, scope)
            return
        stream = self._destination(descriptor, word, operator)
        if descriptor:
            self._set_output(descriptor, stream)

    def _destination(self, descriptor: int, word: str, operator: str) -> Stream:
        scope = self.scope
        if other := _DESCRIPTOR_FILE.fullmatch(_STANDARD_FILES.get(word, word)):
            return scope.output(int(other[1]))
        if word == "/dev/tty":
            return Stream(is_screen=True)
        # zsh writes to each of several files.
        is_shared = scope.dialect == "zsh" and descriptor == 1 and self.moves_output and self.outputs
        stream = scope.out if is_shared else scope.stream()
        if descriptor != 1:  # error messages are not followed
            stream.add_unknown()
        if word not in ("", "/dev/null"):
            call = scope.record(Invocation((REDIRECT, word), (REDIRECT,), {}, (word,)), self._expander.state)
            self.outputs.append(_Output(word, _ACTIONS.get(operator, Action.WRITE), stream, call))
        return stream

    def _set_output(self, descriptor: int, stream: Stream) -> None:
        if descriptor == 1:
            self.scope, self.moves_output = replace(self.scope, out=stream), True
        else:
            self.scope = replace(self.scope, descriptors=self.scope.descriptors | {descriptor: stream})


def _may_be_missing(path: str, scope: Scope) -> bool:
    if scope.trace.files.written(scope.host, path) is not None:
        return False
    return scope.host != "here" or marks.has_mark(path) or not scope.trace.workspace.exists(path)


def _files_read(scope: Scope, first_call: int) -> Iterator[str]:
    if scope.stdin and scope.stdin.file:
        yield scope.stdin.file
    for call in scope.trace.calls[first_call:]:
        yield from (effect.path for effect in call.effects if effect.action is Action.READ)


def _finish(output: _Output, scope: Scope, first_call: int) -> None:
    """What a redirect does to its file depends on what was written, which is known only now."""
    call, text = output.call, output.stream.text
    if output.word.startswith(SOCKETS):
        if is_sensitive(text):
            call.signs.add("sends-secret")
        return
    effect = make_effect(output.action, output.word, call, scope)
    if output.action is Action.WRITE:
        call.reads_own_file = normpath(effect.path) in map(normpath, _files_read(scope, first_call))
        if call.reads_own_file or not text.strip():
            effect = replace(effect, action=Action.EMPTY)
        elif output.stream.file and not output.stream.file.startswith("/dev/"):
            effect = replace(effect, action=Action.COPY, source=output.stream.file)
        elif effect.host == "here" and not marks.has_mark(effect.path + text):
            written = FileEffect(Action.WRITE, effect.path, content=text)
            effect = with_settings_read(effect, written, scope.trace.workspace)
    call.effects.append(effect)
    scope.note_effect(call, effect, text)
