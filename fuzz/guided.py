"""A coverage-guided run over parsing, unwrapping, the rules and the daemon's request reader.

Its inputs are only read, never run. Import this before shellguard, so that atheris can trace it.
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["shellguard"]):
    from shellguard.analysis import analyse, limits
    from shellguard.config import Settings
    from shellguard.daemon.transport.message import MalformedRequest, read_message
    from shellguard.daemon.transport.wire import to_text, write_request
    from shellguard.impact import Impact
    from shellguard.policy.catalogue import shipped_families
    from shellguard.policy.exceptions import Exceptions
    from shellguard.policy.review import review
    from shellguard.request import Mode, Request
    from shellguard.workspace import Workspace

from fuzz.differential import SHELLS
from fuzz.lines import line

_CATALOGUE = Settings().catalogue
_LONGEST_INPUT = 300
_GENERATED_SEEDS = 200
_REQUEST = {
    "kind": "terminal",
    "pid": "1",
    "line": "l $x; f",
    "history": "  1  l",
    "env": "TMPDIR=/tmp",
    "aliases": "alias l='ls -l'\nm=$'a\\nb'",
    "functions": "declare -f f",
    "variable": "x",
    "value": "a b",
    "function": "f",
}


def read(data: bytes, home: str) -> None:
    """Bytes that are no request are a line, in a dialect that their length picks."""
    request = Request(to_text(data), f"{home}/project", {"HOME": home}, dialect=SHELLS[len(data) % 2])
    with suppress(MalformedRequest):
        message = read_message(data)
        request = Request(message.lines[0], request.cwd, request.environment, live=message.live)
    started = time.thread_time()
    workspace = Workspace(request.cwd, request.environment)
    plan = analyse(request, _CATALOGUE.programs, workspace)
    review(
        request, Mode.ON, Impact(plan, workspace), _CATALOGUE, Exceptions(frozenset(), frozenset(), workspace)
    )
    if time.thread_time() - started > 3 * limits.MOST_SECONDS:
        raise TimeoutError("the checker ran past its budget")


def _seeds() -> list[bytes]:
    examples = [text for family in shipped_families().values() for rule in family.rule for text in rule.match]
    generated = [str(line(shell, Random(seed))) for shell in SHELLS for seed in range(_GENERATED_SEEDS)]
    return [write_request("1", _REQUEST.items()), *map(str.encode, examples + generated)]


def run(seconds: int, corpus: Path) -> None:
    """Ends the process. An input that raises is kept in the corpus folder, as crash-*."""
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(_seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    home = Path(tempfile.gettempdir(), "shellguard-absent-home")
    options = [f"-max_total_time={seconds}", f"-max_len={_LONGEST_INPUT}", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], *options, str(corpus)], lambda data: read(data, str(home)))
    atheris.Fuzz()
