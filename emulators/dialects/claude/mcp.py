"""MCP servers: child processes, HTTP servers on this machine, and SDK servers, which run in the client."""

import os
import shutil

from emulators.dialects.claude import mcp_config, settings, surface
from emulators.dialects.claude.calls import mcp_name
from emulators.dialects.claude.client import ClaudeClient
from emulators.dialects.claude.layers import SettingsLayer
from emulators.dialects.claude.mcp_client import ClaudeMcpClient, McpHost, connect_timeout_ms
from emulators.engine.events import Call
from emulators.engine.process import Process
from emulators.hints import Callable, Json, Wait
from emulators.protocols import mcp
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments

PROTOCOL = "2025-11-25"
CAPABILITIES = {"roots": {"listChanged": True}, "elicitation": {"form": {}, "url": {}}}
HINTS = {"readOnlyHint": "readOnly", "destructiveHint": "destructive", "openWorldHint": "openWorld"}
MAX_RESULT_CHARACTERS = 50_000
RESOURCE_TOOLS = ("ListMcpResourcesTool", "ReadMcpResourceDirTool", "ReadMcpResourceTool")
CLIENT = {"name": "claude-code", "title": "Claude Code", "websiteUrl": "https://claude.com/claude-code"}


class SdkTransport(mcp.Transport):
    """Sends each message in a control request. Even a notification is answered."""

    def __init__(self, client: ClaudeClient, name: str) -> None:
        self._client, self._name = client, name
        self.has_sent = False

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        def after_sending(until: Callable[[], object], timeout: float | None = None) -> bool:
            self._client.wire.flush()
            self.has_sent = True
            waiting.wake()
            return wait(until, timeout)

        request = {"subtype": "mcp_message", "server_name": self._name, "message": message}
        response = self._client.ask(request, after_sending, timeout, flush=True)
        if response and response.get("subtype") == "error":
            raise mcp.McpError(str(response.get("error")))
        return response and settings.table(settings.table(response, "response"), "mcp_response")


class ClaudeMcpPool(McpPool):
    def __init__(self, process: Process, host: McpHost, layers: list[SettingsLayer], version: str) -> None:
        super().__init__()
        self._process, self._host, self._layers, self._version = process, host, layers, version
        self._client = host.client
        self._cwd = os.getcwd()
        self._set_by_client: set[str] = set()
        #: What `init` says of each server of `--mcp-config` that is invalid.
        self.skipped: list[Json] = []

    def configure(self, arguments: Arguments, home: str, merged_settings: Json) -> None:
        """Adds the servers of the configuration files and of `--mcp-config`."""
        for scope, path, configs in mcp_config.in_files(arguments, home, self._cwd, merged_settings):
            self.add_all({name: it for name, it in configs.items() if not mcp_config.problem(it)}, path, scope)
        given = {name: it for text in arguments.all("--mcp-config") for name, it in mcp_config.of_flag(text).items()}
        if "--safe-mode" in arguments:
            given = {name: it for name, it in given.items() if isinstance(it, dict) and mcp_config.kind(it) == "sdk"}
        for name in list(given):
            if why := mcp_config.problem(given[name]):
                message = f'Skipped — invalid MCP server config for "{name}": {why}'
                self.skipped.append({"name": name, "type": "invalid_config", "message": message})
                del given[name]
        if blocked := self.add_all(given, "--mcp-config"):
            servers = "servers" if len(blocked) > 1 else "server"
            self._client.wire.error(f"Warning: MCP {servers} blocked by enterprise policy: {', '.join(blocked)}\n")
        for name in settings.texts(settings.project_record(home, self._cwd).get("disabledMcpServers")):
            if name in self.connections:
                self.connections[name].close("disabled")

    def add_all(self, configs: Json, where: str, scope: str = "dynamic") -> list[str]:
        """Returns the names of the servers that the settings keep out."""
        blocked = []
        for name in configs:
            if mcp_config.is_blocked(name, config := settings.table(configs, name), self._layers):
                blocked.append(name)
                if name in self.connections:
                    self.remove(name)
            else:
                self._process.check_surface(surface.SERVER_FIELDS, config | {"type": mcp_config.kind(config)}, where)
                self.add(name, config, scope)
        return blocked

    def replace(self, configs: Json) -> tuple[list[str], list[str]]:
        """Replaces the servers that the client has set since the start. Returns the added and the removed names."""
        own = [name for name, one in self.connections.items() if name in self._set_by_client or _kind(one) == "sdk"]
        stale = [name for name in own if configs.get(name) != self.connections[name].config]
        for name in stale:
            self.remove(name)
        added = [name for name in configs if name not in self.connections]
        blocked = self.add_all({name: configs[name] for name in added}, "mcp_set_servers")
        added = [name for name in added if name not in blocked]
        self._set_by_client = set(added) | (set(own) - set(stale))
        return added, [name for name in stale if name not in configs]

    def start(self, connection: McpConnection) -> None:
        super().start(connection)
        if connection.client and isinstance(transport := connection.client.transport, SdkTransport):
            waiting.wait(lambda: transport.has_sent)  # its first message goes out before any input is answered

    def open(self, connection: McpConnection) -> mcp.McpClient:
        config, kind = connection.config, _kind(connection)
        transport: mcp.Transport
        if kind == "sdk":
            transport = SdkTransport(self._client, connection.name)
        elif kind == "stdio":
            argv = mcp_config.command_line(config)
            env = {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": self._cwd} | _variables(config, "env")
            if not (argv and shutil.which(argv[0].replace("\0", ""), path=env.get("PATH"))):
                raise mcp.McpError("ENOENT: no such file or directory, posix_spawn 'stdio'")
            transport = mcp.StdioTransport(argv, self._cwd, env)
        elif kind in ("http", "sse"):
            from emulators.protocols.mcp_http import HttpTransport, SseTransport

            url, headers = mcp_config.expanded(str(config.get("url"))), _variables(config, "headers")
            try:
                transport = (HttpTransport if kind == "http" else SseTransport)(url, headers)
            except mcp.McpError:
                self._process.unemulated("connection to an MCP server beyond loopback", f"the server {connection.name}")
                raise
        else:
            raise mcp.McpError(f"agentemu: the MCP transport {kind} is not emulated")
        return ClaudeMcpClient(connection.name, transport, self._host, probes=kind in ("stdio", "http"))

    def handshake(self, connection: McpConnection, client: mcp.McpClient) -> None:
        info = CLIENT | {"description": "A scripted stand-in", "version": self._version}
        client.connect(info, PROTOCOL, waiting.wait, {} if _kind(connection) == "sdk" else CAPABILITIES)

    def error_text(self, connection: McpConnection, error: mcp.McpError) -> str:
        if isinstance(error, mcp.McpTimeout):
            return f'MCP server "{connection.name}" connection timed out after {connect_timeout_ms()}ms'
        status = error.status if isinstance(error, mcp.McpHttpError) else None
        if mcp.wants_login(error, settings.table(connection.config, "headers")):
            self._process.unemulated("OAuth for an MCP server", f"the server {connection.name}")
        elif status == 401:
            return "Server rejected the configured Authorization header (HTTP 401)."
        if status == 404:
            origin = "/".join(mcp_config.expanded(connection.config["url"]).split("/")[:3])
            return f"MCP endpoint not found at {origin}. Check the URL in your MCP config."
        return str(error)

    def prompts(self) -> dict[str, tuple[mcp.McpClient, Json]]:
        """Each prompt's client and declaration, by its name as a slash command."""
        listed = ((client, client.lists.get("prompts", {})) for client in self.connected().values())
        return {mcp_name(client.name, "") + name: (client, own[name]) for client, own in listed for name in own}

    def commands(self) -> dict[str, Json]:
        """The prompts, as the answer to `initialize` lists commands."""
        return {
            name: {"name": _label(client, prompt), "description": prompt.get("description", ""), "argumentHint": ""}
            for name, (client, prompt) in self.prompts().items()
        }

    def prompt_in(self, text: str) -> tuple[str, str] | None:
        """The MCP prompt that a slash command names, in either spelling, and the text after it."""
        for name, found in self.prompts().items():
            for spelling in (f"/{name}", f"/{_label(*found)}"):
                if text.startswith(spelling) and not text[len(spelling) :][:1].strip():
                    return name, text[len(spelling) :].strip()
        return None

    def expand(self, name: str, given: str, wait: Wait) -> str:
        """The text of a prompt. The words that are given fill its arguments in their order. Raises McpError."""
        client, prompt = self.prompts()[name]
        names = [one.get("name") for one in mcp.with_list(prompt, "arguments")["arguments"]]
        messages = client.get_prompt(prompt["name"], dict(zip(names, given.split(), strict=False)), wait)["messages"]
        return mcp.text_of({"content": [settings.table(message, "content") for message in messages]})

    def resource_tools(self) -> list[str]:
        return list(RESOURCE_TOOLS) if self.offering("resources") else []

    def named_tools(self) -> dict[str, tuple[mcp.McpClient, Json]]:
        return self.tools(mcp_name)

    def only_reads(self, name: str) -> bool:
        found = self.named_tools().get(name)
        return bool(found and settings.table(found[1], "annotations").get("readOnlyHint"))

    def call(self, name: str, arguments: Json, id: str, wait: Wait) -> Json:
        """Calls a tool by the model's name for it. A protocol error comes back as an error result."""
        if not (found := self.named_tools().get(name)):
            return {"content": [{"type": "text", "text": "Not connected"}], "isError": True}
        client, tool = found[0], found[1]["name"]
        limit = self.connections[client.name].config.get("timeout")
        if not isinstance(limit, int) or limit < 1000:
            limit = settings.env_number("MCP_TOOL_TIMEOUT", 100_000_000)
        try:
            result = client.call(tool, arguments, wait, {"claudecode/toolUseId": id}, limit / 1000)
        except mcp.McpError as error:
            late = f'MCP server "{client.name}" tool "{tool}" timed out after {limit // 1000}s'
            content = [{"type": "text", "text": late if isinstance(error, mcp.McpTimeout) else str(error)}]
            source = "downstream_unreachable" if error.code is None else "downstream_error"
            return {"content": content, "isError": True, "source": source}
        has_image = any(block.get("type") == "image" for block in result["content"])
        if has_image or mcp.is_long_or_binary(result, MAX_RESULT_CHARACTERS):
            self._process.unemulated("saving of a long or binary MCP result to a file", f"the tool {name}")
        return result

    def summary(self) -> list[Json]:
        return [{"name": one.name, "status": one.status, "source": _source(one)} for one in self.connections.values()]

    def status(self) -> list[Json]:
        return [_status(connection) for connection in self.connections.values()]

    def call_fields(self, call: Call) -> Json:
        """The fields that a call's frame has about an MCP tool."""
        if not call.name.startswith("mcp__"):
            return {}
        if not (found := self.named_tools().get(call.name)):
            return {"tool_use_meta": [{"id": call.id, "display_name": _title({"name": call.name.split("__")[-1]})}]}
        server, tool = found
        names = {"display_name": _title(tool), "tool_name": tool["name"]}
        info = server.info if isinstance(server.info, dict) else {}
        return {"tool_use_meta": [{"id": call.id, "server_display_name": info.get("name", server.name), **names}]}

    def permission_fields(self, name: str) -> Json:
        """The fields that a permission request has about an MCP tool."""
        if not (found := self.named_tools().get(name)):
            return {}
        server = {"name": found[0].name, "source": _source(self.connections[found[0].name])}
        return {"mcp_server": server, "display_name": _title(found[1])}


def _label(client: mcp.McpClient, prompt: Json) -> str:
    return f"{client.name}:{prompt['name']} (MCP)"


def _kind(connection: McpConnection) -> str:
    return mcp_config.kind(connection.config)


def _source(connection: McpConnection) -> str:
    return "sdk" if _kind(connection) == "sdk" else connection.scope


def _variables(config: Json, key: str) -> dict[str, str]:
    return {name: mcp_config.expanded(str(value)) for name, value in settings.table(config, key).items()}


def _title(tool: Json) -> str:
    return str(settings.table(tool, "annotations").get("title") or tool["name"].replace("_", " ").title())


def _status(connection: McpConnection) -> Json:
    kind = _kind(connection)
    found: Json = {"name": connection.name, "status": connection.status}
    if kind != "sdk":
        found["config"] = {"type": kind, **({"args": []} if kind == "stdio" else {}), **connection.config}
        found["config"].pop("timeout", None)
    if kind in ("http", "sse") and connection.scope != "dynamic":
        found["urlHost"] = mcp_config.expanded(str(connection.config.get("url"))).partition("//")[2].partition("/")[0]
    if connection.error:
        found["error"] = connection.error
    if connection.client and connection.status == "connected":
        tools = []
        for name, tool in connection.client.tools.items():
            hints = settings.table(tool, "annotations")
            tools.append({"name": name, "annotations": {HINTS[key]: True for key in HINTS if hints.get(key)}})
        found |= {"serverInfo": connection.client.info, "tools": tools}
    return found | {"transport": kind, "scope": connection.scope, "source": _source(connection)}
