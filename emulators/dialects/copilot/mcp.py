"""A conversation's MCP servers."""

import os
from itertools import count

from emulators.dialects.copilot.app import CopilotOptions
from emulators.hints import Iterator, Json, Wait
from emulators.protocols.mcp import McpClient, StdioTransport
from emulators.protocols.mcp_http import HttpTransport
from emulators.protocols.mcp_peer import typed
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting

ELICITATION: Json = {"elicitation": {"form": {}, "url": {}}}
PROBE_SECONDS = 10


class CopilotMcpClient(McpClient):
    def greet(self, wait: Wait) -> None:
        self._tokens = count()
        self.probe(wait, PROBE_SECONDS)

    def progress_token(self, method: str, id: object) -> object:
        return next(self._tokens)


class CopilotMcpPool(McpPool):
    def __init__(self, options: CopilotOptions, cwd: str, version: str, elicits: bool) -> None:
        super().__init__()
        self._cwd, self._version = cwd, version
        self._capabilities: Json = {"sampling": {}} | (ELICITATION if elicits else {})
        for name in sorted(options.servers):
            connection = self.add(name, options.servers[name])
            if name in options.disabled_servers:
                connection.close()
        self.start_all()

    def open(self, connection: McpConnection) -> McpClient:
        server = connection.config

        def texts(key: str) -> dict[str, str]:
            return {name: os.path.expandvars(str(value)) for name, value in typed(server, key, {}).items()}

        if "url" in server:
            return CopilotMcpClient(connection.name, HttpTransport(str(server["url"]), texts("headers")))
        argv = [str(word) for word in (server.get("command", ""), *typed(server, "args", []))]
        cwd = os.path.join(self._cwd, typed(server, "cwd", ""))
        return CopilotMcpClient(connection.name, StdioTransport(argv, cwd, texts("env")))

    def handshake(self, connection: McpConnection, client: McpClient) -> None:
        client.connect(
            {"name": "copilot-cli", "version": self._version}, "2025-11-25", waiting.wait, self._capabilities
        )

    def offered(self) -> dict[str, tuple[McpClient, Json]]:
        """The tools that each server's `tools` lets the model see."""
        found = {}
        for name, (client, tool) in self.tools("{}-{}".format).items():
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
