"""Checks a shell command before it runs: `shellguard.check("rm -rf ~")`."""

TYPE_CHECKING = False  # importing `typing` for it would slow every start of the command line
if TYPE_CHECKING:
    from shellguard.api import Verdict, check, explain

__all__ = ["Verdict", "check", "explain"]


def __getattr__(name: str) -> object:
    """The checker is imported on first use, so that `shellguard --help` does not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from shellguard import api

    return getattr(api, name)
