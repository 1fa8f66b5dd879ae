from shellguard import marks
from shellguard.analysis.embedded import read_code
from shellguard.analysis.steps import ShellText, Statement


def found(language, code, *arguments):
    """Each step as one string: a statement's kind, `$ shell text`, or a program's words."""
    return [_spelled(step) for step in read_code(language, code, "/home/sam", arguments)]


def _spelled(step):
    if isinstance(step, Statement):
        return step.kind
    text = f"$ {step.text}" if isinstance(step, ShellText) else " ".join(step.argv)
    return marks.shown(text.replace(marks.DOWNLOADED, "<download>"))
