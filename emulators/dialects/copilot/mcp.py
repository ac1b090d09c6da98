"""A conversation's MCP servers."""

import os
from itertools import count

from emulators.dialects.copilot.app import CopilotApp, CopilotOptions
from emulators.dialects.copilot.calls import NAMES
from emulators.dialects.copilot.surface import SERVER_FIELDS
from emulators.hints import Iterator, Json, Wait
from emulators.protocols.mcp import McpClient, Transport
from emulators.protocols.mcp_peer import typed
from emulators.protocols.mcp_servers import ConfiguredMcpPool

ELICITATION: Json = {"elicitation": {"form": {}, "url": {}}}
PROBE_SECONDS = 10


class CopilotMcpClient(McpClient):
    def greet(self, wait: Wait) -> None:
        self._tokens = count()
        self.probe(wait, PROBE_SECONDS)

    def progress_token(self, method: str, id: object) -> object:
        return next(self._tokens)


class CopilotMcpPool(ConfiguredMcpPool):
    def __init__(self, app: CopilotApp, options: CopilotOptions, cwd: str, elicits: bool) -> None:
        capabilities: Json = {"sampling": {}} | (ELICITATION if elicits else {})
        super().__init__(app.process, cwd, {"name": "copilot-cli", "version": app.version}, capabilities)
        for name in sorted(options.servers):
            connection = self.add(name, options.servers[name])
            app.process.check_surface(SERVER_FIELDS, connection.config, name)
            if name in options.disabled_servers:
                connection.close()
        self.start_all()

    def client(self, name: str, transport: Transport) -> McpClient:
        return CopilotMcpClient(name, transport)

    def expanded(self, text: str) -> str:
        return os.path.expandvars(text)

    def offered(self) -> dict[str, tuple[McpClient, Json]]:
        """The tools that each server's `tools` lets the model see."""
        found = {}
        for name, (client, tool) in self.tools(NAMES.server_tool).items():
            wanted = typed(self.connections[client.name].config, "tools", ["*"])
            if "*" in wanted or tool["name"] in wanted:
                found[name] = client, tool
        return found

    def changes(self) -> Iterator[tuple[str, Json]]:
        """The events of their start, once all have settled."""
        for name, one in self.connections.items():
            if one.status != "disabled":
                settled = {"status": one.status, "configSource": "user"} | ({"error": one.error} if one.error else {})
                for state in ({"status": "pending"}, settled):
                    yield "session.mcp_server_status_changed", {"serverName": name} | state
            if one.client:
                yield "session.mcp_server_tools_loaded", {"serverName": name, "toolCount": len(one.client.tools)}

    def listing(self) -> Iterator[Json]:
        for name, one in self.connections.items():
            about = {"serverMetadata": {"instructions": one.client.instructions or None}} if one.client else {}
            yield {"name": name, "status": one.status, **about} | ({"error": one.error} if one.error else {})
