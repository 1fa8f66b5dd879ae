"""The one set of patterns that scanning and redaction share.

Each takes linear time: it starts only at the beginning of a word, and never backtracks into a long run.
"""

import re
from functools import cache

FLAGS = re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII
WORD_START = r"(?<![\w.-])"

# A setting, variable or option whose value is a secret, unlike TOKEN_FILE or SECRET_NAME.
SECRET_NAME = r"""(?=[\w.-]*?(?:
        pass(?:word|wd|phrase) | secret | token(?!s|iz) | credential | (?:api|access|private|account)key
        | [a-z0-9][_.-](?:key|pwd|pat|pw)(?![a-z]) | (?<![a-z])(?:pass|auth|(?-i:[Pp]wd))(?![\w.-])
        | sshpass | _dsn ))
    [\w.-]++ (?<!file)(?<!path)(?<!dir)(?<!stdin)(?<!name)(?<![_-]id)"""

_TOKEN_PREFIXES = r"""
    gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt)- | sk- | [sr]k_(?:live|test)_ | whsec_ | xox[a-z]- | xapp-
    | AIza | ya29\. | GOCSPX- | npm_(?!config_|package_|lifecycle_) | pypi-AgE | hf_ | do[opr]_v1_ | dckr_pat_
    | hv[sb]\. | SG\. | shp(?:at|ss)_ | sbp_ | sb_secret_ | gsk_ | xai- | tskey- | lin_api_ | ntn_ | pplx-
    | r8_ | dp\.(?:pt|st|ct)\. | glsa_ | sntry[su]_ | ATATT3 | PMAK- | AGE-SECRET-KEY-"""

# In each of these, the group `secret` is the value.
TOKEN = rf"{WORD_START}(?P<secret>(?-i:(?:{_TOKEN_PREFIXES})[\w.-]{{16,}}+|A[KS]IA[A-Z0-9]{{16}}))"
WEB_TOKEN = rf"{WORD_START}(?P<secret>(?-i:eyJ)[\w.-]{{16,}}+)"
URL_PASSWORD = r"""://[^\s\0/:@"']*+:(?!\$)(?P<secret>[^\s\0/"']+)@"""
WEBHOOK = r"(?:hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot)(?P<secret>[\w/:-]++)"
BEARER = r"\bbearer\ ++(?P<secret>[\w.~+/=-]{8,}+)"
PRIVATE_KEY = r"(?-i:-----BEGIN[A-Z\ ]{1,30}PRIVATE\ KEY[A-Z\ ]{0,6}-----)(?P<secret>.+?)(?=-----END|\Z)"

is_secret_name = re.compile(rf"{SECRET_NAME}|(?:\w*_)?(?:key|salt|pin|seed|mnemonic)", FLAGS).fullmatch
_find_placeholder = re.compile(
    r"""(?ix) ^(?:[$%<{\[(]|\W*$|(?:true|false|null|none|nil|undefined|yes|no|on|off|\d{1,5})$)
    | \$[{(] | \{\{ | your | example | sample | placeholder | change.?(?:me|this|it) | replace | dummy
    | redacted | insert | (?<![a-z0-9])(?:fake|mock|todo|here|foo|bar)(?![a-z0-9]) | xxxx | \*\*\*
    | \.\.\. | … | ^(?:op|vault|keyring):// | ^(?:ENC\[|encrypted:)"""
).search
_WORDS = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]|\d++")
_is_made_up = re.compile("(?i)1234567|abcdefg|000000").search
_SHORTEST_RANDOM = 12
_MOST_CHARACTERS = 200


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, FLAGS)


def is_placeholder(value: str) -> bool:
    """Whether it is empty, refers to a value elsewhere, or only shows where one belongs."""
    return _find_placeholder(value[:_MOST_CHARACTERS]) is not None


def looks_random(value: str) -> bool:
    """Names and phrases consist of words. In a generated value, the kind of character keeps changing."""
    value = value[:_MOST_CHARACTERS]
    if len(value) < _SHORTEST_RANDOM or len(set(value)) < 8 or is_placeholder(value) or _is_made_up(value):
        return False
    pieces = _WORDS.findall(value)
    size = sum(map(len, pieces))
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    changes = len(pieces) - len(re.findall(r"[^\W_]+", value))
    has_scattered_digits = len(re.findall(r"\d[A-Za-z]", value)) >= max(3, size / 12)
    return has_scattered_digits or (changes >= max(4, size / 6) and in_words < 0.6 * size)


def _is_word(piece: str) -> bool:
    return len(piece) > 2 and re.search("[aeiouy]", piece, re.I) is not None and bool(piece.strip("abcdef"))
