"""The facts about a command that the model weighs."""

from shellguard.judge.builtin.words import Lexicon
from shellguard.judge.seam import Shown


def features(command: Shown, lexicon: Lexicon) -> set[str]:
    found = set()
    verb = ""
    for place, argument in enumerate(command):
        role = "program" if place == 0 else "option" if argument.startswith("-") else "word"
        for word in lexicon.words(argument):
            found.add(f"{role}={word}")
            if kind := lexicon.verbs.get(word):
                found.add(f"{role}:{kind} after {verb}")
                verb = verb or kind
            if kind := lexicon.nouns.get(word) or lexicon.modifiers.get(word):
                found.update((f"{role}:{kind}", f"{kind} after {verb}"))
    return found
