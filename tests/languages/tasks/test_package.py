import json

import pytest

from tests.languages.tasks.finding import commands, steps

SCRIPTS = {"pretest": "before", "test": "jest", "posttest": "after", "clean": "wipe", "prepare": "husky"}
FILES = {
    "package.json": "\ufeff" + json.dumps({"scripts": SCRIPTS | {"odd": 1}}, indent=1),
    "web/package.json": '{"scripts": {"clean": "wipe web"}}',
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npm test", ["before", "jest", "after"]),
        ("npm t --ignore-scripts", ["jest"]),
        ("npm run-script clean --silent -- -f a;b", ["wipe -f 'a;b'"]),
        ("yarn clean -f", ["wipe -f"]),
        ("pnpm run clean", ["wipe"]),
        ("bun clean", ["wipe"]),
        ("npm run clean -w web", ["wipe web"]),
        ("npm ci", ["husky"]),
        ("yarn", ["husky"]),
        ("npm install pad", []),
        ("pnpm rm pad", []),
        ("bun run app.ts", []),
        ("yarn prisma migrate reset -f", ["prisma migrate reset -f"]),
        ("run-s clean p*test", ["npm run clean", "npm run pretest", "npm run posttest"]),
        ("concurrently -n a,b tsc npm:clean", ["tsc", "npm run clean"]),
        ("pnpm -r clean", None),
        ("npm run missing", None),
        ("npm run odd", None),
        ("npm run clean --workspaces", None),
    ],
)
def test_scripts(line, expected):
    assert commands(line, FILES) == expected


def test_a_script_runs_beside_the_nearest_package_file():
    [step] = steps("npm run clean", FILES, cwd="/app/src/deep")
    assert (step.file, step.line, step.cwd) == ("/app/package.json", 6, "/app")


@pytest.mark.parametrize("files", [{}, {"package.json": "{"}, {"package.json": '{"scripts": []}'}])
def test_a_missing_or_broken_file_is_unread(files):
    assert commands("npm test", files) is None
