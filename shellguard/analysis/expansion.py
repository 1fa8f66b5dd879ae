"""Expanding words as the shell would, with marks for what only running them could tell."""

import os.path
import re
from collections.abc import Iterable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis import parameters
from shellguard.analysis.braces import expand_braces, has_braces
from shellguard.analysis.fields import Fields, with_plain_brackets, with_wildcards
from shellguard.analysis.limits import MOST_WORDS
from shellguard.analysis.processes import in_subshell
from shellguard.analysis.scope import REMOTE_HOME, Scope, Stream
from shellguard.analysis.state import ARGUMENTS, State, Value
from shellguard.analysis.values import made_from
from shellguard.syntax import tree

_SPECIAL = re.compile(r"[*?\[{]")
_NAME = re.compile(r"[A-Za-z_]\w*|\d+")
_ARITHMETIC_TARGETS = re.compile(
    r"([A-Za-z_]\w*+)\s*+(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))|(?:\+\+|--)\s*(\w+)"
)
_TILDE_VARIABLES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
_DEFAULTING = frozenset({"-", ":-", "=", ":=", "?", ":?", "+", ":+"})


def items(value: Value) -> tuple[str, ...]:
    return () if value is None else (value,) if isinstance(value, str) else value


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
        fields = Fields()
        for variant in expand_braces(parts) if has_braces(parts) else (parts,):
            self._add(variant, fields)
            fields.end()
        return fields.finish()

    def all_fields(self, words: Iterable[tree.Word]) -> list[str]:
        found: list[str] = []
        for word in words:
            found += self.fields(word)
            self.bound_count(found)
        return found

    def bound_count(self, fields: list[str]) -> None:
        if len(fields) > MOST_WORDS:
            raise self.scope.overrun(f"A command in it expands to more than {MOST_WORDS:,} words.")

    def text(self, word: tree.Word, as_pattern: bool = False) -> str:
        """The word as one value, as in an assignment."""
        pieces, size = [], 0
        for part in word.parts:
            value = part.text if type(part) is tree.Literal else " ".join(items(self._value(part)))
            is_live = as_pattern and not getattr(part, "quoted", True)
            pieces.append(with_wildcards(value) if is_live else value)
            self.scope.bound(size := size + len(value))
        return with_plain_brackets("".join(pieces)) if as_pattern else "".join(pieces)

    def arithmetic(self, word: tree.Word) -> str:
        targets = [after or before for after, before in _ARITHMETIC_TARGETS.findall(self.text(word)[:10_000])]
        if targets:
            self.state = self.state.assign(dict.fromkeys(targets, marks.UNKNOWN))
        return marks.UNKNOWN

    def separators(self) -> str:
        value = self.state.stored("IFS")
        return value if isinstance(value, str) and not marks.has_mark(value) else " \t\n"

    def _add(self, parts: tuple[tree.Part, ...], fields: Fields, splits_literals: bool = False) -> None:
        globbing = "noglob" not in self.state.options
        is_zsh = self.scope.dialect == "zsh"
        for part in parts:
            if type(part) is tree.Literal:
                if splits_literals and not part.quoted:
                    fields.add_split(part.text, self.separators(), globbing)
                else:
                    fields.add(with_wildcards(part.text) if globbing and not part.quoted else part.text)
                continue
            quoted = getattr(part, "quoted", True)
            value = self._parameter(part) if type(part) is tree.Parameter else self._value(part)
            if isinstance(value, tree.Word):
                self._add_operand(value, quoted, fields)
                continue
            for position, item in enumerate(items("" if value is None else value)):
                if position:
                    fields.end()
                if quoted or (is_zsh and item and type(part) is tree.Parameter):
                    fields.add(item)
                else:
                    fields.add_split(item, self.separators(), globbing and not is_zsh)
            self.scope.bound(fields.size)

    def _add_operand(self, operand: tree.Word, quoted: bool, fields: Fields) -> None:
        """The word in `${x:-word}` keeps its own quoting."""
        if quoted:
            fields.add("")
        parts = tuple(
            replace(part, quoted=True) if quoted and hasattr(part, "quoted") else part
            for part in operand.parts
        )
        self._add(parts, fields, splits_literals=self.scope.dialect != "zsh")

    def _value(self, part: tree.Part) -> Value:
        match part:
            case tree.Parameter():
                value = self._parameter(part)
                return self.text(value) if isinstance(value, tree.Word) else value
            case tree.Substitution(body):
                scope = self.scope.inside("$( )").capturing()
                result = in_subshell(body, self.state, replace(scope, tested=False))
                self.substitution = (result.ok is not None, result.failed is not None)
                return scope.out.text.rstrip("\n")
            case tree.ProcessSubstitution():
                return self._process(part)
            case tree.Arithmetic(expression):
                return self.arithmetic(expression)
            case tree.Tilde(user):
                return self._tilde(user)
        return part.text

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
            return self._pick(arguments, name, first=1)
        value = self.scope.variable(name, self.state, is_bare)
        if index is not None:
            return self._pick(items(value), self.text(index), first=int(self.scope.dialect == "zsh"))
        if isinstance(value, tuple):
            return value if self.scope.dialect == "zsh" else value[0] if value else None
        return value

    def _pick(self, values: tuple[str, ...], index: str, first: int) -> Value:
        if index == "@":
            return values
        if index == "*":
            return self.separators()[:1].join(values)
        # A wildcard or an unknown value may be any number of items.
        if any(map(marks.has_mark, values)) and (index == "#" or len(values) == 1):
            return marks.UNKNOWN if index == "#" else values[0]
        if index == "#":
            return str(len(values))
        if index.isdecimal() and len(index) < 9 and int(index) >= first:
            return values[int(index) - first] if int(index) - first < len(values) else None
        return made_from(*values)

    def _parameter(self, part: tree.Parameter) -> Value | tree.Word:
        value = self._lookup(part.name, part.index, part.operator not in _DEFAULTING)
        operator = part.operator
        if not operator:
            return value
        if operator in _DEFAULTING:
            return self._defaulted(part, value)
        takes_pattern = operator[0] in "#%/"
        operands = [self.text(word, takes_pattern and not at) for at, word in enumerate(part.operands)]
        if operator == "length":
            is_known = isinstance(value, str | None) and not marks.has_mark(value or "")
            return str(len(value or "")) if is_known else marks.UNKNOWN
        if operator == "indirect":
            names_one = isinstance(value, str) and not operands and _NAME.fullmatch(value)
            return self._lookup(str(value), None) if names_one else marks.UNKNOWN
        if isinstance(value, tuple) and operator == ":":
            listed = (marks.UNKNOWN, *value) if part.name == "@" else value
            return parameters.sliced(listed, operands) if parameters.is_slice(operands) else made_from(*value)
        changed = tuple(parameters.transformed(item, operator, operands) for item in items(value or ""))
        return changed if isinstance(value, tuple) else changed[0]

    def _defaulted(self, part: tree.Parameter, value: Value) -> Value | tree.Word:
        operand = part.operands[0] if part.operands else tree.Word(())
        kind, text = part.operator[-1], "".join(items(value))
        is_missing = value in (None, (), marks.UNSET) or (not text and part.operator[0] == ":")
        if text and text != marks.UNSET and not text.strip(marks.OPAQUE):
            other = self.text(operand)  # it may be empty, and then the operand's substitutions run
            return marks.UNKNOWN * bool(other) if kind == "+" else made_from(text, other)
        if kind == "+":
            return ("" if isinstance(value, str | None) else ()) if is_missing else operand
        if not is_missing:
            return value
        if kind == "-":
            return operand
        assigned = self.text(operand)
        # After `${x:?}` the shell only goes on if there is a value after all.
        self.state = self.state.assign({part.name: assigned if kind == "=" else marks.UNKNOWN})
        return assigned if kind == "=" else marks.UNKNOWN
