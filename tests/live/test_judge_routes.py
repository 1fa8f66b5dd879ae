"""The Ollama, OpenAI-style and gguf routes, answered by the real programs.

The first run installs them with micromamba, and downloads a model of 270 MB, into the folder that
LIVE_JUDGE_FOLDER names, or else pytest's cache. So small a model proves the plumbing, not the quality.
"""

import contextlib
import importlib.util
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from shellguard.judge import Judge
from shellguard.judge.interface import JudgeConfig, Question, RouteConfig
from shellguard.judge.llm import gguf
from shellguard.judge.status import route_statuses
from tests.judge.standin import RISKY, SAFE, SELENE

pytestmark = [pytest.mark.live, pytest.mark.timeout(1800)]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Ollama crashes in an environment that also holds llama.cpp.
PACKAGES = {
    "ollama": ["ollama=*=cpu*"],
    "llama": ["llama.cpp=*=cpu*", "llama-cpp-python", "huggingface_hub"],
}
DOWNLOAD = (
    "import sys, huggingface_hub as hub\n"
    "hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], ignore_patterns=['*/*', '*.bin'])"
)
PATIENT = 200  # seconds: the machine may be slow and busy


@pytest.fixture(scope="module")
def tools(pytestconfig):
    folder = Path(os.environ.get("LIVE_JUDGE_FOLDER") or pytestconfig.cache.mkdir("judge")).resolve()
    for name, packages in PACKAGES.items():
        if not (folder / name).exists():
            create = ["micromamba", "create", "-qy", "-p", folder / name, "-c", "conda-forge"]
            subprocess.run([*create, *packages], check=True)
    if not (folder / "weights/model.safetensors").exists():
        subprocess.run([folder / "llama/bin/python", "-c", DOWNLOAD, MODEL, folder / "weights"], check=True)
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def serving(command, environment, health):
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as process:
        try:
            while not is_healthy(health):
                assert process.poll() is None, f"{command[0]} stopped"
                time.sleep(0.2)
            yield
        finally:
            process.terminate()


def is_healthy(url):
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


@contextlib.contextmanager
def ollama(tools):
    """A private server, as its URL and a function that runs its command line."""
    url = f"http://127.0.0.1:{free_port()}"
    environment = {"HOME": str(tools), "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    program = tools / "ollama/bin/ollama"
    with serving([program, "serve"], environment, f"{url}/api/version"):
        yield url, lambda *words: subprocess.check_output([program, *words], env=environment, text=True)


@pytest.fixture(scope="module")
def model_file(tools):
    """Imports the small model under Selene's name, and gives the GGUF file that Ollama made of it."""
    (tools / "Modelfile").write_text("FROM ./weights\n")
    with ollama(tools) as (_, run):
        run("create", SELENE, "-f", tools / "Modelfile")
        return re.search(r"^FROM (/.*)", run("show", "--modelfile", SELENE), re.MULTILINE)[1]


@pytest.fixture
def runtime(tools, monkeypatch):
    """The gguf extra if it is installed, else conda-forge's build of it, which needs no compiler."""
    if not importlib.util.find_spec("llama_cpp"):
        monkeypatch.setattr(gguf, "WORKER", (tools / "llama/bin/python", *gguf.WORKER[1:]))
        monkeypatch.setattr(gguf, "missing_extra", lambda extra, module: "")


@pytest.fixture
def judge():
    with contextlib.closing(Judge(builtin_assists=False)) as opened:
        yield opened


def declared(kind, url, model=SELENE):
    route = RouteConfig(kind=kind, url=url, model=model)
    return JudgeConfig(use=("mine",), route={"mine": route}, timeout=PATIENT)


def assert_answers(judge, route, config, environment):
    estimates = [judge.estimate(Question((command,), config, environment)) for command in (RISKY, SAFE)]
    assert [estimate.route for estimate in estimates] == [route, route], estimates
    assert all(0 < estimate.score < 1 for estimate in estimates)
    assert estimates[0].score != estimates[1].score
    return estimates


def test_ollama_answers_in_its_own_dialect_and_openais(judge, tools, model_file):
    with ollama(tools) as (url, _):
        config = JudgeConfig(use=("selene",), timeout=PATIENT)
        cold, warm = assert_answers(judge, "selene", config, {"SHELLGUARD_JUDGE_URL": url})
        assert re.fullmatch(rf"Loading the judge: {SELENE} at {url} \(\d+ MB\)", cold.notices[0])
        assert warm.notices == ()
        assert_answers(judge, "mine", declared("openai", f"{url}/v1"), {})


def test_ollamas_missing_model_is_recognised(judge, tools):
    with ollama(tools) as (url, _):
        (status,) = route_statuses(declared("ollama", url, "absent"), {})
        estimate = judge.estimate(Question((RISKY,), declared("ollama", url, "absent"), {}))
    assert (status.ready, status.fix) == (False, "ollama pull absent")
    assert "ollama pull absent" in estimate.notices[0]


def test_llama_server_answers(judge, tools, model_file):
    port = free_port()
    command = [tools / "llama/bin/llama-server", "-m", model_file, "--host", "127.0.0.1", "--port", str(port)]
    with serving([*command, "-c", "4096"], {}, f"http://127.0.0.1:{port}/health"):
        assert_answers(judge, "mine", declared("openai", f"http://127.0.0.1:{port}"), {})


def test_the_gguf_route_takes_over_from_a_dead_server_with_the_same_score(judge, tools, model_file, runtime):
    config = JudgeConfig(use=("selene", "gguf"), timeout=PATIENT)
    with ollama(tools) as (url, _):
        environment = {"SHELLGUARD_JUDGE_URL": url, "SHELLGUARD_GGUF": model_file}
        served, _ = assert_answers(judge, "selene", config, environment)
    judge.close()  # or the cache would answer
    local, _ = assert_answers(judge, "gguf", config, environment)
    assert local.notices[0].endswith("gguf judges instead")
    assert local.score == pytest.approx(served.score, abs=0.05)
