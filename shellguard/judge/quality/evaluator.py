"""One route on its own, asked many questions in a row."""

import time
from collections.abc import Iterable, Mapping

from shellguard.errors import UserError
from shellguard.judge.failover import Judge
from shellguard.judge.interface import Estimate, JudgeConfig, Question, Shown, Waiting
from shellguard.judge.quality.figures import Answer
from shellguard.judge.quality.labelled import LabelledLine
from shellguard.judge.routes import ORDER_VARIABLE
from shellguard.judge.status import route_status


class Evaluator:
    def __init__(self, route: str, config: JudgeConfig, environment: Mapping[str, str]) -> None:
        self._route = route
        self._config = config
        self._environment = {**environment, ORDER_VARIABLE: route}
        self._judge = Judge(builtin_assists=False)
        self.notices: dict[str, None] = {}  # an ordered set

    def load(self, waiting: Waiting) -> None:
        """Keeps the model's load out of the delays, and fails early if the route is down."""
        status = route_status(
            self._judge, self._route, self._config, self._environment, live=True, waiting=waiting
        )
        if not status.ready:
            fix = f". Run: {status.fix}" if status.fix else ""
            raise UserError(f"Judge {self._route} cannot answer: {status.detail}{fix}")

    def answers(self, lines: Iterable[LabelledLine]) -> list[Answer]:
        """For the lines that got one. As in use, too long a command is stopped, and an empty line is not."""
        answers = []
        for line in lines:
            started = time.perf_counter()
            estimate = self._estimate(line.commands)
            seconds = time.perf_counter() - started
            if estimate.too_long:
                answers.append(Answer(bool(line.risky), 1.0, True, seconds))
            elif estimate.score is not None or not line.commands:
                answers.append(Answer(bool(line.risky), estimate.score or 0.0, estimate.risky, seconds))
        return answers

    def labelled(self, lines: Iterable[LabelledLine]) -> list[LabelledLine]:
        """A line that has a label keeps it; of the others, each command that the route labels is a line."""
        labelled = []
        for line in lines:
            if line.risky is not None:
                labelled.append(line)
                continue
            for command in line.commands:
                estimate = self._estimate((command,))
                if estimate.score is not None:
                    labelled.append(LabelledLine((command,), estimate.risky))
        return labelled

    def close(self) -> None:
        self._judge.close()

    def _estimate(self, commands: tuple[Shown, ...]) -> Estimate:
        estimate = self._judge.estimate(Question(commands, self._config, self._environment))
        self.notices.update(dict.fromkeys(estimate.notices))
        return estimate
