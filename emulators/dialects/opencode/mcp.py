"""The MCP servers of a project."""

import os

from emulators.engine.process import Process
from emulators.hints import Callable, Wait
from emulators.protocols import mcp
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.types import Json

PROTOCOL = "2025-11-25"
CONNECT_MS = 30_000


class OpencodeMcpClient(mcp.McpClient):
    always_asks_for_tools = False
    versions = mcp.VERSIONS
    timeout_reason = "McpError: MCP error -32001: Request timed out"
    interrupt_reason = "AbortError: The operation was aborted."

    def __init__(self, name: str, transport: mcp.Transport, root: str, changed: Callable[[str], object]) -> None:
        super().__init__(name, transport, progress=True)
        self._root, self._changed = root, changed
        #: The transport to try if the first one fails.
        self.fallback: mcp.Transport | None = None

    def greet(self, wait: Wait) -> None:
        fallback, self.fallback = self.fallback, None
        try:
            self.initialize(wait)
        except mcp.McpError:
            if fallback is None:
                raise
            self.transport.close()
            self.transport, fallback.receive = fallback, self.receive
            self.reconnect(wait)

    def reconnect(self, wait: Wait, fetch: bool = True) -> None:
        super().reconnect(wait, fetch=False)

    def answer(self, method: str, params: Json) -> Json:
        return (
            {"roots": [{"uri": mcp.file_uri(self._root)}]} if method == "roots/list" else super().answer(method, params)
        )

    def on_change(self) -> None:
        self._changed(self.name)


def error_text(error: mcp.McpError) -> str:
    if isinstance(error, mcp.McpHttpError):
        return f"Streamable HTTP error: Error POSTing to endpoint: {error.body}"
    return f"MCP error {error.code or (-32001 if isinstance(error, mcp.McpTimeout) else -32000)}: {error}"


class OpencodeMcpPool(McpPool):
    def __init__(self, process: Process, directory: str, version: str, changed: Callable[[str], object]) -> None:
        """`changed` is given the name of a server whose tools have changed."""
        super().__init__()
        self._changed = changed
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
        self.connected()
        found = self.connections.items()
        return {name: {"status": one.status} | ({"error": one.error} if one.error else {}) for name, one in found}

    def connected(self) -> dict[str, mcp.McpClient]:
        """A server that has ended is not started again."""
        for name, client in super().connected().items():
            if client.transport.ended:
                self.connections[name].close("failed", "Connection closed")
                self._changed(name)
        return super().connected()

    def error_text(self, connection: McpConnection, error: mcp.McpError) -> str:
        if isinstance(error, mcp.McpTimeout):
            return f"Operation timed out after {connection.config.get('timeout', CONNECT_MS)}ms"
        if isinstance(error, mcp.McpHttpError):
            if mcp.wants_login(error.__context__, {}) and connection.config.get("oauth") is not False:
                self._process.unemulated("OAuth for an MCP server", f"mcp.{connection.name}")
            return f"SSE error: Non-200 status code ({error.status})"
        return error_text(error) if error.code or str(error) == mcp.McpClient.closed_text else str(error)

    def open(self, connection: McpConnection) -> mcp.McpClient:
        config, fallback = connection.config, None
        if config["type"] == "remote":
            from emulators.protocols.mcp_http import HttpTransport, SseTransport

            try:
                transport: mcp.Transport = HttpTransport(config.get("url", ""), config.get("headers", {}))
                fallback = SseTransport(config.get("url", ""), config.get("headers", {}))
            except mcp.McpError:
                self._process.unemulated("an MCP server on another host", f"mcp.{connection.name}")
                raise
        else:
            cwd = os.path.join(self._directory, config.get("cwd", ""))
            transport = mcp.StdioTransport(config.get("command", []), cwd, config.get("environment"))
        client = OpencodeMcpClient(connection.name, transport, self._directory, self._changed)
        client.fallback, client.connect_seconds = fallback, config.get("timeout", CONNECT_MS) / 1000
        return client

    def handshake(self, connection: McpConnection, client: mcp.McpClient) -> None:
        client.connect({"name": "opencode", "version": self._version}, PROTOCOL, waiting.wait, {"roots": {}})
