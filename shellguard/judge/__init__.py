"""Estimates whether a command that no rule speaks for would lose or leak something."""

from shellguard.judge.failover import Judge
from shellguard.judge.routes import key_variables

__all__ = ["Judge", "key_variables"]
