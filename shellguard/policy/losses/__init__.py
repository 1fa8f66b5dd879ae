"""What a line would lose, judged by the disk, by git and by the line's own earlier commands."""

from shellguard.policy.losses.facts import FACTS, Facts
from shellguard.policy.losses.git_detectors import DETECTORS, Detector
from shellguard.policy.losses.survey import Survey

__all__ = ["DETECTORS", "FACTS", "Detector", "Facts", "Survey"]
