"""A thread's MCP servers."""

from __future__ import annotations

import os

from emulators.protocols import mcp
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.runtime.waiting import Wait
    from emulators.types import Json

PROTOCOL = "2025-06-18"
CAPABILITIES: Json = {"elicitation": {"form": {}, "url": {}}}
#: Those that it tells a child process of, too.
OWN_CAPABILITIES: Json = {"experimental": {"codex/auth-change": {}}, "extensions": {"codex/connection-lease": {}}}
DISCOVERY_SECONDS = 2
#: All that a server gets of codex's environment, unless its `env_vars` name more.
INHERITED = ("HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")


class Connection(mcp.McpClient):
    _tokens = 0

    def request(self, method: str, params: Json | None, wait: Wait, timeout: float | None = None) -> Json:
        """Each request about tools offers to hear of progress."""
        if method.startswith("tools/"):
            params = params or {}
            params = params | {"_meta": params.get("_meta", {}) | {"progressToken": self._tokens}}
            self._tokens += 1
        return super().request(method, params, wait, timeout)


class Servers:
    """Starts them all at once, each on a thread of its own."""

    def __init__(self, session: CodexSession) -> None:
        self._session = session
        self._ready: dict[str, mcp.McpClient] = {}
        enabled = {name: one for name, one in session.config["mcp_servers"].items() if one.get("enabled", True)}
        self._starting = set(enabled)
        for name in sorted(enabled):
            self._report(name, "starting")
        for name, settings in enabled.items():
            waiting.spawn(self._start, name, settings)

    def await_start(self, session: CodexSession) -> None:
        session.wait(lambda: not self._starting)

    def get(self, name: str) -> mcp.McpClient | None:
        return self._ready.get(name)

    def close(self) -> None:
        for server in self._ready.values():
            server.transport.close()

    def _start(self, name: str, settings: Json) -> None:
        session, began = self._session, self._session.ids.now()
        client = {"name": "codex-mcp-client", "title": "Codex", "version": session.client.version}
        try:
            server, local = Connection(name, self._transport(settings)), "command" in settings
            capabilities = CAPABILITIES | OWN_CAPABILITIES if local else CAPABILITIES
            if local:
                _discover(server, client, capabilities)
            self._ready[name] = server.connect(client, PROTOCOL, waiting.wait, capabilities)
        except mcp.McpError as error:
            why = f"MCP client for `{name}` failed to start: MCP startup failed: {error}"
            self._report(name, "failed", session.ids.now() - began, why)
        else:
            self._report(name, "ready", session.ids.now() - began)
        self._starting.discard(name)
        waiting.wake()

    def _transport(self, settings: Json) -> mcp.Transport:
        if "command" not in settings:
            from emulators.protocols.mcp_http import Http

            return Http(settings["url"], settings.get("http_headers", {}))
        names = [*INHERITED, *(name for name in settings.get("env_vars", ()) if isinstance(name, str))]
        env = {name: os.environ[name] for name in names if name in os.environ} | settings.get("env", {})
        cwd = os.path.join(self._session.cwd, settings.get("cwd", ""))
        return mcp.Stdio([settings["command"], *settings.get("args", ())], cwd, env, inherit=False)

    def _report(self, name: str, status: str, took: int | None = None, error: str | None = None) -> None:
        self._session.notify(
            "mcpServer/startupStatus/updated",
            name=name,
            environmentId=None,
            status=status,
            durationMs=took,
            error=error,
            failureReason=None,
        )


def _discover(server: mcp.McpClient, client: Json, capabilities: Json) -> None:
    """codex first tries the newer handshake. Whatever the answer, the older one follows here."""
    meta = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": capabilities}
    params = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}
    try:
        server.request("server/discover", params, waiting.wait, DISCOVERY_SECONDS)
    except mcp.McpError:
        pass
