"""Expands words as the shell would, with marks for what only running the line could tell."""

import os.path
import re
from collections.abc import Iterable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import REMOTE_HOME
from shellguard.analysis.context.processes import in_subshell
from shellguard.analysis.context.scope import Scope, Stream
from shellguard.analysis.context.state import ARGUMENTS, FOREIGN_EXPANSION, State, merge
from shellguard.analysis.context.values import unknown_from
from shellguard.analysis.context.variables import Value, items
from shellguard.analysis.limits import MOST_WORDS, LimitReached
from shellguard.analysis.words import parameters
from shellguard.analysis.words.arithmetic import computed, run_subscripts, targets_in
from shellguard.analysis.words.braces import Parts, expand_braces, has_braces
from shellguard.analysis.words.fields import (
    BLANKS,
    Fields,
    separators_in,
    with_plain_brackets,
    with_wildcards,
)
from shellguard.syntax import tree

_NAME = re.compile(r"[A-Za-z_]\w*|\d+")
_ONE_WORD = re.compile(r"[\w./-]*").fullmatch
_TILDE_VARIABLES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
_DEFAULTING = frozenset({"-", ":-", "=", ":=", "?", ":?", "+", ":+"})
_SPECIAL = re.compile(r"[*?\[{]")


def _hides_braces(part: tree.Part) -> bool:
    """Looking for braces, bash takes the apostrophe in "${x:-"it's"}" for the start of a quote."""
    inner = (one for word in getattr(part, "operands", ()) for one in word.parts)
    return any("'" in one.text if type(one) is tree.Literal else _hides_braces(one) for one in inner)


def _under_foreign_options(value: Value, part: tree.Parameter) -> Value:
    """Under options that are not modelled, only one plain word is sure to stay as it is."""
    is_plain = not isinstance(value, tuple) and part.index is None and part.name not in ("@", "*")
    return value if is_plain and _ONE_WORD(str(value)) else unknown_from(*items(value))


class Expander:
    """Expands the words of one command. `state` follows what they assign, as `${x:=1}` does."""

    __slots__ = ("readers", "scope", "state", "substitution")

    def __init__(self, state: State, scope: Scope) -> None:
        self.state = state
        self.scope = scope
        self.readers: tuple[tuple[str, tree.Node], ...] = ()  # each `>( )`, by the name it was given
        self.substitution = (True, False)  # whether the last one can succeed, and whether it can fail

    def fields(self, word: tree.Word) -> list[str]:
        parts = word.parts
        only = parts[0] if len(parts) == 1 else None
        if type(only) is tree.Literal and (only.quoted or not _SPECIAL.search(only.text)):
            return [only.text]
        if has_braces(parts):
            found = self._braced_fields(parts)
            return [unknown_from(*found)] if any(map(_hides_braces, parts)) else found
        fields = Fields()
        self._add(parts, fields)
        return self._finished(fields)

    def _finished(self, fields: Fields) -> list[str]:
        found = fields.finish()
        self.scope.spend(fields.size + len(found))
        return found

    def _braced_fields(self, parts: Parts) -> list[str]:
        try:
            variants = expand_braces(parts)
        except LimitReached as limit:  # the command's other words may still be blocked
            self.scope.trace.problem = str(limit)
            return [marks.UNKNOWN]
        fields, before = Fields(), self.state
        braces_last = len(variants) > 1 and self.scope.dialect == "zsh"
        for variant in variants:
            if braces_last:  # zsh expands the rest of the word once, and keeps an empty variant
                self.state = before
                fields.add("")
            self._add(variant, fields)
            fields.end()
        found = self._finished(fields)
        # Where an expansion gives several words, zsh's braces only apply to one of them.
        return [unknown_from(*found)] if braces_last and len(found) != len(variants) else found

    def all_fields(self, words: Iterable[tree.Word]) -> list[str]:
        found: list[str] = []
        for word in words:
            found += self.fields(word)
            self.check_count(found)
        return found

    def check_count(self, fields: list[str]) -> None:
        if len(fields) > MOST_WORDS:
            raise self.scope.limit_error(f"A command in it expands past the limit of {MOST_WORDS:,} words.")

    def _add(self, parts: Parts, fields: Fields, splits_literals: bool = False) -> None:
        for part in parts:
            quoted = getattr(part, "quoted", True)
            if type(part) is not tree.Literal:
                value = self._parameter(part) if type(part) is tree.Parameter else self._value(part)
                if type(part) is tree.Parameter and part.operator == "except":
                    fields.add(marks.SOME)
                elif isinstance(value, tree.Word):
                    self._add_operand(value, quoted, fields)
                elif quoted and not isinstance(value, tuple):
                    fields.add(value or "")
                else:
                    self._add_items(part, value, quoted, fields)
                self.scope.check_size(fields.size)
            elif quoted:
                fields.add(part.text)
            elif splits_literals:
                fields.add_split(part.text, separators_in(self.state), self._is_globbing)
            else:
                fields.add(with_wildcards(part.text) if self._is_globbing else part.text)

    @property
    def _is_globbing(self) -> bool:
        return "noglob" not in self.state.options

    def _add_items(self, part: tree.Part, value: Value, quoted: bool, fields: Fields) -> None:
        """An array, or a value that may split."""
        is_zsh, separators = self.scope.dialect == "zsh", separators_in(self.state)
        delimiters = tuple((separators or "").strip(BLANKS))
        # bash splits the items together, so other separators than blanks can fall between them, or none.
        is_resplit = not (quoted or is_zsh) and (delimiters or separators == "")
        if isinstance(value, tuple) and (parameters.is_joined(part) or is_resplit):
            value = self._as_text(part, value)
        for position, item in enumerate(items("" if value is None else value)):
            if position:
                fields.end()
            if quoted or (is_zsh and item and type(part) is tree.Parameter):
                fields.add(item)
                continue
            fields.add_split(item, separators, self._is_globbing and not is_zsh)
            if is_zsh and item.rstrip().endswith(delimiters):
                fields.add("")  # zsh keeps the empty field after a last separator

    def _add_operand(self, operand: tree.Word, quoted: bool, fields: Fields) -> None:
        """The word in `${x:-word}` keeps its own quoting."""
        if quoted:
            fields.add("")
        parts = tuple(
            replace(part, quoted=True) if quoted and hasattr(part, "quoted") else part
            for part in operand.parts
        )
        self._add(parts, fields, splits_literals=self.scope.dialect != "zsh")

    def text(self, word: tree.Word, as_pattern: bool = False) -> str:
        """The word as one value, as in an assignment."""
        pieces, size = [], 0
        for part in word.parts:
            if type(part) is tree.Literal:
                pieces.append(with_wildcards(part.text) if as_pattern and not part.quoted else part.text)
                continue
            value = self._as_text(part, self._value(part))
            if as_pattern and self.scope.dialect == "bash" and not getattr(part, "quoted", True):
                value = unknown_from(value) if "\\" in value else with_wildcards(value)
            pieces.append(value)
            self.scope.check_size(size := size + len(value))
        return with_plain_brackets("".join(pieces)) if as_pattern else "".join(pieces)

    def arithmetic(self, word: tree.Word) -> str:
        text = self.text(word)
        if self.state.may_have("nounset"):
            self.scope.may_exit(self.state)
        run_subscripts([text], self.state, self.scope)
        self.state = computed(targets_in(text), self.state, self.scope)
        return marks.UNKNOWN

    def _as_text(self, part: tree.Part, value: Value) -> str:
        if not isinstance(value, tuple):
            return value or ""
        separators = separators_in(self.state)
        if len(value) < 2 or separators == BLANKS:
            return " ".join(value)
        is_sure = separators is not None and parameters.is_joined(part)
        return (separators or "")[:1].join(value) if is_sure else unknown_from(*value)

    def _value(self, part: tree.Part) -> Value:
        match part:
            case tree.Parameter():
                value = self._parameter(part)
                return self.text(value) if isinstance(value, tree.Word) else value
            case tree.Substitution(body):
                scope = self.scope.inside("$( )").capturing()
                result = in_subshell(body, self._without_errexit(), scope)
                self.substitution = (result.ok is not None, result.failed is not None)
                text = scope.out.text.rstrip("\n")
                if scope.dialect == "bash":  # which drops NULs, while zsh may split at them
                    return text.replace("\0", "").rstrip("\n")
                return unknown_from(text) if "\0" in text else text
            case tree.ProcessSubstitution():
                return self._process(part)
            case tree.Arithmetic(expression):
                return self.arithmetic(expression)
            case tree.Tilde(user):
                return self._tilde(user)
        return part.text

    def _without_errexit(self) -> State:
        """bash turns `set -e` off inside a substitution, and zsh does so in some places."""
        state = self.state
        if self.scope.dialect == "zsh" or "errexit" not in state.options:
            return state.with_uncertain("errexit")
        return replace(state, options=state.options - {"errexit"})

    def _process(self, part: tree.ProcessSubstitution) -> str:
        scope = self.scope
        if not part.writable:
            reader = scope.inside("<( )").capturing()
            in_subshell(part.body, self.state, reader)
            return scope.trace.files.pipe(scope.host, reader.out.text)
        self._feed(part.body, marks.UNKNOWN)
        path = scope.trace.files.pipe(scope.host, "")
        self.readers += ((path, part.body),)
        return path

    def _feed(self, reader: tree.Node, text: str) -> None:
        in_subshell(reader, self.state, replace(self.scope.inside(">( )"), stdin=Stream([text])))

    def feed_readers(self) -> None:
        """Once the command has run, it is known what each `>( )` was given."""
        for path, reader in self.readers:
            if text := self.scope.trace.files.written(self.scope.host, path):
                self._feed(reader, text)

    def _tilde(self, user: str) -> str:
        if user in _TILDE_VARIABLES:
            return "".join(items(self.scope.variable(_TILDE_VARIABLES[user], self.state))) or marks.UNKNOWN
        if self.scope.host != "here":
            return REMOTE_HOME
        home = os.path.expanduser("~" + user) if user.isascii() and user.isprintable() else "~"
        return f"/home/{user}" if home.startswith("~") else home

    def _lookup(self, name: str, index: tree.Word | None, is_bare: bool = True) -> Value:
        if name in ("@", "*", "#") or (name.isdecimal() and int(name[:9])):
            arguments = items(self.scope.variable(ARGUMENTS, self.state))
            return parameters.picked(arguments, name, first=1)
        value = self.scope.variable(name, self.state, is_bare)
        if index is not None:
            run_subscripts([position := self.text(index)], self.state, self.scope)
            return parameters.subscripted(value, position, self.scope.dialect)
        if isinstance(value, tuple):
            return value if self.scope.dialect == "zsh" else value[0] if value else None
        return value

    def _parameter(self, part: tree.Parameter) -> Value | tree.Word:
        value = self._lookup(part.name, part.index, part.operator not in _DEFAULTING)
        if isinstance(value, tuple):
            self.scope.spend(sum(map(len, value)))
        if self.scope.dialect == "zsh" and self.state.may_have(FOREIGN_EXPANSION):
            value = _under_foreign_options(value, part)
        operator = part.operator
        if operator in _DEFAULTING:
            return self._defaulted(part, value)
        if self.state.may_have("nounset") and (value is None or marks.has_opaque("".join(items(value)))):
            self.scope.may_exit(self.state)
        if not operator:
            return value
        takes_pattern = operator[0] in "#%/"
        operands = [
            self._optional_text(word, takes_pattern and not at) for at, word in enumerate(part.operands)
        ]
        if operator == "length":
            return marks.UNKNOWN if part.index and isinstance(value, str) else parameters.length(value)
        if operator == "indirect":
            names_one = isinstance(value, str) and not operands and _NAME.fullmatch(value)
            return self._lookup(str(value), None) if names_one else marks.UNKNOWN
        if not isinstance(value, tuple):
            return parameters.transformed(value or "", operator, operands)
        if operator == ":":
            listed = (marks.UNKNOWN, *value) if part.name in ("@", "*") else value
            is_known = parameters.is_slice(operands) and not any(map(marks.has_mark, value))
            return parameters.sliced(listed, operands) if is_known else unknown_from(*value)
        if operator == "other" or (self.scope.dialect == "zsh" and parameters.is_joined(part)):
            return unknown_from(*value, *operands)
        return tuple(parameters.transformed(item, operator, operands) for item in value)

    def _optional_text(self, word: tree.Word, as_pattern: bool = False) -> str:
        """A word that the shell may not expand at all."""
        before = self.state
        text = self.text(word, as_pattern)
        self.state = merge(before, self.state) or before
        return text

    def _defaulted(self, part: tree.Parameter, value: Value) -> Value | tree.Word:
        operand = part.operands[0] if part.operands else tree.Word(())
        if self.scope.dialect == "zsh" and has_braces(operand.parts):  # which zsh expands there
            operand = tree.Word((*operand.parts, tree.Literal(marks.UNKNOWN)))
        kind, counts_empty, text = part.operator[-1], part.operator[0] == ":", " ".join(items(value))
        is_missing = parameters.is_missing(value, counts_empty, self.scope.dialect)
        if value == marks.UNSET and not counts_empty and part.name in self.state.variables:
            is_missing = None  # it is set, to what was probably nothing
        if kind == "?" and is_missing is not False:
            self.scope.may_exit(self.state)
        if is_missing is None:
            other = self._optional_text(operand)
            return marks.UNKNOWN if kind == "+" else unknown_from(text, other)
        if kind == "+":
            is_array = isinstance(value, tuple) and self.scope.dialect == "bash"
            return (() if is_array else "") if is_missing else operand
        if not is_missing:
            return value
        if kind == "-":
            return operand
        assigned = self.text(operand)
        if self.scope.dialect == "zsh" and not part.quoted and assigned.split() != [assigned]:
            assigned = assigned and unknown_from(assigned)  # zsh may split it and join it again
        # After `${x:?}` the shell only goes on if there is a value after all.
        self.state = self.state.assign({part.name: assigned if kind == "=" else marks.UNKNOWN})
        return self.scope.variable(part.name, self.state)
