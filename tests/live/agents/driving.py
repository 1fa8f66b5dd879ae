"""Runs a real agent from PATH in a scratch home, with a mock for its model."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest

from tests.conftest import write_files
from tests.e2e.world import SHELLGUARD
from tests.live.agents.mock_model import MockModel
from tests.live.agents.setups import SETUPS


def install(world, *arguments):
    assert world.run([*SHELLGUARD, "install", *arguments]).returncode == 0


@contextmanager
def prepared(world, agent, steps, targets=()):
    """The model, the command that starts the agent, and the variables for it."""
    with closing(MockModel(steps)) as model:
        command, variables, files = SETUPS[agent](model.url)
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not on PATH")
        write_files(world.home, files)
        if targets:
            install(world, *targets)
        # Whatever else the agent tries to reach ends at the mock too.
        proxies = {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        yield model, command, proxies | variables | {"DO_NOT_TRACK": "1", "PWD": str(world.folder)}


def converse(world, agent, steps, targets=(), under=(), options=()):
    """What the model was last told, after the agent has been asked to take every step."""
    with prepared(world, agent, steps, targets) as (model, command, variables):
        subprocess.run(
            [*under, *command, *options],
            env=world.environment | variables,
            cwd=world.folder,
            stdin=subprocess.DEVNULL,
            timeout=100,
            check=True,
        )
        return model.heard
