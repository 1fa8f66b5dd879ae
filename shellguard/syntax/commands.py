"""Runs of words: simple commands, assignments, `[[ ]]`, and the word lists of `for` and `case`."""

import re

from shellguard.syntax import contexts
from shellguard.syntax.build import joined, plain, plain_text, unmodelled, with_tildes
from shellguard.syntax.redirects import read_redirect, skip_lines
from shellguard.syntax.source import Source
from shellguard.syntax.tree import Assignment, Literal, Part, Redirect, Simple, Test, Word
from shellguard.syntax.words import NAME, read_in, read_subscript, read_value, read_word

DECLARATIONS = frozenset({"export", "declare", "typeset", "local", "readonly"})

_ASSIGNMENT = re.compile(rf"({NAME})(?=\+?=|\[)")
_SPLIT_SUBSCRIPT = re.compile(r"""\[[^\]\s;&|'"$`]*[\s;&|]""")
_TEST_END = re.compile(r"\]\](?=[ \t\n;&|()<>}]|\Z)")
_TEST_OPERATOR = re.compile(r"&&|\|\||[()]|[<>](?!\()|!(?=\()")
_COMPARISONS = ("==", "=", "!=")
_REDIRECT_STARTS = frozenset("<>&{0123456789")


def read_simple(source: Source, start: int) -> tuple[Simple, int]:
    text = source.text
    line = source.line_at(start)
    assignments: list[Assignment] = []
    words: list[Word | Assignment] = []
    redirects: list[Redirect] = []
    declares = False
    position = end = start
    while (character := text[position : position + 1]) not in "\n;|)#" and not source.state.exhausted():
        if character in _REDIRECT_STARTS and (redirect := read_redirect(source, position)):
            redirects.append(redirect[0])
            end = redirect[1]
        elif (declares or not words) and (assignment := read_assignment(source, position, declares)):
            (words if declares else assignments).append(assignment[0])
            end = assignment[1]
        else:
            word, after = read_word(source, position)
            if after == position:
                break
            if not words:
                declares = plain_text(word) in DECLARATIONS
                word = _without_equals(word) if source.zsh else word
            words.append(word)
            end = after
        position = source.skip_blanks(end)
    return Simple(tuple(assignments), tuple(words), tuple(redirects), text[start:end], line), end


def read_assignment(source: Source, start: int, is_argument: bool) -> tuple[Assignment, int] | None:
    text = source.text
    name = _ASSIGNMENT.match(text, start)
    if not name:
        return None
    index, position = None, name.end()
    if text[position] == "[":
        if (is_argument or source.zsh) and _SPLIT_SUBSCRIPT.match(text, position):
            return None
        index, position = read_subscript(source, position)
    append = text.startswith("+=", position)
    if not (append or text.startswith("=", position)):
        if index is not None and not (is_argument or source.zsh):
            # Where a command starts, `name[…]` is one word even with blanks or operators in it.
            rest, end = read_value(source, position)
            parts = [Literal(name[1] + "["), *index.parts, Literal("]"), *rest.parts]
            source.words[start] = joined(parts), end
        return None
    position += 2 if append else 1
    value: Word | tuple[Word, ...]
    if text.startswith("(", position):
        value, end = read_parenthesised(source, position)
        rest, end = read_value(source, end)
        if rest.parts:  # `a=(b)c` assigns text
            value = Word((unmodelled(*value, rest),))
    else:
        value, end = read_value(source, position)
        if text.find("~", position, end) >= 0:
            value = with_tildes(value, after_colons=True)
    return Assignment(name[1].replace("\\\n", ""), value, append, index), end


def read_words(source: Source, position: int, across_lines: bool = False) -> tuple[tuple[Word, ...], int]:
    words: list[Word] = []
    while True:
        position = skip_lines(source, position) if across_lines else source.skip_blanks(position)
        if source.text.startswith("#", position) or source.state.exhausted():
            return tuple(words), position
        word, end = read_word(source, position)
        if end == position:
            return tuple(words), position
        words.append(word)
        position = end


def read_parenthesised(source: Source, start: int) -> tuple[tuple[Word, ...], int]:
    words, end = read_words(source, start + 1, across_lines=True)
    return words, source.close(end, ")", start)


def read_patterns(source: Source, start: int) -> tuple[tuple[Word, ...], int]:
    """Reads `a | b)` or `(a | b)`."""
    text = source.text
    position = start + 1 if text.startswith("(", start) else start
    if source.zsh and text.startswith(("|", ")"), source.skip_blanks(read_word(source, start)[1])):
        position = start  # the parenthesis opens a group in the pattern
    patterns: list[Word] = []
    while True:
        pattern, end = read_word(source, source.skip_blanks(position))
        patterns.append(pattern)
        position = source.skip_blanks(end)
        if not text.startswith("|", position) or source.state.exhausted():
            return tuple(patterns), source.close(position, ")", start)
        position += 1


def read_test(source: Source, start: int) -> tuple[Test, int]:
    """Reads what follows `[[`."""
    words: list[Word] = []
    position = skip_lines(source, start)
    while not _TEST_END.match(source.text, position) and not source.state.exhausted():
        previous = plain_text(words[-1]) if words else None
        if previous == "=~":
            word, end = _read_regular_expression(source, position)
        elif previous not in _COMPARISONS and (operator := _TEST_OPERATOR.match(source.text, position)):
            word, end = plain(operator[0]), operator.end()
        else:
            word, end = read_word(source, position)
        if end == position:
            break
        words.append(word)
        position = skip_lines(source, end)
    return Test(tuple(words)), source.close(position, "]]", start)


def _read_regular_expression(source: Source, position: int) -> tuple[Word, int]:
    parts: list[Part] = []
    while True:
        piece, position = read_in(source, position, contexts.REGULAR_EXPRESSION)
        parts += piece.parts
        if not source.text.startswith("(", position) or source.state.exhausted():
            return joined(parts), position
        group, end = read_in(source, position + 1, contexts.PATTERN_GROUP)
        parts += [Literal("("), *group.parts, Literal(")")]
        position = source.close(end, ")", position)


def _without_equals(word: Word) -> Word:
    """zsh replaces `=name` with the path of that program."""
    name = plain_text(word) or ""
    return plain(name[1:]) if name.startswith("=") and len(name) > 1 else word
