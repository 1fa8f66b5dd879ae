import pytest

import shellguard
from tests.conftest import git, write_files

COMMIT, PUSH = "secrets.commit", "secrets.push"


@pytest.fixture(autouse=True)
def remote(project):
    git(project, "init", "-q", "--bare", "../origin.git")
    git(project, "remote", "add", "origin", "../origin.git")
    git(project, "push", "-qu", "origin", "main")
    git(project, "config", "user.name", "Test")
    git(project, "config", "user.email", "test@example.com")


def test_what_the_line_stages_counts(project, key, wrong):
    write_files(project, {".env": "DB_PASSWORD=hunter2\n", "src/new.py": f"a = 1\nAPI_KEY = '{key}'\n"})
    assert not wrong(
        {
            "git add -A && git commit -m x && git push": COMMIT,
            "git add .; git commit -m x": COMMIT,
            "cd src && git add new.py && cd .. && git commit -m x": COMMIT,
            "git -C src add '*.py' && git commit -m x": COMMIT,
            "git add -f .env && git commit -m x": COMMIT,
            "cp .env settings.sample && git add settings.sample && git commit -m x": COMMIT,
            "base64 .env > blob && git add blob && git commit -m x": COMMIT,
            f"echo 'token: {key}' >> README.md && git commit -am x": COMMIT,
            "git add -A": None,
            "git commit -am x && git push": None,
            "git add -u && git commit -m x": None,
            "git add src/app.py && git commit -m x": None,
            "git add -A && git commit --dry-run": None,
            "git add -A && git commit -m x src/app.py": None,
            "git add -A -- . ':!src/new.py' && git commit -m x": None,
            "git add -A && git reset -q src/new.py && git commit -m x": None,
            "git add -A && git rm --cached src/new.py && git commit -m x": None,
            "echo new.py >> .gitignore && git add -A && git commit -m x": None,
            "rm src/new.py; git add -A && git commit -m x": None,
        }
    )
    reason = shellguard.check("git add -A && git commit -m x", project).reason
    assert "src/new.py:2" in reason and key not in reason


def test_a_copy_of_a_real_secret_file_counts_whatever_its_values_look_like(project, wrong):
    write_files(project, {".env": "DB_PASSWORD=my-example-2\n", ".env.example": "DB_PASSWORD=\n"})
    line = "cp {} sample && git add sample && git commit -m x"
    assert not wrong({line.format(".env"): COMMIT, line.format(".env.example"): None})


def test_a_staged_secret_counts_until_it_is_staged_over(project, key, wrong):
    write_files(project, {"src/clean.py": f"name = 'clean'\ntoken = 'ghp_{key}'\n"})
    git(project, "add", "src/clean.py")
    write_files(project, {"src/clean.py": "name = 'cleaner'\n"})
    assert "src/clean.py:2" in shellguard.check("git commit -m x", project).reason
    assert not wrong({"git commit -am x": None, "git add src && git commit -m x": None})


def test_a_new_repository_is_looked_into(home, key, wrong):
    write_files(
        home, {"new/.env": f"KEY={key}\n", "other/.env": f"KEY={key}\n", "other/.gitignore": ".env\n"}
    )
    line = "git init && git add . && git commit -m Start"
    assert not wrong({f"cd ../new && {line}": COMMIT, f"cd ../other && {line}": None})


def test_examples_fixtures_and_old_secrets_raise_nothing(project, key, wrong):
    write_files(project, {"old.py": f"SECRET = '{key}'\n"})
    git(project, "add", "old.py")
    git(project, "commit", "-qm", "Old")
    files = {
        "old.py": f"import os\nSECRET = '{key}'\n",
        ".env.production": "PORT=80\nAPI_KEY=\nDB_PASSWORD=${DB_PASSWORD}\n",
        ".env.example": "API_KEY=your-key-here\n",
        "tests/server.key": key,
        "package-lock.json": f'"token": "{key}"',
    }
    write_files(project, files)
    assert not wrong({"git add -A && git commit -m x": None})
    git(project, "add", "-A")
    assert not wrong({"git commit -m x": None})


@pytest.mark.parametrize("name", ["store.p12", "odd name é.p12"])
def test_a_binary_is_judged_by_its_name(project, wrong, name):
    write_files(project, {name: "\0\1", "logo.png": "\0\1"})
    assert not wrong({"git add -A && git commit -m x": COMMIT, "git add logo.png && git commit -m x": None})
    git(project, "add", "-A")
    assert name in shellguard.check("git commit -m x", project).reason


def test_a_push_is_judged_by_every_commit_that_it_sends(project, key, wrong):
    git(project, "branch", "clean")
    write_files(project, {"deploy.sh": f"curl -H 'Authorization: Bearer {key}' example.com\n"})
    git(project, "add", "deploy.sh")
    git(project, "commit", "-qm", "Deploy")
    git(project, "rm", "-q", "deploy.sh")
    git(project, "commit", "-qm", "Remove")
    assert "deploy.sh:1 (commit " in shellguard.check("git push", project).reason
    assert not wrong(
        {
            "git push origin HEAD:topic": PUSH,
            "git push --all": PUSH,
            "git checkout -b topic && git push -u origin topic": PUSH,
            "git push origin clean": None,
            "git push --dry-run": None,
        }
    )
    git(project, "push", "-q")
    assert not wrong({"git push": None})
