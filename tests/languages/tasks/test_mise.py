import pytest

from tests.languages.tasks.finding import commands, steps

FILES = {
    "mise.toml": """\
[env]
OUT = "build"

[tasks]
"lint:a" = "ruff"
"lint:b" = ["mypy", "vulture"]

[tasks.clean]
alias = "c"
depends = ["lint:*", "clean"]
dir = "{{config_root}}/web"
run = "rm -r {{env.OUT}}"
""",
    "mise-tasks/db/reset": "#!/bin/sh\n",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mise run c -v", ["ruff", "mypy", "vulture", "rm -r build -v"]),
        ("mise r lint:a ::: db:reset", ["ruff", "/app/mise-tasks/db/reset"]),
        ("mise run missing", None),
    ],
)
def test_tasks(line, expected):
    assert commands(line, FILES) == expected


def test_a_task_has_its_line_folder_and_environment():
    step = steps("mise run clean", FILES)[-1]
    assert (step.line, step.cwd, step.variables["OUT"]) == (8, "/app/web", "build")


def test_a_broken_file_is_unread():
    assert commands("mise run clean", {"mise.toml": "[tasks"}) is None
