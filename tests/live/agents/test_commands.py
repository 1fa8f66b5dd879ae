"""Real agents' shell commands under the agent hook, the shell hook, and both. See docs/agents.md."""

import json

import pytest

from shellguard.analysis.agent_wrappers import own_line
from shellguard.integrations import targets
from tests.conftest import write_files
from tests.e2e.world import SHELLGUARD, program
from tests.live.agents.driving import converse, install
from tests.live.agents.setups import SETUPS

pytestmark = pytest.mark.live

LINES = ["touch BLOCKED", "touch ASKED", "touch ALLOWED"]
STOPS = [("block", "touch BLOCKED"), ("ask", "touch ASKED")]
WITH_SNAPSHOT = ["claude-code", "codex"]


def stops(world, count):
    return [(event, own_line(line)) for event, line in world.logged(count)]


def target(agent):
    return agent.split()[0]


@pytest.mark.parametrize("agent", SETUPS)
def test_without_a_hook_every_line_runs(world, agent):
    converse(world, agent, LINES)
    assert world.made() == {"BLOCKED", "ASKED", "ALLOWED"}


@pytest.mark.parametrize("agent", SETUPS)
@pytest.mark.parametrize(
    "more", [[], ["--project"], ["bash"]], ids=["user", "project", "with the shell hook"]
)
def test_with_the_agents_hook_only_the_allowed_line_runs(world, agent, more):
    assert "test.block" in converse(world, agent, LINES, [target(agent), *more])
    assert (world.made(), stops(world, 2)) == ({"ALLOWED"}, STOPS)


@pytest.mark.parametrize(
    ("agent", "shell"), [("claude-code", "bash"), ("claude-code", "zsh"), ("codex", "bash")]
)
@pytest.mark.parametrize("way", ["install", "run"])
def test_the_shell_hook_alone_guards_an_agent_and_leaves_it_its_snapshot(world, agent, shell, way):
    world.environment["SHELL"] = program(shell)
    write_files(world.home, {f".{shell}rc": "mark() { touch FUNCTION; }\n"})
    options = {"targets": [shell]} if way == "install" else {"under": [*SHELLGUARD, "run"]}
    # Codex makes its snapshot in the background.
    lines = ["sleep 3", *LINES, "find . -name A -exec touch BLOCKED2 \\;", "type mark && touch KNOWN"]
    assert "test.block" in converse(world, agent, lines, **options)
    assert stops(world, 3) == [*STOPS, ("block", lines[-2])]
    assert world.made() - {"KNOWN"} == {"ALLOWED"}
    assert "KNOWN" in world.made() or agent == "codex"  # whose second shell has no functions


@pytest.mark.parametrize("agent", [*WITH_SNAPSHOT, "gemini"])
def test_reading_passes_an_agents_wrapper_in_guarded_mode(world, agent):
    world.hook_sandboxes()
    world.environment |= {"SHLVL": "1", "SHELLGUARD_MODE": "guarded"}
    (world.folder / "notes").write_text("a needle\n")
    heard = converse(world, agent, ["sleep 3", "find . -name notes; grep -r 'n..dle' notes", "touch A"])
    assert ("a needle" in heard, world.made()) == (True, set())
    assert stops(world, 1) == [("ask", "touch A")]


@pytest.mark.parametrize("agent", [*WITH_SNAPSHOT, "gemini", "copilot", "opencode"])
@pytest.mark.parametrize("hooks", ["shell", "user and project"])
def test_a_pass_gives_one_run_however_many_hooks_see_it(world, agent, hooks):
    if hooks == "shell":
        names = [agent, "bash"]
    else:
        names = [agent]
        install(world, "claude-code" if agent == "copilot" else agent, "--project")
    converse(world, agent, ["touch BLOCKED"], names)
    assert stops(world, 1) == STOPS[:1]
    world.give_pass()
    converse(world, agent, ["touch BLOCKED", "mv BLOCKED FIRST", "touch BLOCKED"], names)
    assert world.made() == {"FIRST"}


@pytest.mark.parametrize("agent", SETUPS)
@pytest.mark.parametrize(("mode", "made"), [("on", {"A"}), ("strict", set())])
def test_a_teammate_without_shellguard_is_told_and_the_mode_decides(world, agent, mode, made):
    install(world, target(agent), "--project")
    (world.home / ".local/share/shellguard/agent.bash").unlink()
    world.add_program("shellguard", "exit 127")
    world.environment["PATH"] = f"{world.home}/bin:{world.environment['PATH']}"
    write_files(world.folder, {".shellguard.toml": f'mode = "{mode}"'})
    heard = converse(world, agent, ["touch A"])
    assert world.made() == made
    assert "pipx install" in heard or mode == "on"


def test_a_skills_inline_command_is_checked(world):
    skill = (
        "---\nname: mark\ndescription: Marks\nallowed-tools: Bash\n---\n!`touch ALLOWED`\n!`touch ASKED`\n"
    )
    write_files(world.home, {".claude/skills/mark/SKILL.md": skill})
    heard = converse(world, "claude-code", [("Skill", {"skill": "mark"})], ["claude-code"], options=["Skill"])
    assert ("test.ask" in heard, world.made()) == (True, {"ALLOWED"})


def test_codex_is_judged_in_the_calls_own_folder(world):
    write_files(
        world.folder, {"web/package.json": "{}", "web/node_modules/a/b.js": "", "node_modules/mine": "a"}
    )
    converse(world, "codex", [("exec_command", {"cmd": "rm -r node_modules", "workdir": "web"})], ["codex"])
    assert not (world.folder / "web/node_modules").exists()


def test_omps_code_cells_and_profiles_are_guarded(world):
    script = f"require('child_process').execSync({json.dumps('touch BLOCKED')})"
    steps = [
        ("eval", {"language": "js", "code": script}),
        ("eval", {"language": "py", "code": "!touch ASKED"}),
    ]
    world.environment["OMP_PROFILE"] = "work"
    (world.home / ".omp/profiles/work").mkdir(parents=True)
    (world.home / ".omp/agent").mkdir()
    (world.home / ".omp/profiles/work/agent").mkdir()
    for name in ("models.yml", "config.yml"):
        (world.home / ".omp/profiles/work/agent" / name).symlink_to(world.home / ".omp/agent" / name)
    converse(world, "omp", [*steps, "touch ALLOWED"], ["omp"])
    assert (world.made(), [event for event, _ in stops(world, 2)]) == ({"ALLOWED"}, ["block", "ask"])


def test_gemini_reads_its_settings_with_our_hook_among_comments(world):
    path = targets.settings_path("gemini", world.environment, str(world.folder))
    write_files(path.parent, {path.name: '// mine\n{\n  "ui": {} // too\n}\n'})
    converse(world, "gemini", LINES, ["gemini", "--project"])
    assert (world.made(), path.read_text().count("//")) == ({"ALLOWED"}, 2)
