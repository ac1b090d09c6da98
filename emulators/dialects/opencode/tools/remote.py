"""Tools that others run: an MCP server's, and a plugin's."""

from __future__ import annotations

from emulators.dialects.opencode.tools.base import Result, Tool, ToolError


class Served(Tool):
    """A tool of an MCP server."""

    def permit(self) -> None:
        self.ask(self.part["tool"], ["*"])

    def run(self) -> Result:
        from emulators.protocols.mcp import McpError, text_of

        servers = self.project.servers()
        try:
            server, name = servers.tools()[self.part["tool"]]
            answer = server.call(name, self.input, self.session.wait)
        except KeyError:
            raise ToolError("Not connected") from None
        except McpError as error:
            raise ToolError(f"MCP error {error.code or -32000}: {error}") from None
        text = text_of(answer, "\n\n")
        if answer.get("isError"):
            raise ToolError(text or "MCP tool returned an error")
        return Result("", text, {})


class Plugged(Tool):
    """A tool of a plugin, or of a file in a `tools` folder."""

    def run(self) -> Result:
        assert self.project.plugins is not None
        return self.project.plugins.call_tool(self)
