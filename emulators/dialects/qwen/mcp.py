"""The MCP servers of the settings, the command line and the client."""

import os
import re

from emulators import jsontext
from emulators.dialects.qwen import calls, surface
from emulators.dialects.qwen.results import QwenResult, ToolError
from emulators.dialects.qwen.settings import Settings
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import Json, Wait
from emulators.protocols import mcp, validation
from emulators.protocols.mcp import McpClient, McpError, Transport
from emulators.protocols.mcp_pool import McpConnection
from emulators.protocols.mcp_servers import ConfiguredMcpPool
from emulators.protocols.notation import schema
from emulators.toolkit.config import read_text
from emulators.toolkit.flags import Arguments

CAPABILITIES = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}, "roots": {}}
SERVER = {"command?": str, "args?": [str], "cwd?": str, "env?": {"*": str}, "httpUrl?": str, "headers?": {"*": str}}


class QwenMcpClient(McpClient):
    keeps = ("prompts", "resources", "tools")
    root = ""

    def _message(self, method: str, params: Json | None, id: object, **meta: object) -> Json:
        return super()._message(method, params or {}, id, **meta)

    def answer(self, method: str, params: Json) -> Json:
        if method == "roots/list":
            return {"roots": [{"uri": mcp.file_uri(self.root), "name": os.path.basename(self.root)}]}
        return super().answer(method, params)

    def offers(self, capability: str) -> bool:
        return True  # it asks whatever the server has declared


class QwenMcpPool(ConfiguredMcpPool):
    url_key = "httpUrl"

    def __init__(self, process: Process, cwd: str, settings: Settings, args: Arguments, given: Json, mode: str) -> None:
        super().__init__(process, cwd, {"name": "qwen-cli-mcp-client-{server}", "version": "0.0.1"}, CAPABILITIES)
        if settings.layers[settings.project].get("mcpServers") and mode != "yolo":
            process.unemulated("the approval of a project's MCP servers (they are started)", settings.project)
        given = given | _from_flag(args.get("--mcp-config"))
        process.check_surface(surface.SETTINGS, {"mcpServers": given}, "the client's MCP servers")
        for name, config in (settings.get("mcpServers", {}) | given).items():
            self.start(self.add(name, config))
        self.wait_until_settled()

    def open(self, connection: McpConnection) -> McpClient:
        config = connection.config
        if validation.mismatches(config, schema(SERVER)) or not config.keys() & {"command", "httpUrl"}:
            raise McpError("It has no command or httpUrl that can be used")
        return super().open(connection)

    def client(self, name: str, transport: Transport) -> McpClient:
        client = QwenMcpClient(name, transport, progress=True)
        client.root = self.cwd
        return client

    def states(self) -> dict[str, str]:
        return {name: "connected" if name in self.connected() else "disconnected" for name in self.connections}

    def named(self) -> dict[str, tuple[McpClient, Json]]:
        tools = self.tools(calls.NAMES.server_tool)
        for name in (name for name in tools if not re.fullmatch(r"[\w-]{1,63}", name, re.A)):
            self.process.unemulated("the shortening of a tool's name", name)
        return tools

    def trusts(self, name: str) -> bool:
        return bool(self.connections[self.named()[name][0].name].config.get("trust"))

    def call(self, name: str, given: Json, wait: Wait) -> QwenResult:
        client, tool = self.named()[name]
        try:
            result = client.call(tool["name"], given, wait)
        except McpError as error:
            raise ToolError(str(error)) from None
        if result.get("isError"):
            made = jsontext.dumps({"name": tool["name"], "args": given})
            response = {"name": tool["name"], "response": {"error": result, "content": result["content"]}}
            got = jsontext.dumps([{"functionResponse": response}])
            failed = f"MCP tool '{tool['name']}' reported tool error"
            raise ToolError(f"{failed} for function call: {made} with response: {got}")
        return QwenResult(mcp.text_of(result), mcp.text_of(result))


def _from_flag(given: str | None) -> Json:
    try:
        found = jsontext.loads(read_text(given) or given) if given else {}
    except ValueError as error:
        raise Refusal(f"Invalid MCP configuration provided via --mcp-config: {error}", 52) from None
    found = found.get("mcpServers", found) if isinstance(found, dict) else None
    if not isinstance(found, dict):
        raise Refusal("Invalid MCP configuration provided via --mcp-config: it is not an object", 52)
    return found
