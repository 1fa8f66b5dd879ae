"""Expanding words into a command's arguments, as the shell would: braces, splitting and wildcards."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.context.state import Value, items
from shellguard.analysis.context.values import made_from
from shellguard.analysis.limits import MOST_WORDS, LimitReached
from shellguard.analysis.words.arrays import is_joined
from shellguard.analysis.words.braces import Parts, expand_braces, has_braces
from shellguard.analysis.words.fields import BLANKS, Fields, separators_in, with_wildcards
from shellguard.analysis.words.texts import TextExpander
from shellguard.syntax import tree

_SPECIAL = re.compile(r"[*?\[{]")


def _hides_braces(part: tree.Part) -> bool:
    """Looking for braces, bash takes the apostrophe in "${x:-"it's"}" for the start of a quote."""
    inner = (one for word in getattr(part, "operands", ()) for one in word.parts)
    return any("'" in one.text if type(one) is tree.Literal else _hides_braces(one) for one in inner)


class Expander(TextExpander):
    """Expands the words of one command."""

    __slots__ = ()

    def fields(self, word: tree.Word) -> list[str]:
        parts = word.parts
        only = parts[0] if len(parts) == 1 else None
        if type(only) is tree.Literal and (only.quoted or not _SPECIAL.search(only.text)):
            return [only.text]
        if has_braces(parts):
            found = self._braced_fields(self._brace_variants(parts))
            return [made_from(*found)] if any(map(_hides_braces, parts)) else found
        fields = Fields()
        self._add(parts, fields)
        return self._finished(fields)

    def _finished(self, fields: Fields) -> list[str]:
        found = fields.finish()
        self.scope.spend(fields.size + len(found))
        return found

    def _braced_fields(self, variants: list[Parts]) -> list[str]:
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
        return [made_from(*found)] if braces_last and len(found) != len(variants) else found

    def _brace_variants(self, parts: Parts) -> list[Parts]:
        try:
            return expand_braces(parts)
        except LimitReached as limit:  # the command's other words may still be blocked
            self.scope.trace.problem = str(limit)
            return [(tree.Literal(marks.UNKNOWN),)]

    def all_fields(self, words: Iterable[tree.Word]) -> list[str]:
        found: list[str] = []
        for word in words:
            found += self.fields(word)
            self.bound_count(found)
        return found

    def bound_count(self, fields: list[str]) -> None:
        if len(fields) > MOST_WORDS:
            raise self.scope.overrun(f"A command in it expands past the limit of {MOST_WORDS:,} words.")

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
                self.scope.bound(fields.size)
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
        if isinstance(value, tuple) and (is_joined(part) or is_resplit):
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
