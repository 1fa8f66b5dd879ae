"""Redirects: where a command's input comes from, where its output goes, and what that overwrites."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.effects import make_effect
from shellguard.analysis.context.line_files import SOCKETS
from shellguard.analysis.context.scope import Scope, Stream
from shellguard.analysis.context.state import Result, State, merge, merge_results
from shellguard.analysis.context.values import is_sensitive, joined
from shellguard.analysis.words.expansion import Expander
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action
from shellguard.syntax.tree import Redirect

REDIRECT = ">"

_DESCRIPTORS = {"/dev/stdout": "1", "/dev/fd/1": "1", "/dev/stderr": "2", "/dev/fd/2": "2", "/dev/tty": "2"}


class _Output(Struct):
    word: str
    action: Action
    stream: Stream
    call: Call


def with_redirects(
    redirects: tuple[Redirect, ...], expander: Expander, run: Callable[[Scope], Result]
) -> Result:
    scope = expander.scope
    if not redirects and not expander.readers:
        return run(scope)
    outputs: list[_Output] = []
    before, may_fail = expander.state, False
    for redirect in redirects:
        if redirect.operator in ("<<", "<<<"):
            text = expander.text(redirect.target) + "\n" * (redirect.operator == "<<<")
            scope = replace(scope, stdin=scope.stream(text))
            continue
        for word in expander.fields(redirect.target):
            scope = _redirected(redirect, word, expander, scope, outputs)
            may_fail |= redirect.operator == "<" and _may_be_missing(word, expander.state, scope)
    # For a program, the shell expands them in the child process, where what they assign stays.
    expander.state = merge(before, expander.state) or before
    first_call = len(scope.trace.calls)
    result = run(replace(scope, doubts=scope.doubts + 1) if may_fail else scope)
    for output in outputs:
        _finish(output, scope, first_call)
    expander.feed_readers()
    return merge_results((result, Result(None, before))) if may_fail else result


def _may_be_missing(word: str, state: State, scope: Scope) -> bool:
    path = joined(scope.cwd(state), word)
    if scope.trace.files.written(scope.host, path) is not None:
        return False
    return scope.host != "here" or bool(marks.has_mark(path)) or not scope.trace.workspace.exists(path)


def _redirected(
    redirect: Redirect, word: str, expander: Expander, scope: Scope, outputs: list[_Output]
) -> Scope:
    operator = redirect.operator
    descriptor = int(not operator.startswith("<")) if redirect.descriptor is None else redirect.descriptor
    names_descriptor = operator in (">&", "<&") and (word.rstrip("-").isdecimal() or word == "-")
    if names_descriptor and descriptor == 0:
        is_socket = any(output.word.startswith(SOCKETS) for output in outputs)
        return replace(scope, stdin=Stream([marks.DOWNLOADED if is_socket else marks.UNKNOWN]))
    if names_descriptor or (word in _DESCRIPTORS and operator != "<"):
        leaves_stdout = descriptor == 1 and _DESCRIPTORS.get(word, word) != "1"
        return replace(scope, out=Stream(is_screen=word != "-")) if leaves_stdout else scope
    if operator.startswith("<") and descriptor == 0:
        path = joined(scope.cwd(expander.state), word)
        content = scope.stream(scope.trace.files.content(scope.host, path))
        scope = replace(scope, stdin=replace(content, file=path, file_host=scope.host))
    if operator in ("<", "<&") or not word:
        return scope
    stream = scope.stream()
    if word != "/dev/null":
        action = (
            Action.APPEND if operator.endswith(">>") else Action.EDIT if operator == "<>" else Action.WRITE
        )
        call = scope.record(Invocation((REDIRECT, word), (REDIRECT,), {}, (word,)), expander.state)
        outputs.append(_Output(word, action, stream, call))
    if descriptor != 1:
        stream.parts.append(marks.UNKNOWN)
        return scope
    return replace(scope, out=stream)


def _finish(output: _Output, scope: Scope, first_call: int) -> None:
    """What a redirect does to its file depends on what was written, which is known only now."""
    call, text = output.call, output.stream.text
    if output.word.startswith(SOCKETS):
        call.signs.update(["sends-secret"] * is_sensitive(text))
        return
    effect = make_effect(output.action, output.word, call, scope)
    if output.action is Action.WRITE:
        # `sort f > f` reads a file that the shell has already emptied.
        later = (seen for other in scope.trace.calls[first_call:] for seen in other.effects)
        if not text.strip() or any(seen.action is Action.READ and seen.path == effect.path for seen in later):
            effect = replace(effect, action=Action.EMPTY)
        elif output.stream.file and not output.stream.file.startswith("/dev/"):
            effect = replace(effect, action=Action.COPY, source=output.stream.file)
    call.effects.append(effect)
    scope.trace.files.apply(effect, text, call.certain)
