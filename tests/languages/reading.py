from shellguard import marks
from shellguard.languages import read_code
from shellguard.languages.steps import Include, ShellText, Statement

_NAMED_MARKS = {marks.DOWNLOADED: "<download>", marks.SECRET: "<secret>", marks.CREDENTIAL: "<credential>"}


def found(language, code, *arguments):
    """Each step as one string: a statement's kind, `$ shell text`, or a program's words."""
    return [_spelled(step) for step in read_code(language, code, "/home/sam", arguments)]


def printed(language, code, file=marks.UNKNOWN):
    """The steps whose output is the program's own."""
    return [_spelled(step) for step in read_code(language, code, "/home/sam", (), file) if step.prints]


def _spelled(step):
    if isinstance(step, Statement):
        return step.kind
    if isinstance(step, Include):
        return f"include {step.path}"
    text = f"$ {step.text}" if isinstance(step, ShellText) else " ".join(step.argv)
    for mark, name in _NAMED_MARKS.items():
        text = text.replace(mark, name)
    return marks.shown(text)
