"""The MCP servers of a project."""

import os

from emulators.engine.process import Process
from emulators.protocols import mcp
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.types import Json

PROTOCOL = "2025-11-25"


class OpencodeMcpPool(McpPool):
    def __init__(self, process: Process, directory: str, version: str) -> None:
        super().__init__()
        self._process = process
        self._directory = directory
        self._version = version

    def connect(self, configs: Json) -> None:
        """Adds the servers, which are given by name, and waits until each is connected or has failed."""
        for name, config in configs.items():
            if "type" in config:
                connection = self.add(name, config)
                if config.get("enabled") is False:
                    connection.close()
        self.start_all()
        self.wait_until_settled()

    def statuses(self) -> Json:
        """The body of `GET /mcp`."""
        found = self.connections.items()
        return {name: {"status": one.status} | ({"error": one.error} if one.error else {}) for name, one in found}

    def open(self, connection: McpConnection) -> mcp.McpClient:
        config = connection.config
        if config["type"] == "remote":
            from emulators.protocols.mcp_http import HttpTransport

            try:
                transport: mcp.Transport = HttpTransport(config.get("url", ""), config.get("headers", {}))
            except mcp.McpError:
                self._process.unemulated("an MCP server on another host", f"mcp.{connection.name}")
                raise
        else:
            cwd = os.path.join(self._directory, config.get("cwd", ""))
            transport = mcp.StdioTransport(config.get("command", []), cwd, config.get("environment"))
        return mcp.McpClient(connection.name, transport, progress=True)

    def handshake(self, connection: McpConnection, client: mcp.McpClient) -> None:
        client.connect({"name": "opencode", "version": self._version}, PROTOCOL, waiting.wait, {"roots": {}})
