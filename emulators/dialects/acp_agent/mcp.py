"""The MCP servers that the client names for a session."""

from emulators.dialects.acp_agent.spec import SPEC
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.protocols.mcp_servers import ConfiguredMcpPool


class AcpMcpPool(ConfiguredMcpPool):
    version = "2025-06-18"

    def __init__(self, process: Process, cwd: str, servers: dict[str, Json]) -> None:
        super().__init__(process, cwd, {"name": "acp-agent", "version": SPEC.version})
        for name, config in servers.items():
            self.start(self.add(name, config))
