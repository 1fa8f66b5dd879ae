"""Lines here are really run, so each names only relative paths in the scratch home."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from shellguard.cli.undo import undo
from shellguard.guard import Guard
from shellguard.request import Request
from shellguard.undo import location
from shellguard.undo.saver import Saver
from shellguard.undo.store import Store

IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}
_guard = Guard()


class Folder:
    """A scratch folder in which lines are saved for and run, whatever their verdict."""

    def __init__(self, path, saver):
        self.path, self.saver = path, saver

    def __truediv__(self, name):
        return self.path / name

    def write(self, **files):
        self.write_all(files)

    def write_all(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def unguarded(self, line):
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | IDENTITY
        command = ["bash", "-c", line]
        done = subprocess.run(command, cwd=self.path, env=environment, input=b"", capture_output=True)
        return os.fsdecode(done.stdout)

    def decide(self, line, mode="on"):
        environment = dict(os.environ, SHELLGUARD_JUDGE="off", SHELLGUARD_MODE=mode)
        return _guard.decide(Request(line, str(self.path), environment))

    def save(self, line, **options):
        selection = self.decide(line, "watch").selection
        return selection and self.saver.save(selection, line, **options)[0]

    def run(self, line):
        saved = self.save(line)
        self.unguarded(line)
        if saved:
            self.saver.end(saved)
        return saved

    def program(self, name, script):
        """One whose effects the guard cannot know."""
        program = Path(os.environ["HOME"], "bin", name)
        program.parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def undo(self, *words):
        return CliRunner().invoke(undo, words, catch_exceptions=False)

    def entries(self):
        return [json.loads(line) for line in self.undo("--list", "--json").stdout.splitlines()]

    def configure(self, text):
        config = Path(os.environ["HOME"], ".config/shellguard/config.toml")
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(f"[undo]\n{text}\n")

    def state(self):
        """Each path outside .git, with its mode, and for a file or a link its time and content."""
        found = {}
        for folder, folders, files in os.walk(self.path):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(folder, name) for name in (*folders, *files)):
                status, name = path.lstat(), str(path.relative_to(self.path))
                if stat.S_ISDIR(status.st_mode):
                    found[name] = (status.st_mode, None, None)
                else:
                    content = os.readlink(path) if path.is_symlink() else path.read_bytes()
                    found[name] = (status.st_mode, status.st_mtime_ns, content)
        return found

    @property
    def store(self):
        return Store(location.store_folder(os.environ))

    def stored_bytes(self):
        """Another process reads the store's files, since closing one here would drop SQLite's locks."""
        command = ["find", location.store_folder(os.environ), "-type", "f", "-exec", "cat", "{}", "+"]
        return subprocess.run(command, capture_output=True, check=True).stdout


@pytest.fixture
def saver():
    saver = Saver()
    yield saver
    saver.close()


@pytest.fixture
def here(home, saver, monkeypatch):
    """With no git."""
    path = home.resolve() / "here"
    path.mkdir()
    monkeypatch.chdir(path)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    return Folder(path, saver)


@pytest.fixture
def repo(here):
    here.write_all({"README": "read me\n", "src/a": "committed\n", ".gitignore": ".env\nbuild\ndata\n"})
    here.unguarded("git init -qb main; git add -A; git commit -qm Start")
    return here
