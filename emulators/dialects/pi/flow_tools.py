"""Stands in for the extension through which hmz gives pi a flow's tools, so that such flows need no Node."""

import os
from functools import partial

from emulators import jsontext
from emulators.dialects.pi import frames
from emulators.dialects.pi.mcp import CLIENT, PROTOCOL, declaration
from emulators.dialects.pi.toolbox import PiToolbox
from emulators.engine.events import Call, ToolOutcome
from emulators.errors import Refusal
from emulators.hints import Wait
from emulators.protocols import mcp
from emulators.runtime import waiting


class FlowTools:
    def __init__(self, cwd: str) -> None:
        """Connects to the MCP server that the extension would relay."""
        try:
            transport = mcp.StdioTransport(jsontext.loads(os.environ["HMZ_PI_TOOLS"]), cwd)
            self._client = mcp.McpClient("humanize", transport).connect(CLIENT, PROTOCOL, waiting.wait)
        except (mcp.McpError, ValueError) as error:
            raise Refusal(f"humanize: the flow's tools could not be reached: {error}") from None

    def add_to(self, toolbox: PiToolbox, wait: Wait) -> None:
        for name, tool in self._client.tools.items():
            toolbox.add(declaration(f"humanize_{name}", tool), partial(self._call, name, wait))

    def _call(self, tool: str, wait: Wait, call: Call) -> ToolOutcome:
        try:
            result = self._client.call(tool, call.input, wait)
        except mcp.McpError as error:
            return frames.error(str(error))
        if result.get("isError"):
            return frames.error(mcp.text_of(result))
        return frames.outcome({"content": result["content"]})
