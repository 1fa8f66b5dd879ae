import os

import pytest

from shellguard.config import ConfigStore
from shellguard.config.source import user_config_path


@pytest.fixture
def user_file():
    path = user_config_path(os.environ)
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def project_file(home):
    (home / "app").mkdir()
    return home / "app" / ".shellguard.toml"


@pytest.fixture
def load(project_file):
    store = ConfigStore()
    return lambda: store.load(str(project_file.parent), os.environ)
