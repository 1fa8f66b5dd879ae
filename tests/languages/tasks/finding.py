from functools import cache

import msgspec
import rtoml

from shellguard import locations, marks
from shellguard.languages.tasks import find_steps
from shellguard.policy.schema import RuleFile
from shellguard.programs.registry import Programs


@cache
def _programs():
    paths = [locations.RULES / name for name in ("tasks.toml", "packages.toml")]
    files = [msgspec.convert(rtoml.load(path), RuleFile) for path in paths]
    return Programs({name: program for file in files for name, program in file.program.items()})


def steps(line, files, cwd="/app", **environment):
    invocation = _programs().read(tuple(line.split()))
    read = {f"/app/{name}": text for name, text in files.items()}.get
    kind = invocation.description.tasks
    return find_steps(kind, invocation, cwd, read, lambda name: environment.get(name, marks.UNSET))


def commands(line, files, **environment):
    found = steps(line, files, **environment)
    return found and [marks.shown(step.text.replace(marks.UNSET, "<unset>")) for step in found]
