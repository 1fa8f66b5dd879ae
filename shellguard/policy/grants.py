"""What an approval or a pass covers: the commands that were found in the line, each in its folder."""

from fnmatch import fnmatchcase

from shellguard import marks
from shellguard.analysis.calls import Call
from shellguard.request import Fingerprint


def fingerprint(call: Call) -> Fingerprint:
    fed_code = (call.stdin,) if call.statements and call.stdin else ()  # `psql < x` is about what x says
    return (call.cwd, *call.invocation.argv, *fed_code)


def covers(granted: frozenset[Fingerprint], call: Call) -> bool:
    if not granted:
        return False
    asked = fingerprint(call)
    return asked in granted or any(_stands_for(one, asked) for one in granted)


def _stands_for(granted: Fingerprint, asked: Fingerprint) -> bool:
    """A nested shell sees the real values where the approved line had wildcards or unknown ones."""
    if granted[1] != asked[1] or not any(map(marks.has_mark, granted)):
        return False
    pattern = "\0".join(granted).replace(marks.DESCEND + "/", marks.DESCEND)
    return fnmatchcase("\0".join(asked), marks.as_pattern(pattern))
