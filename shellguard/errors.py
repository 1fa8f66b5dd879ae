"""Errors that are meant for the user."""


class UserError(Exception):
    """A mistake that the user can fix. The command line prints it without a traceback and exits 2."""
