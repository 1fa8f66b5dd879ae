"""Outside text, made safe to print on a terminal."""

_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\x1b": "\\e"}
_SURROGATE_ESCAPES = range(0xDC80, 0xDD00)


def visible(text: str) -> str:
    """The text on one line, with control characters, invisible characters and raw bytes spelled out."""
    return text if text.isprintable() else "".join(map(_spelled, text))


def _spelled(character: str) -> str:
    if character.isprintable():
        return character
    if ord(character) in _SURROGATE_ESCAPES:
        return f"\\x{ord(character) & 0xFF:02x}"
    return _NAMED.get(character) or character.encode("unicode_escape").decode()
