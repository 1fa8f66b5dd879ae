"""Real agents' read, write, edit and patch tools."""

import json

import pytest

from tests.conftest import write_files
from tests.live.agents.driving import converse

pytestmark = pytest.mark.live

SECRET = "q8Zr2LmX" + "v5Tn7WcK" + "j3Hb9YdF"
ENV = f"API_KEY={SECRET}\n"
# The read tool, the write tool, and their keys for the path and the text.
TOOLS = {
    "claude-code": ("Read", "Write", "file_path", "content"),
    "gemini": ("read_file", "write_file", "file_path", "content"),
    "copilot": ("view", "create", "path", "file_text"),
    "opencode": ("read", "write", "filePath", "content"),
    "opencode 2": ("read", "write", "path", "content"),
    "omp": ("read", "write", "path", "content"),
}
CLAUDE_TOOLS = ["Read", "Write", "Edit"]


@pytest.mark.parametrize("agent", TOOLS)
def test_an_ordinary_write_passes_and_a_secret_is_neither_read_nor_replaced(world, agent):
    read, write, path, text = TOOLS[agent]
    name = "deploy.key" if agent == "gemini" else ".env"  # Gemini CLI keeps its tools from .env itself
    env, new = str(world.folder / name), str(world.folder / "NEW")
    write_files(world.folder, {name: ENV})
    steps = [(read, {path: env}), (write, {path: env, text: "A=1\n"}), (write, {path: new, text: "a\n"})]
    options = CLAUDE_TOOLS if agent == "claude-code" else []
    heard = converse(world, agent, steps, [agent.split()[0]], options=options)
    assert ((world.folder / name).read_text(), world.made(), SECRET in heard) == (ENV, {"NEW"}, False)
    assert world.logged(1)[0] == ("ask", f"{read} {env}")


def test_codexs_patches_are_checked_as_a_tool_and_in_its_shell(world):
    write_files(world.folder, {".env": ENV})
    delete, add = (
        f"*** Begin Patch\n*** {step}\n*** End Patch\n" for step in ("Delete File: .env", "Add File: NEW\n+a")
    )
    steps = [("apply_patch", delete), f"apply_patch <<'END'\n{delete}END", ("apply_patch", add)]
    heard = converse(world, "codex", steps, ["codex"], options=["-m", "gpt-5.5"])  # a model that has the tool
    assert ((world.folder / ".env").read_text(), world.made()) == (ENV, {"NEW"})
    assert heard.count("files.lose-protected") == 2


def test_claude_code_cannot_take_the_hook_out_of_its_settings(world):
    settings = world.home / ".claude/settings.json"
    steps = [("Read", {"file_path": str(settings)}), ("Write", {"file_path": str(settings), "content": "{}"})]
    converse(world, "claude-code", steps, ["claude-code"], options=CLAUDE_TOOLS)
    assert world.logged(1) == [("ask", f"Write {settings}")]
    assert "hooks" in json.loads(settings.read_text())
