"""What a judge is shown of a call: its words, without the text that is only data."""

import re

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.programs.conditions import fits
from shellguard.programs.selectors import select

TEXT = "<text>"

# Programs that no description covers still take their messages under much the same names.
_MESSAGE_OPTION = re.compile(
    r"-[a-z]?m|--(?:message|msg|body|title|description|comment|notes?|text|subject|reason)"
)


def data_words(call: Call) -> set[str]:
    invocation = call.invocation
    argv, description = invocation.argv, invocation.description
    data = set()
    for word, following in zip(argv, (*argv[1:], ""), strict=True):
        name, equals, attached = word.partition("=")
        if _MESSAGE_OPTION.fullmatch(name) and " " in (value := attached if equals else following):
            data.add(value)
    if description:
        data.update(select(invocation, description.data))
        for spec in description.runs:
            if spec.language != "command" and fits(invocation, spec.when):
                data.update(select(invocation, spec.code))
    return data - {""}


def _without_data(word: str, data: set[str]) -> str:
    if word in data:
        return TEXT
    if word.startswith("-"):  # the value may be attached to its option
        for start in (word.find("=") + 1, *range(2, min(len(word), 6))):
            if word[start:] in data:
                return word[:start] + TEXT
    return word


def shown_words(call: Call, home: str) -> tuple[str, ...]:
    argv = call.invocation.argv
    data = data_words(call)
    words = (argv[0], *(_without_data(word, data) for word in argv[1 : len(argv) - call.wrapped]))
    at_home = home.rstrip("/") + "/"
    return tuple(
        marks.shown("~" + word[len(home) :] if (word + "/").startswith(at_home) else word) for word in words
    )
