"""Perl's `open`, which reads or replaces a file, or starts a command at the end of a pipe."""

import re

from shellguard.languages.recorder import Recorder

_MODE = re.compile(r"\s*(\+?(?:>>|>|<)|-?\|-?)?\s*")
_REPLACING = (">", "+>")


def open_handle(recorder: Recorder, words: list[str], line: int) -> None:
    """`words` follow the handle: the mode and its target as one string, or each on its own."""
    if not words or not (start := _MODE.match(words[0])):
        return
    mode = start[1] or "<"
    target, *more = words[1:] or [words[0][start.end() :].rstrip()]
    if len(words) == 1 and target.endswith("|"):
        mode, target = "-|", target.removesuffix("|").rstrip()
    if "|" not in mode:
        recorder.open(target, "w" if mode in _REPLACING else "r", line)
    elif more:
        recorder.start([target, *more], line, prints=mode != "-|")
    else:
        recorder.run_shell(target, line, prints=mode != "-|")
