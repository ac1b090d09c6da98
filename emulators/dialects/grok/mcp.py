"""The MCP servers of grok's config files, and those that an ACP client names."""

from emulators.dialects.grok.conversation import GrokConversation
from emulators.dialects.grok.spec import SPEC
from emulators.hints import Json, Wait
from emulators.protocols.mcp import McpClient, McpError, Transport
from emulators.protocols.mcp_http import HttpTransport
from emulators.protocols.mcp_pool import McpConnection
from emulators.protocols.mcp_servers import ConfiguredMcpPool

CAPABILITIES = {
    "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}},
    "elicitation": {"form": {"schemaValidation": True}, "url": {}},
}


class _Client(McpClient):
    def greet(self, wait: Wait) -> None:
        if not (isinstance(self.transport, HttpTransport) and self.discover(wait, self.connect_seconds, 0)):
            self.initialize(wait)

    def progress_token(self, method: str, id: object) -> object:
        return id - 1 if isinstance(id, int) and id else None


class GrokMcpPool(ConfiguredMcpPool):
    def __init__(self, conversation: GrokConversation, configs: dict[str, Json]) -> None:
        about = {"name": "grok-shell-{server}", "version": SPEC.version}
        super().__init__(conversation.process, conversation.cwd, about, CAPABILITIES)
        self._conversation, self._began = conversation, conversation.ids.now()
        self._settled: list[McpConnection] = []
        for name, config in configs.items():
            self.add(name, config)
            if "${" in str(config) or config.get("type") == "sse":
                self.process.unemulated("an MCP server with a variable, or over SSE", name)
        self._notify("mcp/init_progress", total=len(configs), connected=0)
        self.start_all()

    def client(self, name: str, transport: Transport) -> McpClient:
        return _Client(name, transport)

    def on_settled(self, connection: McpConnection, error: McpError | None) -> None:
        super().on_settled(connection, error)
        state = {"status": "unavailable", "reason": "handshake_failed", "detail": str(error)} if error else {}
        state = state or {"status": "ready", "reason": "initialized"}
        with self.process.wire.lock:
            self._settled.append(connection)
            self._notify("mcp/init_progress", total=len(self.connections), connected=len(self._settled))
            self._notify("mcp/server_status", name=connection.name, source="local", **state, tools=None)
            if len(self._settled) == len(self.connections):
                tools = sum(len(one.client.tools) for one in self._settled if one.client)
                self._notify("mcp_initialized", mcpToolCount=tools, elapsedMs=self.process.ids.now() - self._began)

    def _notify(self, method: str, **params: object) -> None:
        self._conversation.client.notify(f"_x.ai/{method}", {"sessionId": self._conversation.id, **params})
