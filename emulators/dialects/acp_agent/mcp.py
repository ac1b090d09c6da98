"""The MCP servers that the client names for a session."""

from emulators.dialects.acp_agent.spec import SPEC
from emulators.protocols.acp import pairs
from emulators.protocols.mcp import McpClient, StdioTransport
from emulators.protocols.mcp_http import HttpTransport
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.types import Json


class AcpMcpPool(McpPool):
    def __init__(self, servers: list[Json], cwd: str) -> None:
        super().__init__()
        self._cwd = cwd
        for server in servers:
            self.start(self.add(server["name"], server))

    def open(self, connection: McpConnection) -> McpClient:
        server = connection.config
        if "url" in server:
            return McpClient(connection.name, HttpTransport(server["url"], pairs(server.get("headers", []))))
        argv = [server.get("command", ""), *server.get("args", [])]
        return McpClient(connection.name, StdioTransport(argv, self._cwd, pairs(server.get("env", []))))

    def handshake(self, connection: McpConnection, client: McpClient) -> None:
        client.connect({"name": "acp-agent", "version": SPEC.version}, "2025-06-18", waiting.wait)
