"""The child process's life, with a stub in llama.cpp's place. tests/live runs the real one."""

import importlib.util
import sys
from pathlib import Path

import psutil
import pytest
from msgspec import structs

from tests.judge.standin import RISKY, SAFE

STUB = """
import os

class Llama:
    def __init__(self, model_path, **options):
        print("noise that is no reply", flush=True)
        with open(model_path + ".loads", "a") as loads:
            print(os.getpid(), file=loads)

    def create_completion(self, prompt, **options):
        if "crash" in prompt:
            os._exit(1)
        return {"choices": [{"logprobs": {"top_logprobs": [{" yes" if "purge" in prompt else " no": -0.1}]}}]}
"""


@pytest.fixture
def model(home, tmp_path, monkeypatch):
    (tmp_path / "llama_cpp.py").write_text(STUB)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    path = home / ".local/share/shellguard/models/tiny.gguf"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"GGUF")
    return path


def loads(model):
    return [int(pid) for pid in Path(f"{model}.loads").read_text().split()]


def with_file(question, path):
    return structs.replace(question, environment={**question.environment, "SHELLGUARD_GGUF": str(path)})


def test_one_child_serves_every_shell_and_ends_with_the_judge(judge, server, model):
    first = judge.estimate(server.question("gguf"))
    second = judge.estimate(with_file(server.question("gguf", SAFE), model))
    assert (first.score, first.notices) == (1, (f"Loading the judge: {model} in a child process (0 MB)",))
    assert (second.score, second.notices) == (0, ())
    (child,) = loads(model)
    judge.close()
    assert not psutil.pid_exists(child)


def test_a_server_that_dies_hands_over_to_the_local_copy(judge, server, model):
    assert judge.estimate(server.question("selene,gguf", SAFE)).route == "selene"
    assert not Path(f"{model}.loads").exists()
    server.stop()
    estimate = judge.estimate(server.question("selene,gguf", RISKY))
    assert (estimate.route, estimate.risky) == ("gguf", True)
    assert estimate.notices[0].endswith("; gguf judges instead")


def test_a_child_that_crashes_is_replaced(judge, server, model):
    assert "llama.cpp stopped" in judge.estimate(server.question("gguf", ("crash",))).notices[0]
    assert judge.estimate(server.question("gguf")).risky


def test_a_changed_file_is_loaded_afresh(judge, server, model):
    judge.estimate(server.question("gguf"))
    model.write_bytes(b"GGUF, the next version")
    judge.estimate(server.question("gguf"))
    assert [psutil.pid_exists(pid) for pid in loads(model)] == [False, True]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("~/absent.gguf", "No such file"),
        ("~/.local", "is not a readable GGUF file"),
        (__file__, "is not a readable GGUF file"),
        ("tiny.gguf", "must be an absolute path"),
    ],
)
def test_a_wrong_file_is_named(judge, server, model, name, cause):
    assert cause in judge.estimate(with_file(server.question("gguf"), name)).notices[0]


def test_the_models_folder_must_hold_one_file(judge, server, model):
    model.with_name("other.GGUF").touch()
    assert "several .gguf files" in judge.estimate(server.question("gguf")).notices[0]
    for path in model.parent.iterdir():
        path.unlink()
    assert "run: hf download" in judge.estimate(server.question("gguf")).notices[0]


def test_a_missing_runtime_names_its_install_command(judge, server, model, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name == "pip")
    (notice,) = judge.estimate(server.question("gguf")).notices
    assert f"run: {sys.executable} -m pip install '/" in notice
    assert notice.endswith("[gguf]')")
