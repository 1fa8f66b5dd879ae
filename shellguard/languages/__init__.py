"""Reads code in other languages for the commands, deletions and statements in it. Nothing is run."""

from shellguard.languages.recorder import Recorder
from shellguard.languages.steps import Step
from shellguard.marks import UNKNOWN


def read_code(
    language: str, text: str, home: str, arguments: tuple[str, ...] = (), file: str = UNKNOWN
) -> list[Step]:
    """What the code would do. `arguments` are the words after the code, without the script's own name."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if language in ("javascript", "php", "python"):  # these also end a line at a lone CR
        text = text.replace("\r", "\n")
    # Most lines hold no such code, so a reader is loaded only when it is needed.
    match language:
        case "awk":
            from shellguard.languages.awk import read_awk

            return read_awk(text)
        case "sed":
            from shellguard.languages.sed import read_sed

            return read_sed(text)
        case "sql":
            from shellguard.languages.databases.sql import read_sql

            return read_sql("\n;".join([text, *arguments]))
        case "redis" | "mongo":
            from shellguard.languages.databases.nosql import read_mongo, read_redis

            return read_redis(text, arguments) if language == "redis" else read_mongo(text)
        case "python":
            from shellguard.languages.python.reader import read_python

            return read_python(text, Recorder(language, home, file, arguments))
        case _:
            from shellguard.languages.scripting.reader import read_script

            return read_script(text, Recorder(language, home, file, arguments))
