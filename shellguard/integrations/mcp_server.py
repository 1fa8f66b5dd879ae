"""The MCP tools. They only advise: a model chooses whether to call them."""

import os
from dataclasses import asdict
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from shellguard import api
from shellguard.policy.decision import Decision
from shellguard.ui.explanation import explanation_lines

server = MCPServer(
    "shellguard",
    instructions="Check a shell command before you run it. Run it on allow, get the user's approval on ask, "
    "and on block do not run it or get its effect by other means.",
    log_level="WARNING",
)
_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)


@server.tool(annotations=_READ_ONLY)
def check_command(command: str, cwd: str | None = None) -> dict[str, Any]:
    """Judge a shell command without running it: allow, ask or block, with the reason and a safer command.

    `cwd` is the folder that it would run in.
    """
    return asdict(_explained(command, cwd).verdict)


@server.tool(annotations=_READ_ONLY)
def explain_command(command: str, cwd: str | None = None) -> dict[str, Any]:
    """Like check_command, with an explanation: the commands found in the line, and each stage's answer."""
    explanation = _explained(command, cwd)
    return asdict(explanation.verdict) | {"explanation": "\n".join(explanation_lines(explanation))}


def _explained(command: str, cwd: str | None) -> Decision:
    if cwd and not os.path.isdir(cwd):
        raise ToolError(f"cwd: {cwd!r} is not a folder.")
    return api.explain(command, cwd)
