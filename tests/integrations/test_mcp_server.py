import json
import os
import sys
from dataclasses import asdict

import anyio
from mcp import Client, StdioServerParameters

import shellguard


def test_the_sdks_client_checks_and_explains_over_stdio(project):
    async def session():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "shellguard", "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"check_command", "explain_command"}

            request = {"command": "sudo git reset --hard", "cwd": str(project)}
            verdict = (await client.call_tool("check_command", request)).structured_content
            assert verdict == json.loads(
                json.dumps(asdict(shellguard.check(request["command"], cwd=project)))
            )
            assert verdict["verdict"] == "block"

            explained = (await client.call_tool("explain_command", request)).structured_content
            assert "reached through sudo" in explained.pop("explanation")
            assert explained == verdict

            mistake = await client.call_tool("check_command", {"command": "ls", "cwd": str(project / "none")})
            assert (mistake.is_error, "is not a folder" in mistake.content[0].text) == (True, True)

    anyio.run(session)
