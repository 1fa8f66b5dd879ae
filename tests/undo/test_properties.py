"""Random lines, really run in a scratch tree. Each seed gives the same lines every time."""

from itertools import count
from random import Random

import pytest

NAMES = ("README", "src/a", "src/b", "notes", "odd name", "docs/x", "docs/deep/y", ".env")
FOLDERS = ("src", "docs", "docs/deep")
LINES = (
    *("rm -f {a} {b}", "rm -rf {d}", "mv {a} {b}", "mv {a} {b} {d}", "cp {a} {b}", "cp -r {d}/. {e}"),
    *(
        "echo x > {a}",
        ": > {a}",
        "sed -i.tmp d {a}",
        "ln -sf {a} {b}",
        "cat {a} {b} > {a}",
        "echo x | tee {a}",
    ),
    *("find {d} -type f -delete", 'for f in {d}/*; do mv "$f" {a}; done', "ls {d}/* | xargs rm"),
    *("git checkout -q -- .", "git restore {a}", "git reset -q --hard", "git clean -qfdx", "git rm -qf {a}"),
    *("git stash -qu && git stash drop -q", "git checkout -qf HEAD", "git reset -q", "git mv -f {a} {b}"),
    *("wreck {a} {b}", "wreck {d}", "rm {a}; wreck {b}"),
)
STEPS_BETWEEN = ("git add -A", "git add {a}", "git commit -qm Step", "true")
IN_GIT = "git log --all -p --format= | cut -c2-; git grep --cached -h ."


class Scenario:
    def __init__(self, folder, seed):
        self.folder, self.random, self.numbers = folder, Random(seed), count()
        folder.program("wreck", 'rm -r "$1"; echo x > "$2"')

    def filled(self, line):
        a, b = (f"'{name}'" for name in self.random.sample(NAMES, 2))
        d, e = self.random.sample(FOLDERS, 2)
        return line.format(a=a, b=b, d=d, e=e)

    def edit(self, how_many):
        """Replaces files as an editor would. Returns the new contents and those that they replaced."""
        written, replaced = set(), set()
        for name in self.random.sample(NAMES, how_many):
            path = self.folder / name
            if path.is_file() and not path.is_symlink():
                replaced.add(path.read_bytes())
            if not path.is_dir():
                path.unlink(missing_ok=True)
                written.add(content := f"version {next(self.numbers)}\n".encode())
                self.folder.write_all({name: content})
        return written, replaced

    def versions(self, also_in_git=True):
        contents = {content for _, _, content in self.folder.state().values() if isinstance(content, bytes)}
        contents |= set(self.folder.unguarded(IN_GIT).encode().splitlines(True) if also_in_git else ())
        return {
            content for content in contents if content.startswith(b"version") and content.count(b"\n") == 1
        }


@pytest.mark.parametrize("seed", range(4))
def test_every_only_copy_is_back_after_undo(repo, seed):
    scenario = Scenario(repo, seed)
    for turn, line in enumerate(scenario.random.sample(LINES, 12)):
        scenario.edit(4)
        repo.unguarded(scenario.filled(scenario.random.choice(STEPS_BETWEEN)))
        scenario.edit(2)
        before, line = scenario.versions(), scenario.filled(line)
        saved = repo.run(line)
        if saved and saved.snapshots and turn >= 6:
            saved.snapshots[0].watch()
        if not before <= scenario.versions():
            assert repo.undo("--yes").exit_code == 0, line
            assert before <= scenario.versions(), line


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_undos_and_edits_loses_content(here, seed):
    scenario = Scenario(here, seed)
    random, file_lines = scenario.random, [line for line in LINES if not line.startswith("git")]
    expected, _ = scenario.edit(len(NAMES))
    for _ in range(30):
        entries, choice = here.entries(), random.random()
        if choice < 0.35:
            here.run(scenario.filled(random.choice(file_lines)))
        elif choice < 0.6:
            written, replaced = scenario.edit(2)
            expected = (expected - replaced) | written
        elif entries:
            words = random.choice([(), (random.choice(entries)["id"],), (random.choice(NAMES),)])
            here.undo(*words, "--yes")
    found = scenario.versions(also_in_git=False)
    for entry in here.entries():
        here.undo(entry["id"], "--yes")
        found |= scenario.versions(also_in_git=False)
    assert expected <= found
