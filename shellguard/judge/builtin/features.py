"""The facts about a command that the model weighs. Each is a string, such as "destroy & noun:disk"."""

from collections.abc import Iterator
from itertools import pairwise

from shellguard.judge.builtin.action import NO_VERB, Verb, find_verbs, main_verb
from shellguard.judge.builtin.outline import Name, Outline, Role, outline
from shellguard.judge.builtin.words import Lexicon
from shellguard.judge.interface import Shown

_QUESTIONS = (("--version",), ("-V",), ("/?",), ("-?",))  # as the only argument
_INERT_OPTIONS = (["help"], ["no", "act"], ["no", "action"], ["no", "op"], ["what", "if"])
_FILE_KINDS = ("file", "media", "image", "archive")
_OUTPUT_OPTIONS = ("o", "out", "output", "outfile")
_DEEPEST_SUBCOMMAND = 3
_LONGEST_PROGRAM = 24
_GRAM = 4


def features(command: Shown, lexicon: Lexicon) -> set[str]:
    parts = outline(command, lexicon)
    if command[1:] in _QUESTIONS or any(_is_inert(name, lexicon) for name in parts.names):
        return {"inert"}
    verbs = list(find_verbs(parts, lexicon))
    main = main_verb(verbs)
    found = {
        *_of_action(main),
        *_of_words(parts, main, lexicon),
        *_of_arguments(parts, main),
        *_of_program(parts, main),
    }
    # A noun or a flag means little alone: what counts is what the verb does with it.
    for fact in {*_context(parts, main, lexicon), *_other_verbs(verbs, main)}:
        found.update((fact, f"{main.kind} & {fact}", f"{main.group} && {fact}"))
    return found


def _is_inert(name: Name, lexicon: Lexicon) -> bool:
    """An option that asks for help or a dry run."""
    if name.role is not Role.OPTION:
        return False
    is_dry = not name.is_negated and "dry" in map(lexicon.modifiers.get, name.words)
    return is_dry or name.words in _INERT_OPTIONS


def _of_action(main: Verb) -> Iterator[str]:
    yield from (f"does:{main.group}", f"verb:{main.kind}", f"verb={main.word}")
    yield from (f"verb:{main.kind} {main.role}", f"verb={main.word} {main.role}")
    yield f"verb:{main.kind} {main.role} {'first' if main.leads else 'inner'}"


def _is_object(name: Name, main: Verb) -> bool:
    """Probably a name that the user chose, rather than one that the program defines."""
    if name.role is Role.OPTION:
        return False
    follows_verb = main is not NO_VERB and main.role is not Role.OPTION and name.place > main.place
    return follows_verb or name.role is Role.VALUE or name.place > _DEEPEST_SUBCOMMAND


def _of_words(parts: Outline, main: Verb, lexicon: Lexicon) -> Iterator[str]:
    path = []
    for name in parts.names:
        if name.is_negated:
            yield from (f"no={word}" for word in name.words[1:])
            continue
        for word in filter(lexicon.word_class, name.words) if _is_object(name, main) else name.words:
            yield f"{name.role}={word}"
            if name.role is not Role.PROGRAM:
                yield f"word={word}"
        yield from (f"pair={first} {second}" for first, second in pairwise(name.words))
        if name.role in (Role.PROGRAM, Role.COMMAND) and name.place <= _DEEPEST_SUBCOMMAND:
            path.append(lexicon.word_class(name.words[-1]) or "?")
    yield from (f"path:{first} {second}" for first, second in pairwise(path))


def _of_arguments(parts: Outline, main: Verb) -> Iterator[str]:
    kinds = {operand.kind for operand in parts.operands}
    for letter in set(parts.letters):
        yield from (f"-{letter}", f"{main.group} && -{letter}")
        yield from (f"-{letter} & operand:{kind}" for kind in kinds)
    for operand in parts.operands:
        yield f"{operand.option} > {operand.kind}" if operand.option else f"{main.group} > {operand.kind}"
    shape = [operand.kind for operand in parts.operands if operand.kind != "name"]
    yield f"{main.group} && shape:{' '.join(shape[:3])}"


def _of_program(parts: Outline, main: Verb) -> Iterator[str]:
    """What is known of this very program, and of those with like names."""
    program = parts.program[:_LONGEST_PROGRAM]
    spelling = f"^{program}$"
    yield from (f"~{spelling[start : start + _GRAM]}" for start in range(len(spelling) - _GRAM + 1))
    yield from (f"~{spelling[:3]}", f"~{spelling[-3:]}")
    yield from (f"@{program}", f"@{program} does:{main.group}")
    yield from (f"@{program} -{letter}" for letter in parts.letters)
    yield from (f"@{program} operand:{operand.kind}" for operand in parts.operands if operand.kind != "name")
    for name in parts.names[1:]:
        if name.role is Role.OPTION or name.place <= _DEEPEST_SUBCOMMAND:
            yield from (f"@{program} {word}" for word in name.words)


def is_own_word(feature: str) -> bool:
    """Whether it is about one program with one of its subcommands or options."""
    return feature.startswith("@") and " " in feature and " operand:" not in feature


def _context(parts: Outline, main: Verb, lexicon: Lexicon) -> Iterator[str]:
    if parts.is_script:
        yield "script"
    if not (parts.letters or parts.operands or parts.names[1:]):
        yield "bare"
    yield from (f"operand:{operand.kind}" for operand in parts.operands)
    if _names_an_output(parts):
        yield "output"
    for name in parts.names:
        if name.is_negated:
            yield from (f"no:{lexicon.word_class(word) or '?'}" for word in name.words[1:])
            continue
        for word in name.words:
            if word != main.word and (noun := lexicon.noun_class(word)):
                yield f"noun:{noun}"
            if modifier := lexicon.modifiers.get(word):
                yield f"{'flag' if name.role is Role.OPTION else 'modifier'}:{modifier}"


def _names_an_output(parts: Outline) -> bool:
    """As in `in.pdf out.pdf` or `-o out.pdf`: the result goes to a new file, and the input stays."""
    files = [operand for operand in parts.operands if operand.kind in _FILE_KINDS]
    return len(files) > 1 or any(operand.option in _OUTPUT_OPTIONS for operand in files)


def _other_verbs(verbs: list[Verb], main: Verb) -> Iterator[str]:
    for verb in verbs:
        if verb is not main and (verb.role is Role.OPTION or verb.place <= main.place + 1):
            side = "option" if verb.role is Role.OPTION else "before" if verb.place <= main.place else "after"
            yield f"{side}:{verb.kind}"
