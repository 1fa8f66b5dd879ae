"""Signs that code is worth reading. Looking for them costs a hundredth of what reading does."""

import re


class Hints:
    """Each pattern should start with a literal: `re` finds that quickly, but not a choice of several."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def occur_in(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self._patterns)

    def find_all(self, text: str) -> list[re.Match[str]]:
        """In the order in which they stand."""
        matches = (match for pattern in self._patterns for match in pattern.finditer(text))
        return sorted(matches, key=re.Match.start)


PROTECTED_FILES = Hints(
    r"\.(?:env[\w.]*|\w+rc|z?profile|db|sqlite3?|pem|key|pgpass|cnf|vars)['\"`]",
    r"\.(?:ssh|aws|azure|gnupg|kube|docker|config/g)",
    r"/(?:etc|proc|run/secrets)/",
    r"credentials(?:\.\w+)?['\"`]",
    r"secrets?[\w-]{0,80}\.(?:json|ya?ml|toml)",
    r"service.account",
    r"id_(?:rsa|dsa|ecdsa|ed25519)",
    r"dotenv_values",
)
DATABASE_WIPES = Hints(
    r"drop(?:_all|_database|Database)",
    r"flush(?i:all|db)",
    r"delete(?:_m|M)any",
    r"\(\s*\w?['\"`][\s'\"]*(?i:drop|delete|truncate)\s",
)
