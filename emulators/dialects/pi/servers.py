"""MCP servers: those of `mcp.json`, and the one behind hmz's extension."""

from __future__ import annotations

import os
import re
from functools import partial

from emulators import jsontext
from emulators.dialects.pi import frames
from emulators.dialects.pi.calls import mcp_name
from emulators.dialects.pi.settings import lookup, read_json
from emulators.dialects.pi.spec import SPEC
from emulators.dialects.pi.toolbox import matches
from emulators.errors import Refusal
from emulators.protocols import mcp
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.app import App
    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json

CLIENT = {"name": "pi", "version": SPEC.version}
PROTOCOL = "2025-11-25"
#: How long the first prompt waits for the servers.
PATIENCE_SECONDS = 10


class Servers:
    """Only tools with the exposure `direct` are offered. pi reaches the others through scripts that a model writes."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._configured: dict[str, Json] = {}
        off = "--no-mcp" in app.arguments or "--no-extensions" in app.arguments
        for folder in () if off else reversed(app.settings.folders):
            for name, config in lookup(read_json(os.path.join(folder, "mcp.json")), "mcpServers", {}).items():
                if isinstance(config, dict):
                    whole = "command" in config or "url" in config  # or else it adjusts the user's own
                    self._configured[name] = config if whole else self._configured.get(name, {}) | config
        #: Each server that has been tried, or None for one that failed.
        self._tried: dict[str, mcp.McpClient | None] = {}
        self._wanted: list[str] | None = None
        self._humanize: mcp.McpClient | None = None
        self._offered: PiSession | None = None

    def stands_in_for(self, extension: str) -> bool:
        """hmz's extension only relays an MCP server's tools. Doing that here lets its flows run without Node."""
        argv = os.environ.get("HMZ_PI_TOOLS")
        if not (argv and os.path.basename(extension) == "pi_tools.cjs"):
            return False
        try:
            server = mcp.McpClient("humanize", mcp.Stdio(jsontext.loads(argv), self._app.cwd))
            self._humanize = server.connect(CLIENT, PROTOCOL, waiting.wait)
        except (mcp.McpError, ValueError) as error:
            raise Refusal(f"humanize: the flow's tools could not be reached: {error}") from None
        return True

    def start(self) -> None:
        if self._wanted is None:
            self._wanted = [name for name, config in self._configured.items() if config.get("enabled") is not False]
            for name in self._wanted:
                waiting.spawn(self._start, name)

    def offer(self, session: PiSession) -> None:
        """Gives the session the servers' tools, before its first prompt."""
        if self._offered is session:
            return
        self._offered, wanted = session, self._wanted or []
        waiting.wait(lambda: len(self._tried) == len(wanted) or session.interrupted, PATIENCE_SECONDS)
        if server := self._humanize:
            for name, tool in server.tools.items():
                session.toolbox.add(_declared(f"humanize_{name}", tool), partial(_relay, server, name))
        for found in filter(None, map(self._tried.get, wanted)):
            for name, tool in found.tools.items():
                if _exposure(self._configured[found.name], name) == "direct":
                    session.toolbox.add(_declared(mcp_name(found.name, name), tool), partial(_call, found, name))

    def _start(self, name: str) -> None:
        try:
            server = mcp.McpClient(name, self._transport(self._configured[name]), first_id=1, progress=True)
            self._tried[name] = server.connect(CLIENT, PROTOCOL, waiting.wait, {"roots": {}})
        except mcp.McpError as error:
            if self._app.mode == "rpc":
                message = f"MCP servers need attention:\n  {name}: failed: {error}\nRun /mcp to fix."
                id = self._app.process.ids.uuid4()
                self._app.session.show(
                    "extension_ui_request", id=id, method="notify", message=message, notifyType="warning"
                )
            self._tried[name] = None
        waiting.wake()

    def _transport(self, config: Json) -> mcp.Transport:
        def expanded(key: str) -> dict[str, str]:
            fill = partial(re.sub, r"\$\{(\w+)\}", lambda found: os.environ.get(found[1], ""))
            return {name: fill(str(value)) for name, value in lookup(config, key, {}).items()}

        if url := lookup(config, "url", ""):
            from emulators.protocols.mcp_http import Http

            return Http(url, expanded("headers"))
        argv = [os.path.expanduser(str(word)) for word in (config.get("command"), *lookup(config, "args", []))]
        return mcp.Stdio(argv, os.path.join(self._app.cwd, lookup(config, "cwd", "")), expanded("env"))


def _exposure(config: Json, tool: str) -> object:
    table = lookup(config, "toolExposure", {})
    return table.get(tool) or next(
        (how for name, how in table.items() if matches(tool, [name])), config.get("exposure")
    )


def _declared(name: str, tool: Json) -> Json:
    schema = {"type": "object", "properties": {}} | lookup(tool, "inputSchema", {})
    return {"name": name, "description": lookup(tool, "description", "").strip() or name, "parameters": schema}


def _call(server: mcp.McpClient, tool: str, session: PiSession, call: Call) -> Outcome:
    try:
        result = server.call(tool, call.input, session.wait)
    except mcp.McpError as error:
        return frames.error(str(error))
    result.pop("_meta", None)
    content, failed = result["content"], bool(result.get("isError"))
    if failed and not mcp.text_of(result):
        content = [*content, *frames.text(f"MCP tool {server.name}/{tool} returned an error")]
    shown = {"content": content, "details": {"server": server.name, "tool": tool}, "structuredContent": result}
    return frames.outcome(shown | ({"isError": True} if failed else {}))


def _relay(server: mcp.McpClient, tool: str, session: PiSession, call: Call) -> Outcome:
    try:
        result = server.call(tool, call.input, session.wait)
    except mcp.McpError as error:
        return frames.error(str(error))
    return (
        frames.error(mcp.text_of(result)) if result.get("isError") else frames.outcome({"content": result["content"]})
    )
