"""A pool for the usual way to configure an MCP server: `{command, args, env, cwd}` or `{url, headers}`."""

import os

from emulators.engine.process import Process
from emulators.hints import Json
from emulators.protocols.mcp import VERSIONS, McpClient, McpError, StdioTransport, Transport
from emulators.protocols.mcp_http import HttpTransport, NotLoopback
from emulators.protocols.mcp_peer import typed
from emulators.protocols.mcp_pool import McpConnection, McpPool
from emulators.runtime import waiting


class ConfiguredMcpPool(McpPool):
    """`about` is the `clientInfo` of its handshakes. In its name, `{server}` stands for the server's."""

    version = VERSIONS[0]
    #: The key of a server's URL.
    url_key = "url"

    def __init__(self, process: Process, cwd: str, about: Json, capabilities: Json | None = None) -> None:
        super().__init__()
        self.process, self.cwd = process, cwd
        self._about, self._capabilities = about, capabilities

    def client(self, name: str, transport: Transport) -> McpClient:
        return McpClient(name, transport)

    def expanded(self, text: str) -> str:
        """The value of a variable or a header, as the CLI passes it on."""
        return text

    def open(self, connection: McpConnection) -> McpClient:
        name, config = connection.name, connection.config

        def texts(key: str) -> dict[str, str]:
            return {one: self.expanded(str(value)) for one, value in typed(config, key, {}).items()}

        if self.url_key in config:
            return self.client(name, HttpTransport(str(config[self.url_key]), texts("headers")))
        argv = [str(word) for word in (config.get("command", ""), *typed(config, "args", []))]
        folder = os.path.join(self.cwd, config["cwd"]) if typed(config, "cwd", "") else self.cwd
        return self.client(name, StdioTransport(argv, folder, texts("env")))

    def handshake(self, connection: McpConnection, client: McpClient) -> None:
        about = self._about | {"name": self._about["name"].format(server=connection.name)}
        client.connect(about, self.version, waiting.wait, self._capabilities)

    def on_settled(self, connection: McpConnection, error: McpError | None) -> None:
        if isinstance(error, NotLoopback):
            self.process.unemulated("an MCP server that is not on loopback", connection.name)
