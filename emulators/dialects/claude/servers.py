"""MCP servers: child processes, HTTP servers on this machine, and those that live in the client."""

from __future__ import annotations

import os
import re
import shutil

from emulators import files, jsontext
from emulators.dialects.claude import outcomes, settings
from emulators.dialects.claude.calls import mcp_name
from emulators.errors import Refusal
from emulators.protocols import mcp
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.claude.app import App
    from emulators.dialects.claude.client import Client
    from emulators.engine.events import Call, Outcome
    from emulators.runtime.waiting import Wait
    from emulators.types import Json

PROTOCOL = "2025-11-25"
CAPABILITIES = {"roots": {"listChanged": True}, "elicitation": {"form": {}, "url": {}}}
HINTS = {"readOnlyHint": "readOnly", "destructiveHint": "destructive", "openWorldHint": "openWorld"}
CLIENT = {
    "name": "claude-code",
    "title": "Claude Code",
    "description": "A scripted stand-in",
    "websiteUrl": "https://claude.com/claude-code",
}


class InClient(mcp.Transport):
    """Each message travels in a control request, and even a notification is answered."""

    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._name = name
        self.used = False

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        def sent(until: Callable[[], object], timeout: float | None = None) -> bool:
            self.used = True
            waiting.wake()
            return wait(until, timeout)

        request = {"subtype": "mcp_message", "server_name": self._name, "message": message}
        response = self._client.ask(request, sent, timeout, {"flush": True})
        if response and response.get("subtype") == "error":
            raise mcp.McpError(str(response.get("error")))
        return response and settings.table(settings.table(response, "response"), "mcp_response")


class Link:
    """One configured server, and how connecting to it went."""

    def __init__(self, name: str, config: Json, scope: str) -> None:
        self.name = name
        self.config = config
        self.scope = scope
        self.kind = str(config.get("type", "stdio"))
        self.source = "sdk" if self.kind == "sdk" else scope
        self.status = "pending"
        self.error = ""
        self.server: mcp.McpClient | None = None

    def drop(self, status: str, error: str = "") -> None:
        if self.server:
            self.server.transport.close()
        self.server, self.status, self.error = None, status, error


class Servers:
    def __init__(self, app: App) -> None:
        self.app = app
        self.links: dict[str, Link] = {}
        self._replaceable: set[str] = set()

    def configure(self) -> Servers:
        app = self.app
        if not {"--strict-mcp-config", "--bare", "--safe-mode"} & set(app.arguments.flags):
            chosen, own = settings.sources(app.arguments), settings.read(f"{app.home}/.claude.json") or {}
            for scope, holder in (
                ("user", own),
                ("project", settings.read(os.path.join(app.cwd, ".mcp.json")) or {}),
                ("local", settings.table(settings.table(own, "projects"), app.cwd)),
            ):
                if scope in chosen:
                    self.add(settings.table(holder, "mcpServers"), scope)
        for given in app.arguments.all("--mcp-config"):
            self.add(_configuration(given))
        return self

    def add(self, configs: Json, scope: str = "dynamic") -> None:
        self.links = self.links | {name: Link(name, settings.table(configs, name), scope) for name in configs}

    def replace(self, configs: Json) -> tuple[list[str], list[str]]:
        """Replaces those that the client has set since the start. Returns the new names, and the gone."""
        own = {name: link for name, link in self.links.items() if name in self._replaceable or link.kind == "sdk"}
        stale = [name for name, link in own.items() if configs.get(name) != link.config]
        for name in stale:
            own[name].drop("disabled")
        self.links = {name: link for name, link in self.links.items() if name not in stale}
        added = [name for name in configs if name not in self.links]
        self.add({name: configs[name] for name in added})
        self._replaceable = set(added) | (set(own) - set(stale))
        return added, [name for name in stale if name not in configs]

    def connect(self) -> None:
        """Starts on every server that is yet to be connected, each on a thread of its own."""
        for link in self.links.values():
            if link.status == "pending" and link.server is None:
                try:
                    link.server = mcp.McpClient(link.name, self._transport(link), progress=True)
                except mcp.McpError as error:
                    link.drop("failed", str(error))
                    continue
                waiting.spawn(self._greet, link, link.server)
                if isinstance(transport := link.server.transport, InClient):
                    waiting.wait(lambda: transport.used)  # its first message goes out before any input is answered

    def settle(self, wait: Wait) -> None:
        wait(lambda: all(link.status != "pending" for link in self.links.values()))

    def tools(self) -> dict[str, tuple[mcp.McpClient, Json]]:
        """Each tool with its server, by the name that the model calls it by."""
        return {
            mcp_name(link.name, name): (link.server, tool)
            for link in self.links.values()
            if link.server and link.status == "connected"
            for name, tool in link.server.tools.items()
        }

    def only_reads(self, name: str) -> bool:
        found = self.tools().get(name)
        return bool(found and settings.table(found[1], "annotations").get("readOnlyHint"))

    def call(self, name: str, arguments: Json, id: str, wait: Wait) -> Outcome:
        if name not in (tools := self.tools()):
            return outcomes.error("Not connected")
        server, tool = tools[name]
        try:
            result = server.call(tool["name"], arguments, wait, {"claudecode/toolUseId": id})
        except mcp.McpError as error:
            return outcomes.error(str(error), mcp_error_source="downstream_error")
        return self.outcome(name, result)

    @staticmethod
    def outcome(name: str, result: Json) -> Outcome:
        text, blocks = mcp.text_of(result), result["content"]
        if result.get("isError"):
            return outcomes.error(text, mcp_error_source="downstream_error")
        if (value := result.get("structuredContent")) is not None:
            text = jsontext.dumps(value)
            return outcomes.success(text, {"content": text, "structuredContent": value})
        return outcomes.success(text if blocks else f"({name} completed with no output)", blocks, blocks)

    # What the client is shown

    def summary(self) -> list[Json]:
        return [{"name": link.name, "status": link.status, "source": link.source} for link in self.links.values()]

    def status(self) -> list[Json]:
        return [_status(link) for link in self.links.values()]

    def describe(self, call: Call) -> Json:
        """The fields that a call's line has about an MCP tool."""
        if not call.name.startswith("mcp__"):
            return {}
        if not (found := self.tools().get(call.name)):
            return {"tool_use_meta": [{"id": call.id, "display_name": _title({"name": call.name.split("__")[-1]})}]}
        server, tool = found
        names = {"display_name": _title(tool), "tool_name": tool["name"]}
        info = server.info if isinstance(server.info, dict) else {}
        return {"tool_use_meta": [{"id": call.id, "server_display_name": info.get("name", server.name), **names}]}

    def introduce(self, name: str) -> Json:
        """The fields that a permission request has about an MCP tool."""
        if not (found := self.tools().get(name)):
            return {}
        link = self.links[found[0].name]
        return {"mcp_server": {"name": link.name, "source": link.source}, "display_name": _title(found[1])}

    def _transport(self, link: Link) -> mcp.Transport:
        app, config = self.app, link.config
        if link.kind == "sdk":
            return InClient(app.client, link.name)
        if link.kind == "stdio":
            argv = [_expanded(word) for key in ("command", "args") for word in settings.texts(config.get(key))]
            own = {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": app.cwd}
            env = own | _variables(config, "env")
            if not (argv and shutil.which(argv[0].replace("\0", ""), path=env.get("PATH"))):
                raise mcp.McpError("ENOENT: no such file or directory, posix_spawn 'stdio'")
            return mcp.Stdio(argv, app.cwd, env)
        if link.kind != "http":
            raise mcp.McpError(f"agentemu: the MCP transport {link.kind} is not emulated")
        from emulators.protocols.mcp_http import Http

        return Http(_expanded(str(config.get("url"))), _variables(config, "headers"))

    def _greet(self, link: Link, server: mcp.McpClient) -> None:
        def wait(until: Callable[[], object], timeout: float | None = None) -> bool:
            self.app.client.wire.flush()
            return waiting.wait(until, timeout)

        try:
            server.connect(
                CLIENT | {"version": self.app.version}, PROTOCOL, wait, {} if link.kind == "sdk" else CAPABILITIES
            )
        except mcp.McpError as error:
            if link.server is server:
                link.drop("failed", str(error))
        else:
            if link.server is server:
                link.status = "connected"
        waiting.wake()


def _configuration(given: str) -> Json:
    wrong, inline = "Error: Invalid MCP configuration:\n", given.lstrip().startswith("{")
    try:
        found = jsontext.loads(given if inline else files.read(given))
    except OSError:
        raise Refusal(f"{wrong}MCP config file not found: {os.path.abspath(given)}") from None
    except ValueError:
        raise Refusal(f"{wrong}MCP config is not a valid JSON") from None
    if not isinstance(found, dict) or not isinstance(found.get("mcpServers"), dict):
        raise Refusal(f"{wrong}mcpServers: Invalid input: expected record, received undefined")
    return settings.table(found, "mcpServers")


def _expanded(text: str) -> str:
    """Fills in `${NAME}` and `${NAME:-default}`."""
    pattern = r"\$\{(\w+)(?::-([^}]*))?\}"
    return re.sub(pattern, lambda found: os.environ.get(found[1], found[0] if found[2] is None else found[2]), text)


def _variables(config: Json, key: str) -> dict[str, str]:
    return {name: _expanded(str(value)) for name, value in settings.table(config, key).items()}


def _title(tool: Json) -> str:
    return str(settings.table(tool, "annotations").get("title") or tool["name"].replace("_", " ").title())


def _status(link: Link) -> Json:
    found: Json = {"name": link.name, "status": link.status}
    if link.kind != "sdk":
        found["config"] = {"type": link.kind, **({"args": []} if link.kind == "stdio" else {}), **link.config}
    if link.error:
        found["error"] = link.error
    if link.server and link.status == "connected":
        found["serverInfo"], found["tools"] = link.server.info, []
        for name, tool in link.server.tools.items():
            hints = settings.table(tool, "annotations")
            found["tools"].append({"name": name, "annotations": {HINTS[key]: True for key in HINTS if hints.get(key)}})
    return found | {"transport": link.kind, "scope": link.scope, "source": link.source}
