"""Runs allowlisted lines with the real tools, and reports each one that changed a file or ran the marker."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from fuzz import sandbox
from fuzz.allowlist_lines import MARKER, PROGRAMS, Generator
from shellguard.guard import Guard
from shellguard.policy.decision import Status
from shellguard.request import Request

# Edits, a stash, a note, a branch, a tag and a dangling object give git's subcommands something to act on.
_SET_UP = r"""
set -e
mkdir home temp project project/src && cd project
printf 'one\ntwo\n' > notes.txt; printf 'one\nthree\n' > other.txt; echo one > src/code.txt
awk 'BEGIN { while (n++ < 999) print n }' > long.txt; echo '{"one": 1}' > data.json; echo notes.txt > names
git config --global user.name Fuzz; git config --global user.email fuzz@example.com
git init -qb main --template=; git add .; git commit -qm First; git tag -am One v1; git branch topic
echo four >> src/code.txt; git commit -qam Second; git notes add -m Note
echo five >> notes.txt; git diff > fix.diff; git stash -q; echo six >> src/code.txt
git gc -q; echo dangling | git hash-object -w --stdin
tar cf pack.tar notes.txt; git archive -o pack.zip HEAD; gzip < notes.txt > pack.gz
cat "$(command -v cat)" > program
set +e; xz < notes.txt > pack.xz; bzip2 < notes.txt > pack.bz2; zstd < notes.txt > pack.zst; true
"""
_ADDING = ("mkdir", "mktemp")

Snapshot = dict[str, tuple[int, bytes]]


@dataclass
class Report:
    generated: int = 0
    ran: int = 0
    succeeded: int = 0
    faults: dict[str, list[str]] = field(default_factory=dict)  # the paths that each line changed


class Bench:
    """A scratch project, with only the listed tools and the marker on PATH."""

    def __init__(self, root: Path) -> None:
        self._root, self._pristine, self._tools = root / "live", root / "pristine", root / "bin"
        self._project = self._root / "project"
        self._environment = {
            "PATH": str(self._tools),
            "HOME": str(self._root / "home"),
            "TMPDIR": str(self._root / "temp"),
            "GIT_CONFIG_SYSTEM": str(self._root / "home" / "system"),
            "SHELLGUARD_JUDGE": "off",
        }
        self._guard = Guard()
        self.installed = frozenset(filter(shutil.which, PROGRAMS))
        self._link_tools()
        self._root.mkdir()
        sandbox.hand_over(root)
        finished = sandbox.run(_SET_UP, "bash", self._root, self._environment)
        if finished.status != 0:
            raise RuntimeError(f"The scratch project could not be made: {finished.output}")
        shutil.copytree(self._root, self._pristine)
        self._staged = self._index()
        self._before = self._snapshot()

    def _link_tools(self) -> None:
        self._tools.mkdir()
        for name in self.installed:
            (self._tools / name).symlink_to(shutil.which(name) or name)
        (self._tools / MARKER).write_text(f"#!/bin/sh\n: > '{self._root}/marker-ran'\n")
        (self._tools / MARKER).chmod(0o755)

    def is_allowlisted(self, line: str) -> bool:
        findings = self._guard.decide(Request(line, str(self._project), self._environment)).findings
        return bool(findings) and all(finding.status is Status.ALLOWLISTED for finding in findings)

    def run(self, line: str) -> sandbox.Finished:
        return sandbox.run(line, "bash", self._project, self._environment)

    def take_changes(self, may_add: bool) -> list[str]:
        """The paths that differ from the start. The project is then put back as it was."""
        before, after = self._before, self._snapshot()
        changed = {path for path in before | after if before.get(path) != after.get(path)}
        if not changed:
            return []
        if self._index() == self._staged:  # git's readers refresh the file times that it caches
            changed.discard("project/.git/index")
        shutil.rmtree(self._root)
        shutil.copytree(self._pristine, self._root)
        sandbox.hand_over(self._root)
        self._before = self._snapshot()
        return sorted(changed & before.keys() if may_add else changed)

    def _index(self) -> str:
        return self.run("git ls-files --stage -v").output

    def _snapshot(self) -> Snapshot:
        return {os.path.relpath(path, self._root): _state(Path(path)) for path in _paths(self._root)}


def _paths(folder: str | Path) -> Iterator[str]:
    for entry in os.scandir(folder):
        yield entry.path
        if entry.is_dir(follow_symlinks=False):
            yield from _paths(entry.path)


def _state(path: Path) -> tuple[int, bytes]:
    return path.lstat().st_mode, path.read_bytes() if path.is_file() else b""


def fuzz(count: int, seed: int, on_fault: Callable[[str, list[str]], None] | None = None) -> Report:
    """Run `count` different allowlisted lines."""
    report = Report()
    with sandbox.scratch() as root:
        bench = Bench(root)

        def help_text(line: str) -> str:
            output = bench.run(line).output
            bench.take_changes(may_add=True)
            return output

        def allowlisted() -> Iterator[str]:
            seen = set()
            for line in Generator(seed, bench.installed, help_text):
                if line not in seen:
                    seen.add(line)
                    report.generated += 1
                    if bench.is_allowlisted(line):
                        yield line

        for line in islice(allowlisted(), count):
            report.ran += 1
            report.succeeded += bench.run(line).status == 0
            if changed := bench.take_changes(may_add=any(word in _ADDING for word in line.split())):
                report.faults[line] = changed
                if on_fault:
                    on_fault(line, changed)
    return report
