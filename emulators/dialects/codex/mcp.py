"""A thread's MCP servers."""

import contextlib
import os

from emulators.dialects.codex.thread import CodexThread
from emulators.hints import Json, Wait
from emulators.protocols import mcp
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting

PROTOCOL = "2025-06-18"
CAPABILITIES: Json = {"elicitation": {"form": {}, "url": {}}}
#: The extra capabilities that it declares to a local server.
LOCAL_CAPABILITIES: Json = {"experimental": {"codex/auth-change": {}}, "extensions": {"codex/connection-lease": {}}}
DISCOVERY_SECONDS = 2
#: All that a server gets of codex's environment, unless its `env_vars` name more.
INHERITED = ("HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")


class CodexMcpClient(mcp.McpClient):
    _tokens = 0

    def request(self, method: str, params: Json | None, wait: Wait, timeout: float | None = None) -> Json:
        """Adds a progress token to each request about tools."""
        if method.startswith("tools/"):
            params = params or {}
            params = params | {"_meta": params.get("_meta", {}) | {"progressToken": self._tokens}}
            self._tokens += 1
        return super().request(method, params, wait, timeout)


class CodexMcpPool(McpPool):
    """Starts all of the thread's enabled servers at once."""

    def __init__(self, thread: CodexThread) -> None:
        super().__init__()
        self._thread = thread
        for name, config in sorted(thread.settings.config["mcp_servers"].items()):
            if config.get("enabled", True):
                self.add(name, config)
                self._report(name, "starting")
        self._started_ms = thread.ids.now()
        self.start_all()

    def open(self, connection: McpConnection) -> mcp.McpClient:
        config = connection.config
        if "command" not in config:
            from emulators.protocols.mcp_http import HttpTransport

            return CodexMcpClient(connection.name, HttpTransport(config["url"], config.get("http_headers", {})))
        names = [*INHERITED, *(name for name in config.get("env_vars", ()) if isinstance(name, str))]
        env = {name: os.environ[name] for name in names if name in os.environ} | config.get("env", {})
        cwd = os.path.join(self._thread.settings.cwd, config.get("cwd", ""))
        transport = mcp.StdioTransport([config["command"], *config.get("args", ())], cwd, env, inherit=False)
        return CodexMcpClient(connection.name, transport)

    def handshake(self, connection: McpConnection, client: mcp.McpClient) -> None:
        info = {"name": "codex-mcp-client", "title": "Codex", "version": self._thread.client.version}
        capabilities = CAPABILITIES | LOCAL_CAPABILITIES if "command" in connection.config else CAPABILITIES
        if "command" in connection.config:
            _discover(client, info, capabilities)
        client.connect(info, PROTOCOL, waiting.wait, capabilities)

    def on_settled(self, connection: McpConnection, error: mcp.McpError | None) -> None:
        system = error.__context__ if error and "command" in connection.config else None
        cause = f"{system.strerror} (os error {system.errno})" if isinstance(system, OSError) else error
        why = f"MCP client for `{connection.name}` failed to start: MCP startup failed: {cause}" if error else None
        self._report(connection.name, "failed" if error else "ready", self._thread.ids.now() - self._started_ms, why)

    def _report(self, name: str, status: str, took: int | None = None, error: str | None = None) -> None:
        fields = {"environmentId": None, "status": status, "durationMs": took, "error": error, "failureReason": None}
        self._thread.notify("mcpServer/startupStatus/updated", name=name, **fields)


def _discover(server: mcp.McpClient, client: Json, capabilities: Json) -> None:
    """codex first tries the newer handshake. Whatever the answer, the older one follows here."""
    meta = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": capabilities}
    params = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}
    with contextlib.suppress(mcp.McpError):
        server.request("server/discover", params, waiting.wait, DISCOVERY_SECONDS)
