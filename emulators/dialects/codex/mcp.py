"""A thread's MCP servers."""

import os
import threading
import time

from emulators.dialects.codex.mcp_client import CodexMcpClient
from emulators.dialects.codex.thread import CodexThread
from emulators.hints import Callable, Json, Wait
from emulators.protocols import mcp
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.toolkit.rust import os_error

STATUS = "mcpServer/startupStatus/updated"
PROTOCOL = "2025-06-18"
CAPABILITIES: Json = {"elicitation": {"form": {}, "url": {}}}
#: The extra capabilities that it declares to a local server.
LOCAL_CAPABILITIES: Json = {"experimental": {"codex/auth-change": {}}, "extensions": {"codex/connection-lease": {}}}
STARTUP_SECONDS = 30
TOOL_SECONDS = 300
#: How long a turn waits for the servers that are not required.
GRACE_SECONDS = 1
#: All that a server gets of codex's environment, unless its `env_vars` name more.
INHERITED = """
    HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS PIP_CERT
    REQUESTS_CA_BUNDLE SSL_CERT_FILE
"""


class CodexMcpPool(McpPool):
    """The thread's enabled servers."""

    def __init__(self, thread: CodexThread) -> None:
        super().__init__()
        self._thread = thread
        #: False for servers that are started for one request.
        self.persistent = True
        self._started_ms = 0
        #: What `begin` has yet to report, or None once it has.
        self._unreported: list[Json] | None = []
        self.errors: dict[str, object] = {}
        #: The servers that were not contacted. Each gets a notice once it is needed.
        self._remote: set[str] = set()
        self._lock = threading.Lock()
        for name, config in sorted(thread.settings.config["mcp_servers"].items()):
            if config.get("enabled", True):
                self.add(name, config)
                self._report(name, "starting")

    def start_required(self) -> str | None:
        """Starts all the servers and waits for those that are required. Returns codex's error, if any has failed."""
        self._started_ms = self._thread.ids.now()
        self.start_all()
        required = [one for one in self.connections.values() if one.config.get("required")]
        waiting.wait(lambda: all(one.status != "pending" for one in required))
        if not (failures := [f"{one.name}: {self.errors[one.name]}" for one in required if one.status == "failed"]):
            return None
        self.close()
        return f"required MCP servers failed to initialize: {'; '.join(failures)}"

    def begin(self) -> None:
        """From now on the client is told of each server's status."""
        with self._lock:
            for fields in self._unreported or ():
                self._thread.notify(STATUS, **fields)
            self._unreported = None

    def refresh(self) -> None:
        """Follows the thread's settings: starts each server that is new, has changed or has failed."""
        servers = self._thread.settings.config["mcp_servers"]
        wanted = {name: config for name, config in sorted(servers.items()) if config.get("enabled", True)}
        for name, connection in self.connections.items():
            if wanted.get(name) != connection.config or connection.status == "failed":
                self.remove(name)
        for name, config in wanted.items():
            if name not in self.connections:
                self.add(name, config)
            self._report(name, "ready" if self.connections[name].status == "connected" else "starting")
        self._started_ms = self._thread.ids.now()
        self.start_all()

    def wait_briefly(self, wait: Wait) -> None:
        self.wait_until_settled(wait, GRACE_SECONDS)

    def client(self, name: str, wait: Wait) -> mcp.McpClient | None:
        """Waits for a server that is still starting, so that a test does not depend on the machine's speed."""
        if (connection := self.connections.get(name)) and connection.status == "pending":
            what = "refusal of a call to an MCP server that is slow to start and not `required`"
            self._thread.client.process.unemulated(what, f"mcp_servers.{name}")
            wait(lambda: connection.status != "pending", None)
        if name in self._remote:
            self._record_remote(name)
        return self.connected().get(name)

    def open(self, connection: McpConnection) -> mcp.McpClient:
        config = connection.config
        if "command" not in config:
            return CodexMcpClient(connection.name, self._http(connection), self._thread)
        listed = (one.get("name") if isinstance(one, dict) else one for one in config.get("env_vars", ()))
        names = [*INHERITED.split(), *map(str, listed)]
        env = {name: os.environ[name] for name in names if name in os.environ} | config.get("env", {})
        cwd = os.path.join(self._thread.settings.cwd, config.get("cwd", ""))
        argv = [config["command"], *config.get("args", ())]
        return CodexMcpClient(connection.name, mcp.StdioTransport(argv, cwd, env, inherit=False), self._thread)

    def _http(self, connection: McpConnection) -> mcp.Transport:
        from emulators.protocols.mcp_http import HttpTransport

        config, name = connection.config, connection.name
        named = config.get("env_http_headers", {}).items()
        headers = config.get("http_headers", {}) | {key: os.environ[one] for key, one in named if os.environ.get(one)}
        if variable := config.get("bearer_token_env_var"):
            if not os.environ.get(variable):
                raise mcp.McpError(f"Environment variable {variable} for MCP server '{name}' is not set")
            headers["Authorization"] = f"Bearer {os.environ[variable]}"
        try:
            return HttpTransport(config["url"], headers, deletes=True)
        except mcp.McpError:
            self._remote.add(name)
            if config.get("required"):
                self._record_remote(name)
            raise

    def _record_remote(self, name: str) -> None:
        what = "connection to an MCP server that is not on loopback"
        self._thread.client.process.unemulated(what, f"mcp_servers.{name}.url")

    def handshake(self, connection: McpConnection, client: mcp.McpClient) -> None:
        config = connection.config
        seconds = config.get("startup_timeout_sec", config.get("startup_timeout_ms", STARTUP_SECONDS * 1000) / 1000)
        wait = _limited(waiting.wait, seconds, f"timed out handshaking with MCP server after {_duration(seconds)}")
        info = {"name": "codex-mcp-client", "title": "Codex", "version": self._thread.client.version}
        capabilities = CAPABILITIES | LOCAL_CAPABILITIES if "command" in config and self.persistent else CAPABILITIES
        client.connect_seconds = seconds + 1  # so that `wait` is the first to end
        client.connect(info, PROTOCOL, wait, capabilities)

    def on_settled(self, connection: McpConnection, error: mcp.McpError | None) -> None:
        config = connection.config
        if mcp.wants_login(error, config.get("http_headers", {})) and "bearer_token_env_var" not in config:
            self._thread.client.process.unemulated("OAuth for an MCP server", f"mcp_servers.{connection.name}")
        system = error.__context__ if error and "command" in connection.config else None
        cause = os_error(system) if isinstance(system, OSError) else error
        self.errors[connection.name] = cause
        why = f"MCP client for `{connection.name}` failed to start: MCP startup failed: {cause}" if error else None
        self._report(connection.name, "failed" if error else "ready", self._thread.ids.now() - self._started_ms, why)

    def _report(self, name: str, status: str, took: int | None = None, error: str | None = None) -> None:
        place = "local" if "plugin_id" in self._thread.settings.config["mcp_servers"].get(name, ()) else None
        fields = {"environmentId": place, "status": status, "durationMs": took, "error": error, "failureReason": None}
        with self._lock:
            if self._unreported is None:
                self._thread.notify(STATUS, name=name, **fields)
            else:
                self._unreported.append({"name": name, **fields})


def is_tool_enabled(config: Json, tool: str) -> bool:
    return tool in config.get("enabled_tools", [tool]) and tool not in config.get("disabled_tools", ())


def tool_seconds(config: Json) -> float:
    return float(config.get("tool_timeout_sec", TOOL_SECONDS))


def failure_text(error: mcp.McpError, seconds: float = TOOL_SECONDS, method: str = "tools/call") -> str:
    if isinstance(error, mcp.McpTimeout):
        return f"timed out awaiting {method} after {f'{seconds:.0f}s' if seconds > 1 else f'{seconds * 1000:.0f}ms'}"
    return str(error) if error.code is None else f"Mcp error: {error.code}: {error}"


def _limited(wait: Wait, seconds: float, message: str) -> Wait:
    """A wait that raises McpError once the seconds have passed."""
    deadline = time.monotonic() + seconds

    def wait_or_raise(until: Callable[[], object], timeout: float | None = None) -> bool:
        left = deadline - time.monotonic()
        held = wait(until, left if timeout is None else min(left, timeout))
        if not held and time.monotonic() >= deadline:
            raise mcp.McpError(message)
        return held

    return wait_or_raise


def _duration(seconds: float) -> str:
    return f"{seconds:g}s" if seconds >= 1 else f"{seconds * 1000:g}ms"
