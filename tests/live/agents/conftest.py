import os
from contextlib import closing

import pytest

from shellguard.daemon import control
from tests.conftest import git
from tests.e2e.world import World, program


@pytest.fixture
def world(home):
    with closing(World(home, home.parent / "run")) as world:
        world.environment |= {"PATH": os.environ["PATH"], "SHELL": program("bash")}
        git(world.folder, "init", "-q")
        yield world
    control.stop(world.environment)
