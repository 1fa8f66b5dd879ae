"""Which of a command's verbs says what it does."""

from collections.abc import Iterator

from msgspec import Struct

from shellguard.judge.builtin.outline import Outline, Role
from shellguard.judge.builtin.words import Lexicon

# These name the lexicon's verb classes. Those that can do harm stand in order, the riskiest first.
_LOSING = ("destroy", "delete", "remove", "reset", "format", "halt", "prune", "clear", "flash", "overwrite")
_HARMFUL = (*_LOSING, "reveal", "disable", "expose", "clean", "sync", "repair", "uninstall", "emit")
_GROUPS = (
    dict.fromkeys(_LOSING, "loses") | dict.fromkeys(("reveal", "emit", "list"), "shows") | {"none": "none"}
)
# What follows one of these is its object, even if it reads like a verb: `snapshot create pre_delete`.
_TAKE_OBJECTS = frozenset({"list", "plan", "create", "install", "emit"})
# After one of these, neither a word nor an option is an order: `help delete`, `test --clear`.
_QUOTING = frozenset({"help", "test"})

_RANKS = {kind: rank for rank, kind in enumerate(_HARMFUL)}
_HARMLESS = len(_RANKS)
_REACH = 2  # how many names after one verb another may still be the real subcommand


class Verb(Struct, frozen=True):
    word: str
    kind: str
    role: Role
    place: int  # how many names lie before it, options and their values aside
    leads: bool  # the first word of its name
    doubtful: bool  # may be a noun, an option's value or a chance part of the program's name

    @property
    def rank(self) -> int:
        return _RANKS.get(self.kind, _HARMLESS)

    @property
    def group(self) -> str:
        return _GROUPS.get(self.kind, "other")


NO_VERB = Verb("", "none", Role.COMMAND, 0, leads=True, doubtful=True)


def find_verbs(outline: Outline, lexicon: Lexicon) -> Iterator[Verb]:
    for name in outline.names:
        for index, word in enumerate(() if name.is_negated else name.words):
            if kind := lexicon.verbs.get(word):
                doubtful = word in lexicon.nouns or name.role in (Role.PROGRAM, Role.VALUE)
                yield Verb(word, kind, name.role, name.place, index == 0, doubtful)


def main_verb(verbs: list[Verb]) -> Verb:
    """The first verb, unless a later one or an option overrules it."""
    main = NO_VERB
    for verb in verbs:
        if verb.role is not Role.OPTION and (main is NO_VERB or _overrules(verb, main)):
            main = verb
    riskiest = min(filter(_is_action_option, verbs), key=lambda verb: verb.rank, default=NO_VERB)
    is_settled = main.group == "loses" or main.kind in _QUOTING or (main.kind == "list" and not main.doubtful)
    return riskiest if main is NO_VERB or (riskiest.group == "loses" and not is_settled) else main


def _is_action_option(verb: Verb) -> bool:
    # --format nearly always chooses how to print.
    return verb.role is Role.OPTION and verb.kind != "format" and (verb.leads or verb.rank < _HARMLESS)


def _overrules(later: Verb, earlier: Verb) -> bool:
    if later.place > earlier.place + _REACH or earlier.group == "loses" or earlier.kind in _QUOTING:
        return False
    if later.kind == "help":
        return later.place == earlier.place  # Get-Help
    if later.rank < earlier.rank:
        return earlier.doubtful or earlier.kind not in _TAKE_OBJECTS
    return earlier.doubtful and not later.doubtful and earlier.rank == _HARMLESS
