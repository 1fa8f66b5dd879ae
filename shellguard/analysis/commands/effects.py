"""What a described command does to paths, and whether it sends a secret."""

import re
from collections.abc import Iterator

from shellguard import marks
from shellguard.analysis.calls import Call, Effect, Host
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.values import is_sensitive, joined
from shellguard.analysis.files.tracker import STDIN_FILES
from shellguard.programs.conditions import fits
from shellguard.programs.invocation import Invocation
from shellguard.programs.schema import Action, Description, EffectSpec
from shellguard.programs.selectors import select, takes_stdin

STANDARD_STREAM = "-"
STDIN_NAMES = (STANDARD_STREAM, *STDIN_FILES)

_AUTH_HEADER = re.compile(r"(?i)(?:[\w-]*(?:auth|token|key)[\w-]*|cookie):")
_NOTHING_CHANGES = (Action.READ, Action.SEND, Action.COPY_OUT)


def _located(word: str, call: Call, scope: Scope) -> tuple[str, Host]:
    path = joined(call.cwd, word)
    for inside, outside in scope.mounts:
        if path == inside or path.startswith(inside + "/"):
            return outside + path.removeprefix(inside), "here"
    return path, call.host


def make_effect(action: Action, word: str, call: Call, scope: Scope, source: str | None = None) -> Effect:
    path, host = _located(word, call, scope)
    return Effect(action, path, word, source and _located(source, call, scope)[0], host)


def _words(spec: EffectSpec, invocation: Invocation) -> list[str]:
    words = select(invocation, spec.on)
    if spec.extract:
        words = [match[1] for word in words if (match := re.search(spec.extract, word)) and match[1]]
    return words or [spec.default]


def _effects(description: Description, call: Call, scope: Scope) -> Iterator[Effect]:
    for spec in description.effects:
        if (call.inert and spec.does not in _NOTHING_CHANGES) or not fits(call.invocation, spec.when):
            continue
        sources = select(call.invocation, spec.source) if spec.source else [""]
        for word in filter(None, _words(spec, call.invocation)):
            if word in STDIN_NAMES and spec.does in _NOTHING_CHANGES:
                yield Effect(spec.does, STANDARD_STREAM, word)
            elif word not in (STANDARD_STREAM, "/dev/null") or spec.does is not Action.WRITE:
                yield from (make_effect(spec.does, word, call, scope, source or None) for source in sources)


def contents(call: Call, action: Action, scope: Scope) -> list[str]:
    """What is in the files that the call reads or sends."""
    read = scope.trace.files.content
    return [
        (marks.UNKNOWN if call.stdin is None else call.stdin)
        if effect.path == STANDARD_STREAM
        else read(effect.host, effect.path)
        for effect in call.effects
        if effect.action is action
    ]


def find_effects(description: Description, call: Call, scope: Scope) -> None:
    call.effects += _effects(description, call, scope)
    if description.sends:
        sent = [text for text in select(call.invocation, description.sends) if not _AUTH_HEADER.match(text)]
        if takes_stdin(description.sends):
            sent.append(call.stdin or "")
        if any(map(is_sensitive, sent)):
            call.signs.add("sends-secret")
    for action, sign in ((Action.SEND, "sends-secret"), (Action.COPY_OUT, "copies-secret")):
        if call.effects and any(map(is_sensitive, contents(call, action, scope))):
            call.signs.add(sign)
