"""A thread's MCP servers."""

from __future__ import annotations

import os

from emulators.engine import mcp, waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.types import Json

PROTOCOL = "2025-06-18"
CAPABILITIES: Json = {"elicitation": {"form": {}, "url": {}}}
DISCOVERY_SECONDS = 2
#: All that a server gets of codex's environment, unless its `env_vars` name more.
INHERITED = ("HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")


class Servers:
    """Starts them all at once, each on a thread of its own."""

    def __init__(self, session: CodexSession) -> None:
        self._session = session
        self._ready: dict[str, mcp.Server] = {}
        enabled = {name: one for name, one in session.config["mcp_servers"].items() if one.get("enabled", True)}
        self._starting = set(enabled)
        for name in sorted(enabled):
            self._report(name, "starting")
        for name, settings in enabled.items():
            waiting.spawn(self._start, name, settings)

    def await_start(self, session: CodexSession) -> None:
        session.wait(lambda: not self._starting)

    def get(self, name: str) -> mcp.Server | None:
        return self._ready.get(name)

    def close(self) -> None:
        for server in self._ready.values():
            server.transport.close()

    def _start(self, name: str, settings: Json) -> None:
        session, began = self._session, self._session.ids.now()
        client = {"name": "codex-mcp-client", "title": "Codex", "version": session.client.version}
        try:
            server = mcp.Server(name, self._transport(settings))
            _discover(server, client)
            self._ready[name] = server.connect(client, PROTOCOL, waiting.wait, CAPABILITIES)
        except mcp.McpError as error:
            why = f"MCP client for `{name}` failed to start: MCP startup failed: {error}"
            self._report(name, "failed", session.ids.now() - began, why)
        else:
            self._report(name, "ready", session.ids.now() - began)
        self._starting.discard(name)
        waiting.wake()

    def _transport(self, settings: Json) -> mcp.Transport:
        if "command" not in settings:
            from emulators.engine.mcp_http import Http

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


def _discover(server: mcp.Server, client: Json) -> None:
    """codex first tries the newer handshake. Whatever the answer, the older one follows here."""
    meta = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": CAPABILITIES}
    params = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}
    try:
        server.request("server/discover", params, waiting.wait, DISCOVERY_SECONDS)
    except mcp.McpError:
        pass
