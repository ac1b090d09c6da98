"""pi's MCP servers, which `mcp.json` names."""

import os
import re
from contextlib import suppress
from functools import partial

from emulators import files
from emulators.dialects.pi import frames
from emulators.dialects.pi.calls import mcp_name
from emulators.dialects.pi.events import PiEvents
from emulators.dialects.pi.mcp_client import PiMcpClient, error_text, model_content
from emulators.dialects.pi.settings import PiSettings, lookup, read_json
from emulators.dialects.pi.spec import SPEC
from emulators.dialects.pi.surface import MCP_SETTINGS
from emulators.dialects.pi.toolbox import PiToolbox, matches
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Wait
from emulators.protocols import mcp
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting
from emulators.types import Json

CLIENT = {"name": "pi", "version": SPEC.version}
PROTOCOL = "2025-11-25"
NAME = re.compile(r"[A-Za-z0-9_-]+")
HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
#: What a project may change in a server of the user's.
ADJUSTABLE = {"enabled", "exposure", "toolExposure"}
#: How long the first prompt waits for the servers.
STARTUP_SECONDS = 10
MAX_RESULT_BYTES = 20 << 10


class PiMcpPool(McpPool):
    def __init__(self, settings: PiSettings, events: PiEvents) -> None:
        super().__init__()
        self._settings = settings
        self._events = events
        #: Where the tools go, and what their calls wait with, from the first turn on.
        self._target: tuple[PiToolbox, Wait] | None = None
        #: The names of the tools that have gone there.
        self._offered: list[str] = []
        self._problems: dict[str, str] = {}
        configs: dict[str, tuple[Json, str]] = {}
        for folder in reversed(settings.folders.values()):
            path, errors = os.path.join(folder, "mcp.json"), list[ValueError]()
            for name, config in lookup(read_json(path, errors.append), "mcpServers", {}).items():
                if isinstance(config, dict) and ("command" in config or "url" in config) and NAME.fullmatch(name):
                    configs[name] = config, path
                elif name in configs and isinstance(config, dict) and config.keys() <= ADJUSTABLE:
                    configs[name] = configs[name][0] | config, path
                else:
                    errors.append(ValueError(name))
            if errors:
                settings.process.unemulated("warning about invalid MCP servers, which are left out", path)
        for name, (config, path) in configs.items():
            if config.get("enabled") is not False:
                settings.process.check_surface(MCP_SETTINGS, {"exposure": "codemode"} | config, path)
                values = [*lookup(config, "env", {}).values(), *lookup(config, "headers", {}).values()]
                if any(str(value).startswith("!") for value in values):
                    settings.process.unemulated("MCP server value that comes from a command", path)
                self.add(name, config)

    def open(self, connection: McpConnection) -> mcp.McpClient:
        config = connection.config
        if url := lookup(config, "url", ""):
            from emulators.protocols.mcp_http import HttpTransport

            try:
                transport: mcp.Transport = HttpTransport(url, _expanded(config, "headers"), deletes=True)
            except mcp.McpError:
                what = "connection to an MCP server beyond loopback"
                self._settings.process.unemulated(what, f"the server {connection.name}")
                raise
        else:
            argv = [files.expand_home(str(word)) for word in (config.get("command"), *lookup(config, "args", []))]
            cwd = os.path.join(self._settings.project, lookup(config, "cwd", ""))
            transport = mcp.StdioTransport(argv, cwd, _expanded(config, "env"))
        return PiMcpClient(connection.name, transport, config, self._settings.project, self._offer_tools)

    def handshake(self, connection: McpConnection, client: mcp.McpClient) -> None:
        client.connect(CLIENT, PROTOCOL, waiting.wait, {"roots": {}})

    def on_settled(self, connection: McpConnection, error: mcp.McpError | None) -> None:
        """One warning names all the servers that have failed, once the last is settled."""
        if mcp.wants_login(error, lookup(connection.config, "headers", {})):
            self._settings.process.unemulated("OAuth for an MCP server", f"the server {connection.name}")
        why = error_text(error, connection.client) if error else ""
        spawn = f"spawn {connection.config.get('command')} ENOENT"
        with self._settings.process.wire.lock:
            self._problems[connection.name] = why.replace("no such file or directory", spawn)
            if self._problems.keys() < self.connections.keys():
                return
        lines = "".join(
            f"\n  {name}: failed: {self._problems[name]}" for name in self.connections if self._problems[name]
        )
        if lines and self._settings.mode == "rpc":
            message, id = f"MCP servers need attention:{lines}\nRun /mcp to fix.", self._settings.process.ids.uuid4()
            self._events.show("extension_ui_request", id=id, method="notify", message=message, notifyType="warning")

    def add_tools(self, toolbox: PiToolbox, wait: Wait) -> None:
        with suppress(waiting.Interrupted):  # the turn notices it once its prompt is stored
            self.wait_until_settled(wait, STARTUP_SECONDS)
        self._target = toolbox, wait
        self._offer_tools()

    def _offer_tools(self) -> None:
        """Adds the tools whose exposure is `direct`. pi reaches the others through scripts that a model writes."""
        if self._target is None:
            return
        (toolbox, wait), before, self._offered = self._target, self._offered, []
        for name, (client, tool) in self.tools(mcp_name).items():
            if _exposure(self.connections[client.name].config, tool["name"]) == "direct":
                toolbox.add(declaration(name, tool), partial(self._call, client, tool["name"], wait))
                hints = {key: value for key, value in lookup(tool, "annotations", {}).items() if key in HINTS}
                namespace = {"name": mcp_name(client.name, "")[:-2], "aliases": [client.name]}
                toolbox.about[name] = frames.present(annotations=hints or None, namespace=namespace)
                self._offered.append(name)
        holders = self.offering("resources")
        if any(self.connections[name].config.get("exposure") == "direct" for name in holders):
            from emulators.dialects.pi import mcp_resources

            for declared in mcp_resources.declarations():
                toolbox.add(declared, partial(mcp_resources.run, holders, wait))
        toolbox.activate([name for name in toolbox.active if name in self._offered or name not in before])

    def _call(self, client: mcp.McpClient, tool: str, wait: Wait, call: Call) -> ToolOutcome:
        details = {"server": client.name, "tool": tool}

        def show(update: Json) -> None:
            total = f"/{update['total']}" if "total" in update else ""
            text = frames.text(lookup(update, "message", "") or f"Progress {update.get('progress')}{total}")
            about = {"toolCallId": call.id, "toolName": call.name, "args": call.input}
            self._events.emit("tool_execution_update", **about, partialResult={"content": text, "details": details})

        try:
            result = client.call(tool, call.input, wait, timeout=client.connect_seconds, on_progress=show)
        except mcp.McpError as error:
            return frames.error(error_text(error, client))
        if mcp.is_long_or_binary(result, MAX_RESULT_BYTES):
            self._settings.process.unemulated(
                "saving of a long or binary MCP result to a file", f"the tool {call.name}"
            )
        result.pop("_meta", None)
        content, failed = model_content(client, result), bool(result.get("isError"))
        if failed and not frames.text_of(content, ""):
            content += frames.text(f"MCP tool {client.name}/{tool} returned an error")
        shown = {"content": content, "details": details, "structuredContent": result}
        return frames.outcome(shown | frames.present(isError=failed or None))


def _expanded(config: Json, key: str) -> dict[str, str]:
    expand = partial(re.sub, r"\$\{(\w+)\}", lambda found: os.environ.get(found[1], ""))
    return {name: expand(str(value)) for name, value in lookup(config, key, {}).items()}


def _exposure(config: Json, tool: str) -> object:
    table = lookup(config, "toolExposure", {})
    by_pattern = (exposure for pattern, exposure in table.items() if matches(tool, [pattern]))
    return table.get(tool) or next(by_pattern, config.get("exposure"))


def declaration(name: str, tool: Json) -> Json:
    schema = {"type": "object", "properties": {}} | lookup(tool, "inputSchema", {})
    return {"name": name, "description": lookup(tool, "description", "").strip() or name, "parameters": schema}
