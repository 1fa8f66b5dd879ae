"""What a line would lose, judged by the disk, by git and by the line's own earlier commands."""

from shellguard.impact.facts import FACTS, Facts
from shellguard.impact.git.detectors import DETECTORS, Detector
from shellguard.impact.impact import Impact

__all__ = ["DETECTORS", "FACTS", "Detector", "Facts", "Impact"]
