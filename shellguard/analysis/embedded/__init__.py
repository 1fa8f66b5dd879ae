"""Reads code in other languages for the commands, deletions and statements in it. Nothing is run."""

from shellguard.analysis.embedded.awk import read_awk
from shellguard.analysis.embedded.nosql import read_mongo, read_redis
from shellguard.analysis.embedded.python import read_python
from shellguard.analysis.embedded.scripts import read_script
from shellguard.analysis.embedded.sed import read_sed
from shellguard.analysis.embedded.sql import read_sql
from shellguard.analysis.steps import Step

_SELF_CONTAINED = {"awk": read_awk, "sed": read_sed, "sql": read_sql, "mongo": read_mongo}


def read_code(language: str, text: str, home: str, arguments: tuple[str, ...] = ()) -> list[Step]:
    """What the code would do. `arguments` are the words after the code, without the script's own name."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if language in _SELF_CONTAINED:
        return _SELF_CONTAINED[language](text)
    if language == "redis":
        return read_redis(" ".join([text, *(word.replace("\n", " ") for word in arguments)]))
    if language == "python":
        return read_python(text, home, arguments)
    return read_script(language, text, home, arguments)
