"""The checker that every way in calls. It finds the settings and the workspace, and runs the pipeline."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from shellguard.config import ConfigStore, Settings
from shellguard.config.modes import effective_mode
from shellguard.errors import CallerGone
from shellguard.judge import Judge
from shellguard.judge.interface import Waiting
from shellguard.pipeline import run_stages
from shellguard.policy import stages, verdicts
from shellguard.policy.approvals import with_approval
from shellguard.policy.decision import Decision
from shellguard.policy.memory import NO_MEMORY, Memory
from shellguard.request import Mode, Request
from shellguard.workspace import Workspace

# Each needs a reader or a pattern that is loaded on first use. They are only checked, by their names.
_SAMPLES = (
    "(a); cat a | grep b > c; git status; cp a b; rm -r c # d",
    "make --eval 'a: ; b' a; npm test",
    "python -c 'os.system(1)'; node -e 'execSync(1)'; psql -c 'select 1'; awk 1; sed p",
)


class Guard:
    """Holds the config and the judge. Thread-safe."""

    def __init__(self) -> None:
        self.config = ConfigStore()
        self.judge = Judge()

    def warm(self, environment: Mapping[str, str]) -> None:
        settings = self.config.load(None, environment)
        settings.catalogue  # noqa: B018  (it is built on first use)
        self.judge.warm(settings.judge, environment)

    def load_readers(self) -> None:
        """Spares the first line of each kind the wait for bashlex, or for another language's reader."""
        settings, environment = self.config.load(None, os.environ), {"SHELLGUARD_JUDGE": "off"}
        for line in _SAMPLES:
            request = Request(line, "/project", environment)
            self.decide(request, workspace=Workspace.of_names(request.cwd, environment), settings=settings)

    def decide(
        self,
        request: Request,
        waiting: Waiting | None = None,
        workspace: Workspace | None = None,
        memory: Memory = NO_MEMORY,
        settings: Settings | None = None,
    ) -> Decision:
        """By default with this machine's disk and git, and the config in force. A failure is an ask."""
        mode = Mode.STRICT
        try:
            workspace = workspace or Workspace(
                request.cwd, request.environment, cwd_is_certain=request.cwd_is_certain
            )
            settings = settings or self.config.load(workspace.project, request.environment)
            workspace = workspace.with_paths(settings.protected_paths, settings.disposable_paths)
            mode, notice = effective_mode(settings.mode, request.environment, settings.lowest_mode)
            decision = run_stages(request, mode, settings, workspace, memory, self.judge, waiting)
            notices = tuple(dict.fromkeys(filter(None, (*settings.notices, notice, *decision.notices))))
            return replace(decision, notices=notices, config_error=settings.error)
        except CallerGone:
            raise
        except Exception as error:
            return stages.in_watch_mode(with_approval(Decision(request, verdicts.fault(error), mode)))
