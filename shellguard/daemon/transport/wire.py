"""The bytes that pass between a hook and the daemon. shell/request.sh and reply.sh are the other side.

A request is a nonce, KEY=VALUE fields and the word "end", each closed by NUL. A reply is one line,
"NONCE VERB TEXT", whose text is escaped for `printf %b`.
"""

import re
import select
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

END = b"\0end\0"
_NONCE = re.compile(rb"[\w.]{1,40}(?=\0)")


class Verb(StrEnum):
    ALLOW = "allow"
    REFUSE = "refuse"  # the text is for standard error
    ASK = "ask"  # the text is the approval card; the shell reports the answer in a request of its own
    WANT = "want"  # the text names live values; the shell asks again with them
    UNLESS = "unless"  # to an early request: "want" if one of these is a function, and else "allow"
    LATER = "later"  # to an early request: ask again in the ordinary way
    PRINT = "print"  # the text is for standard output
    COPY = "copy"  # "print", for a caller that reads blocks: the line gives a size, and the bare text follows
    RUN = "run"  # to "done": the text is a line that the person has chosen to run next
    WAIT = "wait"  # another reply will follow; any text is for standard error
    DOWN = "down"  # this daemon will not answer


class Reply(NamedTuple):
    verb: Verb
    text: str = ""


ALLOW = Reply(Verb.ALLOW)
Send = Callable[[Reply], None]  # raises CallerGone


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def nonce_of(request: bytes) -> bytes:
    found = _NONCE.match(request)
    return found[0] if found else b""


def write_request(nonce: str, fields: Iterable[tuple[str, str]]) -> bytes:
    """Raises ValueError for text that no shell could hold."""
    parts = [nonce, *(f"{key}={value}" for key, value in fields)]
    if any("\0" in part for part in parts):
        raise ValueError("a field holds NUL")
    return to_bytes("\0".join(parts)) + END


def write_reply(nonce: bytes, reply: Reply) -> bytes:
    if reply.verb is Verb.COPY:
        block = to_bytes(reply.text)
        whole = b"%s copy %d\n%s" % (nonce, len(block), block)
        # A timeout would slow bash's read of the block, so it must all arrive in one write.
        return whole if len(whole) <= select.PIPE_BUF else write_reply(nonce, Reply(Verb.PRINT, reply.text))
    text = reply.text.replace("\\", "\\\\").replace("\n", "\\n")
    return b"%s %s %s\n" % (nonce, reply.verb.encode(), to_bytes(text))


def read_reply(nonce: bytes, line: bytes) -> Reply:
    """The reply to another request counts as "down"."""
    if not line.startswith(nonce + b" "):
        return Reply(Verb.DOWN)
    _, verb, text = to_text(line).split(" ", 2)
    return Reply(Verb(verb), "\\".join(part.replace("\\n", "\n") for part in text.split("\\\\")))
