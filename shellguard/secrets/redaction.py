"""Takes secrets out of a command's text before it reaches the log or a language model.

The patterns are matched against the words as a program receives them, and each match is cut out of the text
as it was typed. The parser is no help here: it keeps no positions, and the text may be prose or cut short.

Time is linear: a pattern starts only at the beginning of a word, never backtracks into a long run, and
looks a bounded distance ahead.
"""

import re
from collections.abc import Iterator, Sequence

from shellguard.secrets import patterns
from shellguard.secrets.patterns import SECRET_NAME, WORD_START, compiled

REDACTED = "<redacted>"
_MOST_NESTING = 3  # as in ssh host "bash -c '...'"

# In unquoted text, \0 separates words, and \1 stands before a value that had quotes of its own.
_SHELL_PIECE = re.compile(
    r"""(?P<space>[ \t\0]++) | \\\r?\n | \\(?P<escaped>[^\0])
    | \$?'(?P<single>[^'\0]*+)'? | "(?P<double>(?:[^"\\\0]|\\[^\0])*+)"? | (?P<operator>[\n;&|<>()]++)
    | (?P<plain>[^ \t\0\n\\'"$;&|<>()]++|.)""",
    re.VERBOSE | re.DOTALL,
)
_DOUBLE_QUOTED_PIECE = re.compile(r'\\\r?\n|\\(["\\$`])|([^\\]++|.)', re.DOTALL)

_REST_OF_WORD = r"\x01?+(?![\n;&|<>()]++\0)(?P<secret>[^\0]++)"
_VALUE = r"""\x01?+(?![\n;&|<>()]++\0)
    (?P<secret>(?<=[\0\x01])[^\0]++ | "[^"\0]*+"? | '[^'\0]*+'? | [^\s\0"'`;&|<>()]++)"""
_LATER = r"[^\n;|&]{0,300}?"  # in the same command
_READS_PASSWORD = r"(?:sudo\0(?-i:-S)|passwd|password-stdin|with-token)"

# Programs whose secret follows a short option, or one that is not named like a secret.
_SECRET_OPTIONS = {
    r"mysql\w{0,8}|mariadb|7za?": r"(?-i:-p)",
    r"sshpass|login|mongo\w{0,8}": r"(?-i:-p)\0?+",
    r"sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub": r"(?-i:-P)\0?+",
    r"redis-cli|valkey-cli": r"-a\0",
    r"ldap\w{3,6}|add-generic-password": r"(?-i:-w)\0",
    r"openssl": r"(?-i:-[kK])\0",
    r"ssh-keygen": r"(?-i:-[NP])\0",
    r"secret": r"(?:-b|--body|--value)[\0=]",
    r"curl": r"(?:(?-i:-[a-zA-Z]{0,4}b)|--cookie)[\0=]?+(?=[^\0]{1,200}=)",  # without a = it names a file
}
_USER_OPTION = rf"\b(?:curl|https?)\b{_LATER}\0(?:-[a-z]{{0,4}}u|-a|--(?:proxy-)?user|--auth)[\0=]?+\x01?+"

_IN_ANY_TEXT = (
    patterns.PRIVATE_KEY,
    patterns.TOKEN,
    patterns.WEB_TOKEN,
    patterns.URL_PASSWORD,
    patterns.WEBHOOK,
    patterns.BEARER,
    r"""authorization["']?:\ *+["']?+(?:[a-z][\w-]{0,20}+\ )?+(?P<secret>[^\s\0"'\\]++)""",
    r"""\bcookie:\ *+(?P<secret>[^\n\0"']++)""",
    r"https?://(?P<secret>[\w-]{16,}+)@",
    r"""[?&](?:key|sig|code|(?:x-amz-|x-goog-)?signature)=(?P<secret>[^\s\0&"']++)""",
    rf"""{WORD_START}(?:identified\ by|password)\ ++(?=['"]){_VALUE}""",
)
_IN_WORDS = (
    # After `TOKEN= ` comes a command, which must stay visible.
    rf"""{WORD_START}{SECRET_NAME}(?!(?<=(?-i:[A-Z]))=\0)["']?+\]?[\ \0]?+(?:=(?!=)|:)[\ \0]*+{_VALUE}""",
    rf"{WORD_START}(?=-)(?!--no-){SECRET_NAME}\0(?!-){_REST_OF_WORD}",
    rf"{WORD_START}set(?:env)?\0(?:-[\w-]++\0)?+(?:[^\0]{{1,200}}:)?{SECRET_NAME}\0(?!-){_REST_OF_WORD}",
    rf"{_USER_OPTION}[^\0:]*+:(?!//){_REST_OF_WORD}",
    rf"{_USER_OPTION}(?P<secret>[^\0:]++):(?:\0|\Z)",  # a key in place of the user
    rf"""\b(?:echo|printf)\0(?:-n\0|%s(?:\\n)?\0)?+(?=[^|\n]{{1,300}}+\|{_LATER}{_READS_PASSWORD})
        {_REST_OF_WORD}""",
    rf"{_READS_PASSWORD}{_LATER}<<(?:<\0++|\0++[^\n]{{1,100}}\n\0++){_REST_OF_WORD}",
    *(
        rf"{WORD_START}(?:{programs})(?=\0){_LATER}\0{option}(?!-){_REST_OF_WORD}"
        for programs, option in _SECRET_OPTIONS.items()
    ),
)
# Most lines have none of these, and need not be split.
_has_hint = re.compile(
    "pass|secret|token|credential|key|pw|pat(?!h)|auth|dsn|identified|http|bearer|cookie|sudo|"
    + "|".join(_SECRET_OPTIONS)
).search
_is_expansion = re.compile(r'"?(?:\$(?:[({A-Za-z_]|\d(?![\w$])|\0|\Z)|`)').match


def redact(text: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(_secret_spans(text)):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _secret_spans(typed: str) -> Iterator[tuple[int, int]]:
    """Reads the text as typed, for prose and here-documents, and then as each nested shell would split it."""
    text = typed
    places: Sequence[int] = range(len(text))
    yield from _matches(_IN_ANY_TEXT, text, places, typed)
    for _ in range(_MOST_NESTING if _has_hint(typed.lower()) else 0):
        text, places = _unquoted(text, places)
        yield from _matches(_IN_ANY_TEXT + _IN_WORDS, text, places, typed)
        if not re.search(r"""[ \t'"\\]""", text):
            return


def _matches(table: Sequence[str], text: str, places: Sequence[int], typed: str) -> Iterator[tuple[int, int]]:
    for pattern in table:
        for match in compiled(pattern).finditer(text):
            start, end = places[match.start("secret")], places[match.end("secret") - 1] + 1
            # `$NAME` and `$(...)` stay: they hold no secret, and may hold a command.
            if typed[start - 1 : start] == "'" or not _is_expansion(match["secret"]):
                yield start, end


def _unquoted(text: str, places: Sequence[int]) -> tuple[str, list[int]]:
    """The text with one level of quoting taken off, and where each of its characters was typed."""
    pieces: list[str] = []
    moved: list[int] = []

    def add(piece: str, start: int, is_copied: bool = True) -> None:
        pieces.append(piece)
        moved.extend(places[start : start + len(piece)] if is_copied else [places[start]])

    for match in _SHELL_PIECE.finditer(text):
        kind = match.lastgroup
        if kind in ("single", "double") and text.endswith(("=", ":"), 0, match.start()):
            add("\1", match.start(), is_copied=False)
        if kind in ("space", "operator") and pieces[-1:] != ["\0"]:
            add("\0", match.start(), is_copied=False)
        if kind == "double":
            for inner in _DOUBLE_QUOTED_PIECE.finditer(text, *match.span(kind)):
                if inner.lastindex:
                    add(inner[inner.lastindex], inner.start(inner.lastindex))
        elif kind and kind != "space":
            add(match[kind], match.start(kind))
        if kind == "operator":
            add("\0", match.start(), is_copied=False)
    return "".join(pieces), moved
