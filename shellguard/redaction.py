"""Takes secrets out of a command's text before it reaches the log or a language model.

Time is linear: a pattern starts only at the beginning of a word, never backtracks into a long run, and
looks a bounded distance ahead.
"""

import re
from functools import cache

REDACTED = "<redacted>"

# One shell word, or one quoted string of the JSON or SQL inside a word. `$NAME` and `$(...)` stay: they
# hold no secret, and may hold a command.
_VALUE = r"""(?!"?\$[({a-z_]|"?`)(?P<secret>
    \\"[^"\\]*+(?:\\")? | "(?:[^"\\]|\\.)*+"? | \$?'[^']*+'? | (?:[^\s"'`;&|<>()\\]|\\[^"])++ )"""
_SECRET_NAME = r"""(?=[\w.-]*?(?:
        pass(?:word|wd|phrase) | secret | token(?!s|iz) | credential | (?:api|access|private)key
        | [a-z0-9][_.-](?:key|pwd|pat|pw)(?![a-z]) | (?<![a-z])(?:pass|auth)(?![\w.-]) | sshpass | _dsn ))
    [\w.-]++ (?<!file)(?<!path)(?<!dir)(?<!stdin)(?<!name)(?<![_-]id)"""
_WORD_START = r"(?<![\w.-])"
_LATER = r"[^\n;|&]{0,300}?"  # in the same command

_TOKEN_PREFIXES = r"""
    gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt)- | sk- | [sr]k_(?:live|test)_ | whsec_ | xox[a-z]- | xapp-
    | AIza | ya29\. | GOCSPX- | npm_(?!config_|package_|lifecycle_) | pypi-AgE | hf_ | do[opr]_v1_ | dckr_pat_
    | hv[sb]\. | SG\. | shp(?:at|ss)_ | sbp_ | gsk_ | xai- | tskey- | AGE-SECRET-KEY- | eyJ"""

# Programs whose password follows a short option, or one that is not named like a secret.
_PASSWORD_OPTIONS = {
    r"mysql\w{0,8}|mariadb|7za?": r"(?-i:-p)",
    r"sshpass|login|mongo\w{0,8}": r"(?-i:-p)\ *+",
    r"sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub": r"(?-i:-P)\ *+",
    r"redis-cli|valkey-cli": r"-a\ ++",
    r"ldap\w{3,6}|add-generic-password": r"(?-i:-w)\ ++",
    r"openssl": r"(?-i:-[kK])\ ++",
    r"ssh-keygen": r"(?-i:-[NP])\ ++",
    r"secret": r"(?:-b|--body|--value)[\ =]",
}

_PATTERNS = (
    r"-----BEGIN[A-Z\ ]{1,30}PRIVATE\ KEY[A-Z\ ]{0,6}-----(?P<secret>.+?)(?=-----END|\Z)",
    r"""authorization\\?["']?:\ *+\\?["']?(?:(?:bearer|basic|token|bot|api-?key)\ ++)?+
        (?!\$)(?P<secret>[^\s"'\\]++)""",
    r"\bbearer\ ++(?P<secret>[\w.~+/=-]{8,}+)",
    r"""\bcookie:\ *+(?!\$)(?P<secret>[^\n"']++)""",
    r"""://[^\s/:@"']*+:(?!\$)(?P<secret>[^\s/"']+)@""",
    r"https?://(?P<secret>[\w-]{16,}+)@",
    r"(?:hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot)(?P<secret>[\w/:-]++)",
    r"""[?&](?:key|sig|code|(?:x-amz-|x-goog-)?signature)=(?!\$)(?P<secret>[^\s&"']++)""",
    rf"{_WORD_START}(?P<secret>(?-i:(?:{_TOKEN_PREFIXES})[\w.-]{{16,}}+|A[KS]IA[A-Z0-9]{{16}}))",
    rf"""{_WORD_START}{_SECRET_NAME}(?:\\?["'])?+\]?\ ?[=:]\ *+{_VALUE}""",
    rf"{_WORD_START}(?:(?=-)(?!--no-)|(?:set|setenv)\ ++(?:-\w++\ ++)?+){_SECRET_NAME}\ ++(?!-){_VALUE}",
    rf"{_WORD_START}(?:identified\ by|password)\ ++(?=\\?['\"]){_VALUE}",
    rf"""\b(?:curl|https?)\b{_LATER}\ (?:-[a-z]{{0,4}}u|-a|--(?:proxy-)?user)[\ =]?["']?[^\s:"']*+:(?!//)
        {_VALUE}""",
    rf"""\b(?:echo|printf)\ (?:-n\ |'%s(?:\\n)?'\ )?(?=[^|\n]{{1,300}}+\|{_LATER}
        (?:sudo\ (?-i:-S)|passwd|password-stdin|with-token)){_VALUE}""",
    *(
        rf"{_WORD_START}(?:{programs})(?=\ ){_LATER}\ {option}(?!-){_VALUE}"
        for programs, option in _PASSWORD_OPTIONS.items()
    ),
)


def redact(text: str) -> str:
    for pattern in _compiled():
        text = pattern.sub(_without_secret, text)
    return text


@cache
def _compiled() -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII) for pattern in _PATTERNS]


def _without_secret(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]
