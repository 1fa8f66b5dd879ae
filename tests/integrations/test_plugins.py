"""The JavaScript plugins, loaded by Node as their agents load them."""

import json
import shutil

import pytest

from shellguard.integrations import targets

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="needs Node.js")

# Each defines call(command), which resolves to the reason for a refusal, or to nothing.
HOSTS = {
    "opencode": """
        const hooks = await plugin.server({ directory: process.cwd() });
        const before = hooks["tool.execute.before"];
        const call = (command) =>
          before({ tool: "bash" }, { args: { command } }).catch((error) => error.message);
    """,
    "omp": """
        let handler;
        plugin({ on: (name, given) => name === "tool_call" && (handler = given) });
        const answers = [true, false];
        const context = { cwd: process.cwd(), hasUI: true, ui: { confirm: async () => answers.shift() } };
        const call = async (command) =>
          (await handler({ toolName: "bash", input: { command } }, context))?.reason;
    """,
}


def refusals(world, agent, lines, edit=lambda source: source):
    (change,) = targets.plan(agent, world.environment, None, wanted=True)
    (world.folder / "plugin.mjs").write_text(edit(change.after))
    script = f"""import plugin from "./plugin.mjs"; {HOSTS[agent]}
        for (const line of {json.dumps(lines)}) console.log(JSON.stringify((await call(line)) ?? ""));"""
    return list(map(json.loads, world.run([NODE, "--input-type=module"], script).stdout.splitlines()))


@pytest.mark.parametrize("agent", HOSTS)
def test_a_plugin_stops_a_block_and_leaves_an_allow(world, agent):
    blocked, allowed = refusals(world, agent, ["touch BLOCKED", "ls"])
    assert ("test.block" in blocked, allowed) == (True, "")


def test_omp_follows_the_persons_answer(world):
    after_yes, after_no = refusals(world, "omp", ["touch ASKED", "touch ASKED"])
    assert (after_yes, "test.ask" in after_no) == ("", True)


def test_with_the_client_gone_the_mode_decides(world):
    def reason():
        return refusals(world, "opencode", ["ls"], lambda source: source.replace("agent.bash", "gone.bash"))[
            0
        ]

    assert reason() == ""
    world.environment["SHELLGUARD_MODE"] = "strict"
    assert "Install it again" in reason()
