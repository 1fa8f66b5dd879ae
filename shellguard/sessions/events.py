"""What happens in an agent's session, in the same terms for every agent."""

from msgspec import Struct

from shellguard.request import FileEffect


class ToolCall(Struct, frozen=True):
    session: str  # empty if the agent names none
    id: str  # the same before and after the call
    tool: str  # the agent's own name for it
    cwd: str  # empty if the event names none
    cwd_is_certain: bool = True
    line: str = ""  # with `effects`, it only names the call for people; empty for a web or MCP call
    effects: tuple[FileEffect, ...] = ()
    description: str = ""  # what the agent says that the call does


class BeforeCall(Struct, frozen=True):
    call: ToolCall


class AfterCall(Struct, frozen=True):
    """The call may have failed. Some agents send this in the background, so the next call can overtake it."""

    call: ToolCall
    source: str = ""  # for a web or MCP call: the address, or else the tool
    text: str = ""  # what that call brought back
    is_running: bool = False  # the tool has returned, but its command goes on in the background


class PersonSpoke(Struct, frozen=True):
    session: str
    cwd: str


class SessionStarted(Struct, frozen=True):
    """Also sent when a session is resumed or compacted, under the name that it had."""

    session: str
    cwd: str


Event = BeforeCall | AfterCall | PersonSpoke | SessionStarted
