"""What a program may do with its arguments where no description says: run them, or print a key.

They are only guesses: no judge sees them, and a rule that matches one asks at most.
"""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from shellguard.analysis.calls import Call
from shellguard.analysis.commands.scripts import run_shell
from shellguard.analysis.context.processes import child_state
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.shown import data_words
from shellguard.analysis.wrappers.templates import wrapped_scope
from shellguard.languages import read_code
from shellguard.languages.steps import Statement
from shellguard.programs.invocation import Invocation
from shellguard.programs.registry import Programs

_LABEL = "an argument"
_MOST_GUESSES = 4
_LONGEST_TEXT = 2_000

# A sentence starts with one capital, and SQL with none or all.
_SQL_START = "drop (?:table|database|schema|keyspace)|truncate table|delete from|alter table|update [^ ]+ set"
_has_sql = re.compile(rf"(?:^|;)\s*(?:{_SQL_START}|{_SQL_START.upper()}|TRUNCATE)\s").search
_COMMON_WORDS = "the|an|is|are|was|to|of|and|for|that|this|it|by|with|what|why|how|means?|please"
_is_prose = re.compile(rf"\s(?:{_COMMON_WORDS})\s|[a-z]\?$").search
# --command=VALUE, or commands=["VALUE"]
_named_value = re.compile(r'[\w-]+=(\[")?(.*)(?(1)"\])', re.DOTALL).fullmatch
_is_plain_words = re.compile(r"[A-Za-z ]+").fullmatch
_is_forced_recursive = re.compile(r"-[a-z]*(?:[rR]f|f[rR])[a-z]*").fullmatch

# Programs whose names are also other programs' subcommands, as in `qm shutdown 104`.
_POWER_VERBS = frozenset({"shutdown", "reboot", "halt", "poweroff"})
_VERB_NAMES = """rm cp mv install unlink truncate wipe scrub trash restore patch sort init kill history log
    service route migrate passwd pass env source drop delete update alter export unset trap render console
    host mail"""
_VERBS = _POWER_VERBS.union(_VERB_NAMES.split())
# After one of these, a program's name starts a command.
_RUN_WORDS = frozenset({"exec", "run", "shell", "ssh"})


def follow_guesses(call: Call, state: State, scope: Scope) -> None:
    if _LABEL in scope.via or scope.file is not None:
        return
    trace, invocation = scope.trace, call.invocation
    texts = _texts(call)
    lines = [*_trailing_commands(invocation, trace.programs), *_command_lines(texts, trace.programs)]
    if invocation.description is None:
        lines += (shlex.join(("cat", path)) for path in _secrets_given(call, scope))
    queries = [text for text in texts if _has_sql(text)]
    if not (lines or queries):
        return
    first, problem, comments = len(trace.calls), trace.problem, len(trace.comments)
    inner = wrapped_scope(_LABEL, scope.conditional())
    inner = inner if scope.out.is_screen else inner.capturing()
    for line in list(dict.fromkeys(lines))[:_MOST_GUESSES]:
        run_shell(line, child_state(state), replace(inner, runs_text=False))
    for query in queries[:_MOST_GUESSES]:
        steps = read_code("sql", query, scope.home)
        guess = inner.record(trace.programs.read(("sql", query)), state)
        guess.statements = [step.kind for step in steps if isinstance(step, Statement)]
    # Text that turns out to be no shell line is not an unread one.
    trace.problem = problem
    del trace.comments[comments:]
    for guess in trace.calls[first:]:
        guess.is_plumbing, guess.guessed_in = True, first - 1


def _texts(call: Call) -> list[str]:
    """The arguments and the input that hold several words, and are neither messages nor sentences."""
    texts = [word for word in (*call.invocation.argv[1:], call.stdin or "") if " " in word]
    if not texts:
        return []
    data = data_words(call)
    values = (match[2] if (match := _named_value(text)) else text for text in texts)
    return [
        text for text in values if len(text) <= _LONGEST_TEXT and text not in data and not _is_prose(text)
    ]


def _secrets_given(call: Call, scope: Scope) -> Iterator[str]:
    """The user's keys and credentials among its operands or as its input, which it may well print.

    One that follows an option is being used, as with `-i ~/.ssh/id_rsa`.
    """
    words = [word for before, word in pairwise(call.invocation.argv) if not before.startswith("-")]
    if scope.stdin and scope.stdin.file:
        words.append(scope.stdin.file)
    for word in words:
        if word.startswith((f"{scope.home}/.", "/etc/")) and scope.trace.workspace.is_secret(word):
            yield word


def _command_lines(texts: list[str], programs: Programs) -> Iterator[str]:
    for text in texts:
        name = text.lstrip().partition(" ")[0]
        is_notice = name in _POWER_VERBS and _is_plain_words(text)  # "reboot required"
        if programs.knows(name) and not is_notice and not _has_sql(text):
            yield text


def _trailing_commands(invocation: Invocation, programs: Programs) -> Iterator[str]:
    """The words from a program's name on, where their place says that they may be a command."""
    argv = invocation.argv
    is_announced = False
    for at in range(1, min(len(argv) - 1, 16)):
        word = argv[at]
        is_announced = is_announced or argv[at - 1] == "--" or (at > 1 and argv[at - 1] in _RUN_WORDS)
        if (is_announced or invocation.description is None) and programs.knows(word):
            is_program = is_announced or word not in _VERBS or _is_forced_recursive(argv[at + 1])
            if is_program and not _has_sql(" ".join(argv[at:])):
                yield shlex.join(argv[at:])
