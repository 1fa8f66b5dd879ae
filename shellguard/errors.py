"""Errors that cross the layers."""


class UserError(Exception):
    """A mistake that the user can fix. The command line prints it without a traceback and exits 2."""


class CallerGone(Exception):
    """Nobody waits for the reply any more."""


class TooLarge(Exception):
    """A line is past a limit. Its text is the sentence for the user, and quotes nothing from the line."""
