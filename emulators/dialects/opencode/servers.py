"""The MCP servers of a project."""

from __future__ import annotations

import os

from emulators.dialects.opencode.calls import served_name
from emulators.protocols import mcp
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.opencode.project import Project
    from emulators.types import Json

PROTOCOL = "2025-11-25"


class Servers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._connected: dict[str, mcp.McpClient] = {}
        #: As `GET /mcp` gives it.
        self.status: Json = {}
        for name, given in project.config.get("mcp", {}).items():
            if "type" in given:
                self.add(name, given)

    def tools(self) -> dict[str, tuple[mcp.McpClient, str]]:
        """Each tool's server and own name, by the name that the model is given."""
        servers = list(self._connected.values())
        return {served_name(server.name, tool): (server, tool) for server in servers for tool in server.tools}

    def add(self, name: str, given: Json) -> None:
        """A server that cannot be reached only has no tools."""
        self.remove(name)
        if given.get("enabled") is False:
            return
        client = {"name": "opencode", "version": self._project.app.version}
        try:
            server = mcp.McpClient(name, self._transport(given), progress=True)
            self._connected[name] = server.connect(client, PROTOCOL, waiting.wait, {"roots": {}})
            self.status[name] = {"status": "connected"}
        except mcp.McpError as error:
            self.status[name] = {"status": "failed", "error": str(error)}

    def remove(self, name: str) -> None:
        if server := self._connected.pop(name, None):
            server.transport.close()
        self.status[name] = {"status": "disabled"}

    def _transport(self, given: Json) -> mcp.Transport:
        if given["type"] == "remote":
            from emulators.protocols.mcp_http import Http

            return Http(given.get("url", ""), given.get("headers", {}))
        cwd = os.path.join(self._project.directory, given.get("cwd", ""))
        return mcp.Stdio(given.get("command", []), cwd, given.get("environment"))
