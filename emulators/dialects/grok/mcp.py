"""The MCP servers of grok's config files, and those that an ACP client names."""

from emulators.dialects.grok.conversation import GrokConversation
from emulators.dialects.grok.spec import SPEC
from emulators.hints import Json, Wait
from emulators.protocols.mcp import McpClient, McpError, StdioTransport, Transport
from emulators.protocols.mcp_http import HttpTransport
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.toolkit.config import table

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


class GrokMcpPool(McpPool):
    def __init__(self, conversation: GrokConversation, configs: dict[str, Json]) -> None:
        super().__init__()
        self._conversation, self._began = conversation, conversation.ids.now()
        self._settled: list[McpConnection] = []
        for name, config in configs.items():
            self.add(name, config)
        self._notify("mcp/init_progress", total=len(configs), connected=0)
        self.start_all()

    def open(self, connection: McpConnection) -> McpClient:
        config = connection.config
        pairs = {key: str(value) for key, value in table(config, "headers" if "url" in config else "env").items()}
        if "${" in str(config) or config.get("type") == "sse":
            self._conversation.process.unemulated("an MCP server with a variable, or over SSE", connection.name)
        if "url" in config:
            transport: Transport = HttpTransport(str(config["url"]), pairs)
        else:
            arguments = config["args"] if isinstance(config.get("args"), list) else []
            transport = StdioTransport([*map(str, [config.get("command"), *arguments])], self._conversation.cwd, pairs)
        return _Client(connection.name, transport)

    def handshake(self, connection: McpConnection, client: McpClient) -> None:
        about = {"name": f"grok-shell-{connection.name}", "version": SPEC.version}
        client.connect(about, "2025-11-25", waiting.wait, CAPABILITIES)

    def on_settled(self, connection: McpConnection, error: McpError | None) -> None:
        state = {"status": "unavailable", "reason": "handshake_failed", "detail": str(error)} if error else {}
        state = state or {"status": "ready", "reason": "initialized"}
        with self._conversation.process.wire.lock:
            self._settled.append(connection)
            self._notify("mcp/init_progress", total=len(self.connections), connected=len(self._settled))
            self._notify("mcp/server_status", name=connection.name, source="local", **state, tools=None)
            if len(self._settled) == len(self.connections):
                tools = sum(len(one.client.tools) for one in self._settled if one.client)
                self._notify(
                    "mcp_initialized", mcpToolCount=tools, elapsedMs=self._conversation.ids.now() - self._began
                )

    def _notify(self, method: str, **params: object) -> None:
        self._conversation.client.notify(f"_x.ai/{method}", {"sessionId": self._conversation.id, **params})
