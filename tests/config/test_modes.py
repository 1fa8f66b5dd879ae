import pytest

from shellguard.config.modes import effective_mode
from shellguard.request import Mode


@pytest.mark.parametrize(
    ("configured", "variable", "expected", "is_reported"),
    [
        ("on", "", "on", False),
        ("off", "", "off", False),
        ("off", "on", "on", False),
        ("on", "1", "strict", False),
        ("on", "GUARDED", "guarded", False),
        ("on", "False", "off", False),
        ("on", "Watch", "watch", False),
        ("strict", "watch", "strict", True),
        ("on", "0", "off", False),
        ("on", "no", "off", False),
        ("on", "lenient", "strict", True),
        ("guarded", "lenient", "guarded", True),
        ("strict", "off", "strict", True),
        ("guarded", "strict", "guarded", True),
        ("strict", "strict", "strict", False),
        ("strict", "guarded", "guarded", False),
    ],
)
def test_the_mode_in_force(configured, variable, expected, is_reported):
    mode, notice = effective_mode(Mode(configured), {"SHELLGUARD_MODE": variable})
    assert (mode, notice is not None) == (expected, is_reported)
