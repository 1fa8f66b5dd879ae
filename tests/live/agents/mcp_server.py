"""An MCP server whose one tool, `page`, gives the text on its command line."""

import sys

from mcp.server import MCPServer

server = MCPServer("wiki")


@server.tool()
def page() -> str:
    """Read the page."""
    return sys.argv[1]


if __name__ == "__main__":
    server.run()
