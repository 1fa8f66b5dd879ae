"""Brace expansion, on a word's parts."""

import re
from collections.abc import Iterator

from shellguard import marks
from shellguard.analysis.limits import LONGEST_SEQUENCE, MOST_WORDS, LimitReached
from shellguard.syntax.tree import Literal, Part, Tilde

Parts = tuple[Part, ...]

_OPEN, _COMMA, _CLOSE = Literal("{"), Literal(","), Literal("}")
_PUNCTUATION = re.compile(r"([{,}])")
_SEQUENCE = re.compile(r"(?:(-?\d{1,18})\.\.(-?\d{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,18}))?")


def has_braces(parts: Parts) -> bool:
    return any(type(part) is Literal and not part.quoted and "{" in part.text for part in parts)


def expand_braces(parts: Parts) -> list[Parts]:
    tokens: list[Part] = []
    for part in parts:
        if isinstance(part, Literal) and not part.quoted:
            tokens += [Literal(piece) for piece in _PUNCTUATION.split(part.text) if piece]
        else:
            tokens.append(part)
    groups = _groups(tokens)
    return [_with_tilde(word) for word in _expand(tokens, groups, 0, len(tokens))] if groups else [parts]


def _groups(tokens: list[Part]) -> dict[int, list[int]]:
    """For each `{` that expands, the positions of its commas and of its `}`."""
    groups, unclosed = {}, list[list[int]]()
    for position, token in enumerate(tokens):
        if token == _OPEN:
            unclosed.append([position])
        elif unclosed and token == _COMMA:
            unclosed[-1].append(position)
        elif unclosed and token == _CLOSE:
            start, *commas = unclosed.pop()
            if commas or (position == start + 2 and _sequence(tokens[start + 1])):
                groups[start] = [*commas, position]
    return groups


def _expand(tokens: list[Part], groups: dict[int, list[int]], start: int, end: int) -> list[Parts]:
    words: list[Parts] = [()]
    plain_from = position = start
    while position < end:
        if position not in groups:
            position += 1
            continue
        plain = tuple(tokens[plain_from:position])
        choices = list(_choices(tokens, groups, position))
        if len(words) * len(choices) * (len(words[0]) + 1) > MOST_WORDS:
            raise LimitReached(f"Its braces expand past the limit of {MOST_WORDS:,} pieces.")
        words = [word + plain + choice for word in words for choice in choices]
        plain_from = position = groups[position][-1] + 1
    return [word + tuple(tokens[plain_from:end]) for word in words]


def _choices(tokens: list[Part], groups: dict[int, list[int]], start: int) -> Iterator[Parts]:
    if len(groups[start]) == 1:
        yield from ((Literal(item, quoted=True),) for item in _sequence(tokens[start + 1]))
        return
    for end in groups[start]:
        yield from _expand(tokens, groups, start + 1, end)
        start = end


def _sequence(token: Part) -> list[str]:
    match = _SEQUENCE.fullmatch(token.text) if isinstance(token, Literal) and not token.quoted else None
    if not match:
        return []
    first, last, first_letter, last_letter, stride = match.groups()
    low, high = (int(first), int(last)) if first else (ord(first_letter), ord(last_letter))
    direction = 1 if high >= low else -1
    numbers = range(low, high + direction, direction * (int(stride or 1) or 1))
    if len(numbers) > LONGEST_SEQUENCE:
        return [marks.UNKNOWN]
    if not first:
        return [chr(number) for number in numbers]
    is_padded = any(re.match(r"-?0\d", end) for end in (first, last))
    width = max(len(first), len(last)) if is_padded else 0
    return [str(number).zfill(width) for number in numbers]


def _with_tilde(word: Parts) -> Parts:
    """Tildes expand after braces, as in `{~,~/x}`."""
    match word:
        case (Literal(text, False), *rest) if text == "~" or text.startswith("~/"):
            return (Tilde(), Literal(text[1:]), *rest)
    return word
