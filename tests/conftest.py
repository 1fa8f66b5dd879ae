import os
import subprocess

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TRACKED = {
    "README.md": "# Notes\n",
    "src/app.py": "total = 1\n",
    "src/clean.py": "name = 'clean'\n",
    ".gitignore": "node_modules\nbuild\n.env\n",
}
UNCOMMITTED = {"src/app.py": "total = 2\n", "node_modules/pad/index.js": "x", "build/app.o": "x"}


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the real home, settings or daemon."""
    scratch = tmp_path_factory.mktemp("user")
    for name in [name for name in os.environ if name.startswith(("SHELLGUARD_", "XDG_", "GIT_"))]:
        monkeypatch.delenv(name)
    for variable, name in (("HOME", "home"), ("XDG_RUNTIME_DIR", "run")):
        (scratch / name).mkdir(mode=0o700)
        monkeypatch.setenv(variable, str(scratch / name))
    return scratch / "home"


@pytest.fixture
def project(home):
    """A git project in the scratch home, with an uncommitted edit in src/app.py."""
    root = home / "project"
    write_files(root, TRACKED)
    for step in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        git(root, *step)
    write_files(root, UNCOMMITTED)
    return root


@pytest.fixture
def verdict_of(project):
    """The verdict on a line in the scratch project, as "allow", "ask" or "block"."""
    import shellguard

    return lambda line: shellguard.check(line, project).verdict
