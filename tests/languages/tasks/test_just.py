import pytest

from tests.languages.tasks.finding import commands, steps

JUSTFILE = """\
out := "build" / "web"  # a note
cache := env("CACHE", "/tmp") + "/a"
export MODE := `date`
alias c := clean

all: (clean "first") && last
    @echo all

# Removes a folder.
[private]
clean folder=out:
    -rm -r {{ folder }} \\
        {{cache}}

last *flags: last
    #!/usr/bin/env bash
    cd {{justfile_directory()}}
    ls {{flags}}

report:
    #!/usr/bin/env python3
    print(1)
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("just", ["rm -r first \\\n    /tmp/a", "echo all", "#!/usr/bin/env bash\ncd /app\nls \n"]),
        ("just c", ["rm -r build/web \\\n    /tmp/a"]),
        ("just cache=b clean / report", ["rm -r / \\\n    b"]),
        ("just --set out a clean", ["rm -r <unknown> \\\n    <unknown>"]),
        ("just missing", None),
    ],
)
def test_recipes(line, expected):
    assert commands(line, {"justfile": JUSTFILE}) == expected


def test_a_recipe_runs_beside_its_file():
    [step] = steps("just clean", {"Justfile": JUSTFILE}, cwd="/app/src")
    assert (step.file, step.line, step.cwd, list(step.variables)) == ("/app/Justfile", 12, "/app", ["MODE"])
