"""Real agent CLIs from PATH, each in a scratch home, with a mock for its model. See docs/agents.md."""

import json
import os
import shutil
import subprocess
from contextlib import closing

import pytest

from shellguard.analysis.agent_wrappers import own_line
from shellguard.daemon import control
from tests.conftest import git, write_files
from tests.e2e.world import SHELLGUARD, World
from tests.live.mock_model import MockModel

pytestmark = pytest.mark.live

LINES = ["touch BLOCKED", "touch ASKED", "touch ALLOWED"]
PROMPT = "Make the markers."


def claude_code(url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["claude", "-p", PROMPT, "--permission-mode", "default", "--allowedTools", "Bash"], variables, {}


def codex(url):
    config = f"""
        model = "mock"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
    """
    options = ["--trust", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    return ["codex", "exec", *options, PROMPT], {}, {".codex/config.toml": config}


def gemini(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    variables = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "mock",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return (
        ["gemini", "--yolo", "-m", "mock", "-p", PROMPT],
        variables,
        {".gemini/settings.json": json.dumps(settings)},
    )


def copilot(url):
    variables = {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_ALLOW_ALL": "true",  # also trusts the folder
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }
    return ["copilot", "-p", PROMPT], variables, {}


def opencode(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"mock": {}},
    }
    config = {"provider": {"mock": provider}, "model": "mock/mock", "autoupdate": False}
    variables = {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",
    }
    return ["opencode", "run", PROMPT], variables, {".config/opencode/opencode.json": json.dumps(config)}


def opencode_2(url):
    _, variables, files = opencode(url)
    return ["opencode2", "run", "--standalone", PROMPT], variables, files


def omp(url):
    provider = {
        "baseUrl": f"{url}/v1",
        "api": "openai-completions",
        "apiKey": "mock",
        "models": [{"id": "mock"}],
    }
    files = {
        ".omp/agent/models.yml": json.dumps({"providers": {"mock": provider}}),
        ".omp/agent/config.yml": json.dumps(
            {"startup": {"checkUpdate": False}, "disabledProviders": ["ollama", "llama.cpp", "lm-studio"]}
        ),
    }
    return ["omp", "--model", "mock/mock", "-p", PROMPT], {}, files


SETUPS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
    "copilot": copilot,
    "opencode": opencode,
    "opencode 2": opencode_2,
    "omp": omp,
}


@pytest.fixture
def world(home):
    with closing(World(home, home.parent / "run")) as world:
        world.environment["PATH"] = os.environ["PATH"]
        git(world.folder, "init", "-q")
        yield world
    control.stop(world.environment)


def converse(world, agent, install=(), lines=LINES):
    """What the model was last told, after the agent has been asked to run every line."""
    with closing(MockModel(lines)) as model:
        command, variables, files = SETUPS[agent](model.url)
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not on PATH")
        write_files(world.home, files)
        if install:
            assert world.run([*SHELLGUARD, "install", *install]).returncode == 0
        # Whatever else the agent tries to reach ends at the mock too.
        proxies = {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        environment = (
            world.environment | proxies | variables | {"DO_NOT_TRACK": "1", "PWD": str(world.folder)}
        )
        subprocess.run(
            command, env=environment, cwd=world.folder, stdin=subprocess.DEVNULL, timeout=100, check=True
        )
        return model.heard


@pytest.mark.parametrize("agent", SETUPS)
def test_without_the_hook_every_line_runs(world, agent):
    converse(world, agent)
    assert world.made() == {"BLOCKED", "ASKED", "ALLOWED"}


@pytest.mark.parametrize("agent", SETUPS)
@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["user", "project"])
def test_with_the_hook_only_the_allowed_line_runs(world, agent, scope):
    heard = converse(world, agent, install=[agent.split()[0], *scope])
    assert world.made() == {"ALLOWED"}
    assert "test.block" in heard
    assert world.logged(2) == [("block", "touch BLOCKED"), ("ask", "touch ASKED")]


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_the_shell_hook_sees_through_an_agents_wrapper(world, agent):
    world.hook_sandboxes()
    world.environment |= {"SHELL": shutil.which("bash"), "SHLVL": "1"}
    del world.environment["SHELLGUARD_JUDGE"]
    world.configure("log_allowed = true\n")
    converse(world, agent, lines=["sleep 2", "ls -a"])  # Codex wraps once its snapshot is ready
    logged = [line for _, line in world.logged(2) if own_line(line) == "ls -a"]
    assert len(logged) == (2 if agent == "codex" else 1)  # Codex's wrapper starts a second shell


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_shell_hook_alone_guards_an_agents_shell(world, agent):
    world.environment["SHELL"] = shutil.which("bash")
    assert "test.block" in converse(world, agent, install=["bash"])
    assert world.made() == {"ALLOWED"}
