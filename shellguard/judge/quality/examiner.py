"""One route on its own, asked many questions in a row."""

import time
from collections.abc import Iterable, Mapping

from shellguard.errors import UserError
from shellguard.judge.failover import Judge
from shellguard.judge.interface import Estimate, JudgeConfig, Question, Shown, Waiting
from shellguard.judge.quality.cases import Case
from shellguard.judge.quality.figures import Answer
from shellguard.judge.routes import ORDER_VARIABLE
from shellguard.judge.status import route_status


class Examiner:
    def __init__(self, route: str, config: JudgeConfig, environment: Mapping[str, str]) -> None:
        self._route = route
        self._config = config
        self._environment = {**environment, ORDER_VARIABLE: route}
        self._judge = Judge()
        self.notices: dict[str, None] = {}  # an ordered set

    def load(self, waiting: Waiting) -> None:
        """Keeps the model's load out of the delays, and fails early if the route is down."""
        status = route_status(
            self._judge, self._route, self._config, self._environment, live=True, waiting=waiting
        )
        if not status.ready:
            fix = f". Run: {status.fix}" if status.fix else ""
            raise UserError(f"Judge {self._route} cannot answer: {status.detail}{fix}")

    def answers(self, cases: Iterable[Case]) -> list[Answer]:
        """For the cases that got one. As in use, too long a command is stopped, and an empty case is not."""
        answers = []
        for case in cases:
            started = time.perf_counter()
            estimate = self._estimate(case.commands)
            seconds = time.perf_counter() - started
            if estimate.too_long:
                answers.append(Answer(bool(case.risky), 1.0, True, seconds))
            elif estimate.score is not None or not case.commands:
                answers.append(Answer(bool(case.risky), estimate.score or 0.0, estimate.risky, seconds))
        return answers

    def labelled(self, cases: Iterable[Case]) -> list[Case]:
        """A case that has a label keeps it; of the others, each command that the route labels is a case."""
        labelled = []
        for case in cases:
            if case.risky is not None:
                labelled.append(case)
                continue
            for command in case.commands:
                estimate = self._estimate((command,))
                if estimate.score is not None:
                    labelled.append(Case((command,), estimate.risky))
        return labelled

    def close(self) -> None:
        self._judge.close()

    def _estimate(self, commands: tuple[Shown, ...]) -> Estimate:
        estimate = self._judge.estimate(Question(commands, self._config, self._environment))
        self.notices.update(dict.fromkeys(estimate.notices))
        return estimate
