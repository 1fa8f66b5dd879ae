"""Gets the text of a file that a command runs. One that is past a limit makes the line an ask."""

import re

from shellguard import marks
from shellguard.analysis import limits
from shellguard.analysis.calls import Call, Host
from shellguard.analysis.context.scope import Scope
from shellguard.analysis.context.values import joined
from shellguard.analysis.files.tracker import Text

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_HEAD_BYTES = 1024
# configure, config.status and libtool take seconds to read. They count as installed programs, which are not.
_is_autotools = re.compile(
    r"\n# Generated (?:by GNU Autoconf|by configure|automatically by config\.status)"
).search


def open_scripts(word: str, call: Call, scope: Scope, host: Host | None = None) -> list[Text]:
    """What a file that the call runs may hold, unless that is a download or is already being read."""
    texts = _possible_texts(word, call, scope, host or call.host)
    whole = filter(None, (in_full(text, scope) for text in texts))
    scripts = [text for text in whole if text.is_from_line or not _is_autotools(text.content, 0, _HEAD_BYTES)]
    if call.host == "here":
        scope.trace.files.scripts |= {script.content: call.cwd for script in scripts}
    return scripts


def open_sql(word: str, call: Call, scope: Scope, host: Host) -> list[Text]:
    """As `open_scripts`. A file that is not there yet may be about to be decompressed."""
    texts = _possible_texts(word, call, scope, host)
    for suffix in () if texts or "runs-download" in call.signs else _COMPRESSED:
        texts += _possible_texts(word + suffix, call, scope, host)
    return [
        _skimmed(text, scope) if _is_unread(text) or word.endswith(_COMPRESSED) else text for text in texts
    ]


def _possible_texts(word: str, call: Call, scope: Scope, host: Host) -> list[Text]:
    path = joined(call.cwd, word)
    texts = [] if path in scope.expanding else scope.trace.files.texts(host, path)
    if any(text.content.lstrip().startswith(marks.DOWNLOADED) for text in texts):
        call.signs.add("runs-download")
        return []
    return texts


def _is_unread(text: Text) -> bool:
    return bool(text.disk_path) and text.content == marks.UNKNOWN


def in_full(text: Text, scope: Scope) -> Text | None:
    """None for a binary. An installer is read up to the archive that is appended to it."""
    if not _is_unread(text):
        return text
    if (file := scope.trace.workspace.open_file(text.disk_path)) is None:
        return None
    with file:
        if b"\0" in file.peek(_HEAD_BYTES)[:_HEAD_BYTES].partition(b"\n")[0]:
            return None
        data, archive, _ = file.read(limits.LONGEST_SCRIPT + 1).partition(b"\0")
    if len(data) > limits.LONGEST_SCRIPT:
        cause = f"It is larger than the limit of {limits.LONGEST_SCRIPT:,} bytes."
        scope.trace.report_unread(text.disk_path, cause)
        return None
    code = data.rpartition(b"\n")[0] if archive else data
    content = code.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    return text._replace(content=marks.scrub(content))


def _skimmed(text: Text, scope: Scope) -> Text:
    """Only the statements that may destroy something, and a mark for the rest."""
    from shellguard.languages.databases.dumps import UnreadableDump, skim

    if not text.disk_path or (file := scope.trace.workspace.open_file(text.disk_path)) is None:
        return text
    found, size, seconds = [], 0, limits.MOST_SCRIPT_SECONDS
    try:
        with file:
            for statements in skim(file):
                found.append(statements)
                size += len(statements)
                if scope.trace.clock.has_taken(seconds) or size > limits.LONGEST_SCRIPT:
                    cause = f"It is too large to read in {seconds:g} seconds."
                    scope.trace.report_unread(text.disk_path, cause)
                    break
    except UnreadableDump:
        scope.trace.report_unread(text.disk_path, "It is damaged, or not compressed with gzip, bzip2 or xz.")
    return text._replace(content=marks.scrub("".join(found)) + marks.UNKNOWN)
