"""The project that a command is run in, and the settings in force there."""

import os

from shellguard import locations
from shellguard.config import ConfigStore, Settings
from shellguard.errors import UserError
from shellguard.workspace import Workspace


def current_project() -> str | None:
    return Workspace(locations.working_folder(), os.environ).project


def checked_settings(project: str | None) -> Settings:
    """With no project, the user's own. A broken file is an error."""
    settings = ConfigStore().load(project, os.environ)
    if settings.error:
        raise UserError(settings.error)
    return settings
