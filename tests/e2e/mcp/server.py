"""An MCP server made with PyPI's mcp: on stdio, or with an argument over HTTP, when it prints its port."""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, Elicit, ElicitationResult, ListRoots, MCPServer, Resolve
from mcp_types import ListRootsResult, ToolAnnotations
from pydantic import BaseModel

server = MCPServer("python", version="1", log_level="ERROR")
tool = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)


class Name(BaseModel):
    name: str


def ask_name():
    return Elicit("Who?", Name)


def ask_roots():
    return ListRoots()


@tool
async def version(ctx: Context):
    await ctx.report_progress(1, 2)
    return ctx.protocol_version


@tool
def elicit(answer: Annotated[ElicitationResult[Name], Resolve(ask_name)]):
    return answer.action


@tool
def roots(answer: Annotated[ListRootsResult, Resolve(ask_roots)]):
    return f"{len(answer.roots)} root"


@server.resource("note://one")
def note():
    return "A note."


if sys.argv[1:]:
    listening = socket.create_server(("127.0.0.1", 0))
    print(listening.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listening])
else:
    server.run()
