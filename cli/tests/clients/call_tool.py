"""Calls one tool of an MCP server with the official client, and prints what it has heard as JSON.

usage: call_tool.py TOOL ARGUMENTS PROGRAM [ARGUMENT...]
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, stdio_client


async def main(tool: str, arguments: str, program: str, *words: str) -> None:
    heard: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        heard.append(message)

    async with Client(stdio_client(StdioServerParameters(command=program, args=list(words)))) as client:
        tools = [offered.name for offered in (await client.list_tools()).tools]
        result = await client.call_tool(tool, json.loads(arguments), progress_callback=note)
    print(json.dumps({"tools": tools, "result": result.structured_content, "progress": heard}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
