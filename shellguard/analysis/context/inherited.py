"""What a line inherits from the shell that runs it: variables, aliases and functions."""

import re
from collections.abc import Mapping

from shellguard import marks
from shellguard.analysis.context.variables import Stored, Value
from shellguard.request import Caller, Request
from shellguard.secrets.patterns import is_secret_name, looks_random

is_credential_name = re.compile(
    r"(?:[A-Z0-9_]*_)?(?:SECRET|TOKEN|PASSWORD|PASSWD|(?:API|PRIVATE|ACCESS|SECRET)_?KEY)|PGPASSWORD"
).fullmatch

# The shell sets these itself, so no environment shows them.
_SET_BY_THE_SHELL = re.compile(
    r"[-?!_]|BASH.*|ZSH_.*|E?UID|PPID|HOSTNAME|HOST|(?:OS|MACH|HOST)TYPE|SECONDS|EPOCH\w+|LINENO|FUNCNAME"
    r"|PIPESTATUS|OPTARG|OPTIND|REPLY|MAPFILE|GROUPS|DIRSTACK|COLUMNS|LINES|SHLVL|status|match|MATCH"
)
_FIXED = {"IFS": " \t\n", "$": marks.FRESH, "RANDOM": marks.FRESH, "SRANDOM": marks.FRESH}


class Inheritance:
    """With `blind`, nothing but the home folder is known, so that no live value can get to a judge."""

    def __init__(self, request: Request, home: str, blind: bool) -> None:
        self._request = request
        self._home = home
        self._blind = blind
        self.aliases = {} if blind else dict(request.live.aliases)
        self.was_used = False
        self.missing_variables: set[str] = set()
        self.missing_functions: set[str] = set()
        self.misses_exported_names = False

    def variable(self, name: str, in_script: bool) -> Value:
        request = self._request
        if name == "HOME":
            return self._home
        if name in _FIXED:
            return _FIXED[name]
        if is_credential_name(name):
            return marks.CREDENTIAL
        if _SET_BY_THE_SHELL.fullmatch(name):
            return marks.UNKNOWN
        value = request.live.variables.get(name, request.environment.get(name))
        if value is not None:
            return marks.UNKNOWN if self._blind else self._used(value)
        if name not in request.live.variables and request.caller is not Caller.PROGRAM:
            self.missing_variables.add(name)
            return marks.UNKNOWN
        # A script gets just the environment, but a line may be run by a shell that has more.
        seen_in_full = request.caller is not Caller.AGENT and (in_script or name in request.live.variables)
        return None if seen_in_full else marks.UNSET

    def from_file(self, variables: Mapping[str, Stored], is_sourced: bool) -> Mapping[str, Stored]:
        """A sourced file's values are as private as the shell's own, and so are any script's secrets."""
        private = [
            name
            for name, value in variables.items()
            if is_sourced or is_secret_name(name) or (isinstance(value, str) and looks_random(value))
        ]
        self.was_used |= bool(private)
        return {**variables, **dict.fromkeys(private, marks.UNKNOWN)} if self._blind else variables

    def is_exported(self, name: str) -> bool:
        request = self._request
        known = name in request.environment or request.live.variables.get(name) is not None
        return known or name in ("PATH", "HOME")

    def alias(self, name: str) -> str | None:
        text = self.aliases.get(name)
        self.was_used |= text is not None
        return text and marks.scrub(text)

    def function(self, name: str) -> str | None:
        live = self._request.live
        if self._blind:
            return None
        if name not in live.functions and (live.function_names is None or name in live.function_names):
            self.missing_functions.add(name)
        definition = live.functions.get(name)
        self.was_used |= definition is not None
        return definition and marks.scrub(definition)

    def credential_names(self) -> list[str]:
        """The exported variables that an environment dump would give away."""
        request = self._request
        names = request.environment if request.caller is Caller.PROGRAM else request.live.exported_names
        self.misses_exported_names |= names is None
        return list(filter(is_credential_name, names or ()))

    def _used(self, value: str | tuple[str, ...]) -> Value:
        self.was_used = True
        return marks.scrub(value) if isinstance(value, str) else tuple(map(marks.scrub, value))
