"""What a command would print, so that values and secrets can be followed through pipes and variables."""

import re

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.analysis.commands.effects import STANDARD_STREAM, contents
from shellguard.analysis.commands.secret_reads import prints_secret
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.state import State
from shellguard.analysis.context.values import is_sensitive, joined, taints, unknown_from
from shellguard.programs.conditions import fits
from shellguard.programs.schema import Action
from shellguard.programs.selectors import select

_URL = re.compile(r"[a-z]+://")
_SETTINGS = f"{marks.UNKNOWN}={marks.DERIVED}"  # neither the names nor the values can be seen
_seeks_secret = re.compile(r"(?i)passw|secret|token|(?:api|access|private)_?key|database_url|\.env\b").search
_WHOLE_FOLDER = re.compile(f"(?<![^/\\n\\0]){marks.STAR}(?![^\\n\\0])")
_SED_ADDRESS = r"(?:\d+|\$|/[^/]*/)"
# The words with which a program prints some of its lines, and changes none.
_LINE_FILTER = re.compile(
    rf"g?sed(?: -[nEre]+)* {_SED_ADDRESS}(?:,{_SED_ADDRESS})? *!? *[dpq]|[gmn]?awk [^-{{][^{{]*"
)
_LAST_COLUMN = re.compile(r"[gmn]?awk [^-{]*\{ *print +\$(?:9|NF);? *}")  # of `ls -l`


def described_output(call: Call, state: State, scope: Scope) -> tuple[str, str | None]:
    """The text, and the file that it is a plain copy of, if any."""
    description = call.invocation.description
    flows = description.output if description else ()
    flow = next((flow for flow in flows if fits(call.invocation, flow.when)), None)
    prints = flow and flow.prints
    match prints:
        case "download":
            return marks.TRUSTED if _is_trusted(call, scope) else marks.DOWNLOADED, None
        case "secret":
            return marks.SECRET, None
        case "settings":
            return _SETTINGS, None
        case "environment":
            return environment_dump(call, scope), None
        case "summary" if flow:
            return flow.begins + marks.UNKNOWN, None
        case "nothing":
            return "", None
    inputs = contents(call, Action.READ, scope) if call.effects else []
    if (shows := prints_secret(call, scope, reads_secret=any(map(is_sensitive, inputs)))) is not None:
        return marks.SECRET if shows else marks.UNKNOWN, None
    if not inputs:
        return _from_unknown_program(call, scope), None
    if _SETTINGS in inputs and any(map(_seeks_secret, call.invocation.argv[1:])):
        return marks.CREDENTIAL + marks.DERIVED, None
    if prints == "input":
        only = next(effect.path for effect in call.effects if effect.action is Action.READ)
        file = only if only != STANDARD_STREAM else scope.stdin.file if scope.stdin else None
        return "".join(inputs), file if len(inputs) == 1 else None
    if len(inputs) == 1 and marks.has_wildcard(inputs[0]) and (names := _filtered_names(inputs[0], call)):
        return names, None
    if prints and len(inputs) == 1:
        return _lines_of(inputs[0], call, narrows=prints == "some-lines"), None
    return unknown_from(*inputs, *call.invocation.argv), None


def environment_dump(call: Call, scope: Scope) -> str:
    if call.host != "here":
        return _SETTINGS
    names = scope.trace.inheritance.credential_names()
    return "".join(f"{name}={marks.CREDENTIAL}\n" for name in names) + marks.DERIVED


def _is_trusted(call: Call, scope: Scope) -> bool:
    prefixes = scope.trace.trusted_installers
    urls = [word for word in call.invocation.operands if _URL.match(word) or "." in word] if prefixes else []
    return bool(urls) and all(any(_is_under(url, prefix) for prefix in prefixes) for url in urls)


def _is_under(url: str, prefix: str) -> bool:
    """`https://get.example.com` does not vouch for `https://get.example.com.evil.test`."""
    is_plain = ".." not in url and "%" not in url and not marks.has_opaque(url)
    return is_plain and (url == prefix or url.startswith(prefix.rstrip("/") + "/"))


def _from_unknown_program(call: Call, scope: Scope) -> str:
    """It may pass on what it is given, but nothing says that it prints it."""
    if scope.out.is_screen:
        return marks.UNKNOWN
    given = [call.stdin or ""]
    if call.invocation.description is None:
        content = scope.trace.files.content
        given += [content(call.host, joined(call.cwd, word)) for word in call.invocation.operands]
    tainted = taints(given)
    passed_on = marks.DOWNLOADED if marks.DOWNLOADED in tainted else ""
    if is_sensitive(tainted):
        passed_on += marks.DERIVED
    return passed_on or (marks.GENERATED if call.stdin is None else marks.UNKNOWN)


def _filtered_names(names: str, call: Call) -> str | None:
    """A list of files keeps its folder through `sed 1,3d`, `awk 'NR>3'` and `tr '\\n' '\\0'`."""
    argv = call.invocation.argv
    if argv == ("tr", r"\n", r"\0"):
        return names.replace("\n", "\0")
    if _LAST_COLUMN.fullmatch(" ".join(argv)):
        return _lines_of(names.replace(f"{marks.UNKNOWN} ", ""), call, narrows=True)
    return _lines_of(names, call, narrows=True) if _LINE_FILTER.fullmatch(" ".join(argv)) else None


def _lines_of(text: str, call: Call, narrows: bool) -> str:
    lines = text.replace("\0", "\n").splitlines()
    if lines and all(map(marks.has_wildcard, lines)):  # a list of files keeps its folder and pattern
        return _WHOLE_FOLDER.sub(marks.SOME, text) if narrows else text
    if marks.CREDENTIAL in text and call.invocation.program == "grep":
        lines = [line for line in lines if marks.CREDENTIAL not in line or _may_match(line, call)]
    return text if len(lines) == 1 and text.isascii() else unknown_from(*lines)


def _may_match(line: str, call: Call) -> bool:
    """Whether `env | grep PATH` could show this line. Only the names in a plain pattern are compared."""
    invocation = call.invocation
    patterns = select(invocation, "-e") or select(invocation, "operands[0]")
    choices = [choice.strip("^$()\\").lower() for pattern in patterns for choice in pattern.split("|")]
    is_plain = all(re.fullmatch(r"[\w=]+", choice) for choice in choices)
    widens = any(option in invocation.options for option in ("-v", "-A", "-B", "-C", "-f"))
    return not is_plain or widens or any(choice in line.lower() for choice in choices)
