"""Decodes a word from its source text. Each reader returns what it read and the position after it."""

import re

from shellguard.syntax import contexts, globs, limits, tree
from shellguard.syntax.build import evaluated, joined, unmodelled, with_tildes
from shellguard.syntax.contexts import Context
from shellguard.syntax.escapes import decode_escapes
from shellguard.syntax.source import CONTINUATIONS, Source
from shellguard.syntax.tree import Literal, Parameter, Part, Word

# Most words are one literal: bare, in single quotes or in double quotes.
_LITERAL_WORD = re.compile(r"""(?:([^ \t\n;&|()<>'"\\$`~}]++)|'([^']*+)'|"([^"\\$`]*+)")(?=[ \t\n;&|)]|\Z)""")
_LIKE_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")
_DOLLAR = re.compile(rf"\${CONTINUATIONS}(\({CONTINUATIONS}\(|\{{[ \t\n|]|[({{\['\"]|)")
_ESCAPED_UP_TO = {quote: re.compile(rf"[^\\{quote}]*(?:\\.[^\\{quote}]*)*", re.DOTALL) for quote in "'`"}
_BACKTICK_ESCAPE = re.compile(r"\\(?:([$`\\])|\n)")
_QUOTED_BACKTICK_ESCAPE = re.compile(r'\\(?:([$`\\"])|\n)')
_EMPTY_PARENTHESES = re.compile(r"\([ \t]*\)")

# Parameters
NAME = r"[A-Za-z_][A-Za-z0-9_]*+(?:\\\n[A-Za-z0-9_]*+)*"
_BARE = re.compile(rf"(?P<prefix>)(?P<name>{NAME}|[0-9@*#?$!-])")
_ZSH_BARE = re.compile(rf"(?P<prefix>[#+=~^]+(?=[A-Za-z_])|)(?P<name>{NAME}|[0-9]+|[@*#?$!-])")
_ZSH_SUBSCRIPT = re.compile(r"""\[[^\]\s"';]{1,200}\]""")
_ZSH_MODIFIERS = re.compile(r"(?::[htreaAlquPQ])+")
_HEAD = re.compile(
    r"(?P<flags>\([^()$`}]*\))?(?P<prefix>[#!](?=\w|[@*#?$!-]\})|[+=~^]*)"
    rf"""(?P<name>{NAME}|[0-9]+|[@*#?!-]|\$(?![({{\['"\w])|)"""
)
_OPERATOR = re.compile(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|:|")
_ZSH_OPERATOR = re.compile(r":[htrea](?=\})|(?=:[A-Za-z#|*^/:&])|" + _OPERATOR.pattern)
_FLAG_ARGUMENT = re.compile(r"([^\w@#%~(])[^)]*?\1")
_PREFIX_OPERATORS = {"#": "length", "!": "indirect"}
_MODELLED_MODIFIERS = {":h", ":t", ":r", ":e", ":a"}


def read_word(source: Source, start: int) -> tuple[Word, int]:
    """The word has no parts if none starts here."""
    if known := source.words.get(start):
        return known
    if literal := _LITERAL_WORD.match(source.text, start):
        return Word((Literal(literal[literal.lastindex or 1], literal.lastindex != 1),)), literal.end()
    word, end = read_value(source, start)
    if source.text.find("~", start, end) >= 0:
        # bash expands `of=~/disk` as it would an assignment.
        name = None if source.zsh else _LIKE_ASSIGNMENT.match(source.text, start)
        word = with_tildes(word, len(name[0]), after_colons=True) if name else with_tildes(word)
    source.words[start] = word, end
    return word, end


def read_value(source: Source, start: int) -> tuple[Word, int]:
    """A word whose tildes are still text."""
    text = source.text
    parts: list[Part] = []
    position = start
    if source.zsh and text.startswith("=(", start):
        body, position = source.read_commands(source, start + 2, ")")
        parts.append(tree.ProcessSubstitution(body))
    while True:
        position = _read_into(parts, source, position, contexts.WORD)
        if text.startswith("(", position) and not _EMPTY_PARENTHESES.match(text, position):
            if not (source.zsh or globs.opens_extended_glob(parts)):
                break
            group, end = read_in(source, position + 1, contexts.PATTERN_GROUP)
            end = source.close(end, ")", position)
            globs.add_group(parts, group, source, position, end)
            position = end
        elif source.zsh and (numbers := globs.NUMBER_RANGE.match(text, position)):
            parts.append(globs.ANY_NUMBER)
            position = numbers.end()
        else:
            break
    if source.zsh and text.endswith("}", start, position):
        return _without_closing_brace(joined(parts), position)
    return joined(parts), position


def read_in(source: Source, start: int, context: Context) -> tuple[Word, int]:
    """Reads up to one of the context's stops, and leaves the stop unread."""
    parts: list[Part] = []
    end = _read_into(parts, source, start, context)
    return joined(parts), end


def read_arithmetic(source: Source, start: int) -> tuple[Word, int] | None:
    """Reads what follows `((`, unless those turn out to be two separate parentheses."""
    error, comments, pending = source.state.error, len(source.state.comments), source.pending[:]
    expression, end = read_in(source, start, contexts.ARITHMETIC)
    if source.text.startswith("))", end):
        return expression, end + 2
    source.state.error, source.pending = error, pending
    del source.state.comments[comments:]
    return None


def _without_closing_brace(word: Word, end: int) -> tuple[Word, int]:
    """In zsh, `{ echo a}` is a whole group."""
    bare = "".join(part.text for part in word.parts if type(part) is Literal and not part.quoted)
    last = word.parts[-1] if word.parts else None
    if type(last) is not Literal or last.quoted or bare.count("}") <= bare.count("{"):
        return word, end
    rest = (Literal(last.text[:-1]),) if len(last.text) > 1 else ()
    return Word(word.parts[:-1] + rest), end - 1


def _read_into(parts: list[Part], source: Source, position: int, context: Context) -> int:
    text, quoted = source.text, context.quoted
    open_brackets = 0
    while True:
        if run := context.ordinary(text, position):
            parts.append(Literal(run[0], quoted))
            position = run.end()
        character = text[position : position + 1]
        substitutes_process = not quoted and character in "<>" and text.startswith("(", position + 1)
        if not character or (character in context.stops and not open_brackets and not substitutes_process):
            return position
        if source.state.exhausted():
            return len(text)
        if substitutes_process:
            body, position = source.read_commands(source, position + 2, ")")
            parts.append(tree.ProcessSubstitution(body, writable=character == ">"))
        elif reader := _READERS.get(character):
            position = reader(parts, source, position, context)
        else:
            open_brackets += (character == context.opener) - (character in context.stops)
            if open_brackets > limits.MAX_NESTING:
                source.state.limit = limits.TOO_DEEP
            parts.append(Literal(character, quoted))
            position += 1


def _backslash(parts: list[Part], source: Source, position: int, context: Context) -> int:
    escaped = source.text[position + 1 : position + 2]
    if escaped != "\n" and (escaped or not source.zsh):
        is_escape = escaped and (not context.quoted or escaped in context.escapes)
        parts.append(Literal(escaped if is_escape else "\\" + escaped, quoted=True))
    return position + 1 + len(escaped)


def _single_quotes(parts: list[Part], source: Source, position: int, context: Context) -> int:
    if context.quoted and source.zsh:
        parts.append(Literal("'", quoted=True))
        return position + 1
    end = source.text.find("'", position + 1)
    end = len(source.text) if end < 0 else end
    if context.quoted:
        # As in "${x:-'$(date)'}": bash pairs the quotes, but keeps them and expands what they hold.
        held = source.text[position : end + 1]
        inside = contexts.DOCUMENT if held.count('"') % 2 else contexts.KEPT_SINGLE_QUOTES
        _read_into(parts, source.inner(held, position), 0, inside)
    else:
        parts.append(Literal(source.text[position + 1 : end], quoted=True))
    return source.close(end, "'", position)


def _double_quotes(parts: list[Part], source: Source, position: int, context: Context) -> int:
    count = len(parts)
    end = _read_into(parts, source, position + 1, contexts.DOUBLE_QUOTES)
    if len(parts) == count:
        parts.append(Literal("", quoted=True))
    return source.close(end, '"', position)


def _backticks(parts: list[Part], source: Source, position: int, context: Context) -> int:
    code = _escaped_up_to("`", source, position + 1)
    escape = _QUOTED_BACKTICK_ESCAPE if context is contexts.DOUBLE_QUOTES else _BACKTICK_ESCAPE
    body, _ = source.read_commands(source.inner(escape.sub(r"\1", code), position), 0, "")
    parts.append(tree.Substitution(body, context.quoted))
    return source.close(position + 1 + len(code), "`", position)


def _dollar(parts: list[Part], source: Source, position: int, context: Context) -> int:
    dollar = _DOLLAR.match(source.text, position)
    assert dollar
    opener, start = dollar[1], dollar.start(1)
    if opener == '"' and context.quotes and not source.zsh:
        return start  # a string to translate is otherwise an ordinary one
    if opener == "'" and context.quotes and not (source.zsh and context.quoted):
        return _escaped_string(parts, source, start, context)
    if opener.startswith(("(", "{", "[")):
        part, end = _bracketed(source, start, opener, context.quoted)
    else:
        part, end = _bare_parameter(source, start, context.quoted)
    parts.append(part)
    return end


def _escaped_string(parts: list[Part], source: Source, position: int, context: Context) -> int:
    body = _escaped_up_to("'", source, position + 1)
    text = decode_escapes(body, source.zsh)
    if context.quoted:  # as in "${x:-$'…'}", where bash expands the decoded text
        _read_into(parts, source.inner(text, position), 0, contexts.DOCUMENT)
    else:
        parts.append(Literal(text, quoted=True))
    return source.close(position + 1 + len(body), "'", position)


def _bracketed(source: Source, start: int, opener: str, quoted: bool) -> tuple[Part, int]:
    part: Part
    depth = source.state.depth
    source.state.depth += 1
    if opener == "{":
        part, end = _braced_parameter(source, start + 1, quoted)
    elif opener == "[":
        expression, end = read_in(source, start + 1, contexts.SUBSCRIPT)
        part, end = tree.Arithmetic(expression), source.close(end, "]", start)
    elif opener.endswith("(", 1) and (arithmetic := read_arithmetic(source, start + len(opener))):
        part, end = tree.Arithmetic(arithmetic[0]), arithmetic[1]
    else:
        source.state.depth = depth  # a list of commands counts its own level
        inside, closer = (start + 1, ")") if opener[0] == "(" else (start + 2, "}")  # bash 5.3's `${ list; }`
        body, end = source.read_commands(source, inside, closer)
        part = tree.Substitution(body, quoted)
    source.state.depth = depth
    return part, end


def _bare_parameter(source: Source, start: int, quoted: bool) -> tuple[Part, int]:
    """Reads what follows a `$` with no bracket."""
    head = (_ZSH_BARE if source.zsh else _BARE).match(source.text, start)
    if not head:
        return Literal("$", quoted), start
    name, end = head["name"].replace("\\\n", ""), head.end()
    if not source.zsh:
        return Parameter(name, quoted), end
    index = None
    operator = _PREFIX_OPERATORS.get(head["prefix"], "other") if head["prefix"] else ""
    if _ZSH_SUBSCRIPT.match(source.text, end):
        index, end = read_subscript(source, end)
    if modifiers := _ZSH_MODIFIERS.match(source.text, end):
        operator = modifiers[0] if modifiers[0] in _MODELLED_MODIFIERS and not operator else "other"
        end = modifiers.end()
    return Parameter(name, quoted, operator, (), index), end


def _braced_parameter(source: Source, start: int, quoted: bool) -> tuple[Part, int]:
    """Reads what follows `${`."""
    head = _HEAD.match(source.text, start)
    assert head
    name, prefix, position = head["name"].replace("\\\n", ""), head["prefix"], head.end()
    index = None
    if source.text.startswith("[", position):
        index, position = read_subscript(source, position)
    found = (_ZSH_OPERATOR if source.zsh else _OPERATOR).match(source.text, position)
    assert found
    operator = found[0]
    operands, position = _read_operands(source, found.end(), operator, quoted)
    end = source.close(position, "}", start)

    if "e" in _FLAG_ARGUMENT.sub("", head["flags"] or ""):  # zsh expands the value once more
        value = Word((Literal(": ", quoted=True), Parameter(name, True, operator, operands, index)))
        code = evaluated(value, source.text[start - 2 : end], source.line_at(start))
        return unmodelled(code, name=name, quoted=quoted), end
    if head["flags"] or not name or (operands and not operator):
        operator = "other"
    elif prefix:
        lists_keys = prefix == "!" and index is not None
        operator = "other" if operator or lists_keys else _PREFIX_OPERATORS.get(prefix, "other")
    return Parameter(name, quoted, operator, operands, index), end


def read_subscript(source: Source, start: int) -> tuple[Word, int]:
    source.state.depth += 1
    index, end = read_in(source, start + 1, contexts.SUBSCRIPT)
    source.state.depth -= 1
    return index, source.close(end, "]", start)


def _read_operands(source: Source, start: int, operator: str, quoted: bool) -> tuple[tuple[Word, ...], int]:
    if operator in _MODELLED_MODIFIERS or (not operator and source.text.startswith("}", start)):
        return (), start
    unquoted = contexts.ZSH_OPERAND if source.zsh and not quoted else contexts.OPERAND
    if operator == ":":
        first, second = contexts.OFFSET, contexts.QUOTED_OPERAND
    elif operator.startswith("/"):
        first = contexts.SEARCH_PATTERN
        second = contexts.QUOTED_OPERAND if source.zsh and quoted else unquoted
    else:
        # A pattern keeps its wildcards and its own quoting inside double quotes.
        is_pattern = operator.startswith(("#", "%", "^", ","))
        first = second = contexts.QUOTED_OPERAND if quoted and not is_pattern else unquoted
    operand, end = read_in(source, start, first)
    if not source.text.startswith(("/", ":"), end):
        return (with_tildes(operand),), end
    other, end = read_in(source, end + 1, second)
    return (with_tildes(operand), with_tildes(other)), end


def _escaped_up_to(quote: str, source: Source, start: int) -> str:
    body = _ESCAPED_UP_TO[quote].match(source.text, start)
    return body[0] if body else ""


_READERS = {"\\": _backslash, "'": _single_quotes, '"': _double_quotes, "`": _backticks, "$": _dollar}
