"""The backslash escapes of `$'…'`."""

import re

from shellguard.marks import scrub

_ESCAPE = re.compile(
    rb"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9a-fA-F]{1,2})|x\{(?P<braced>[0-9a-fA-F]*)\}?"
    rb"|(?P<unicode>u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|c(?P<control>\\\\|.)|(?P<letter>.))",
    re.DOTALL,
)
_LETTERS = dict(zip(b"abeEfnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_NOT_UTF8 = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_MARK = re.compile(r"[\ufdd0-\ufdef]")


def decode_escapes(body: str, zsh: bool) -> str:
    """Escapes stand for bytes, and several may spell one character."""
    pieces = []
    position = 0
    # An escape must not be able to forge a mark, while marks already in the text stay.
    for mark in _MARK.finditer(body):
        pieces += [_decode(body[position : mark.start()], zsh), mark[0]]
        position = mark.end()
    text = "".join([*pieces, _decode(body[position:], zsh)])
    return text if zsh else text.partition("\0")[0]


def _decode(body: str, zsh: bool) -> str:
    encoded = _NOT_UTF8.sub("\ufffd", body).encode(errors="surrogateescape")
    return scrub(_ESCAPE.sub(lambda escape: _bytes(escape, zsh), encoded).decode(errors="surrogateescape"))


def _bytes(escape: re.Match[bytes], zsh: bool) -> bytes:
    value = escape[escape.lastgroup or 0]
    match escape.lastgroup:
        case "octal":
            return bytes([int(value, 8) & 0xFF])
        case "hex" | "braced":
            return bytes([int(value or b"0", 16) & 0xFF])
        case "unicode":
            return chr(min(int(value[1:], 16), 0x10FFFF)).encode(errors="surrogatepass")
        case "control" if not zsh:
            return b"\x7f" if value == b"?" else bytes([value[0] & 0x1F])
        case "letter" if value[0] in _LETTERS:
            return bytes([_LETTERS[value[0]]])
    return escape[0][1:] if zsh else escape[0]
