"""The MCP servers that a CLI is configured with, and the state of the connection to each."""

from emulators.hints import Callable, Json, Literal, Wait
from emulators.protocols.mcp import McpClient, McpError
from emulators.runtime import waiting

Status = Literal["pending", "connected", "failed", "disabled"]


class McpConnection:
    def __init__(self, name: str, config: Json, scope: str) -> None:
        self.name = name
        #: As the CLI's own settings have it.
        self.config = config
        #: Where it was configured, for a CLI that reports that.
        self.scope = scope
        self.status: Status = "pending"
        self.error = ""
        self.client: McpClient | None = None

    def close(self, status: Status = "disabled", error: str = "") -> None:
        if self.client:
            self.client.transport.close()
        self.client, self.status, self.error = None, status, error


class McpPool:
    """A dialect overrides `open` and `handshake`. A server that cannot be reached only has no tools."""

    def __init__(self) -> None:
        #: Replaced and never changed, so that another thread may iterate over it.
        self.connections: dict[str, McpConnection] = {}

    def open(self, connection: McpConnection) -> McpClient:
        """Starts the server's transport. Raises McpError."""
        raise NotImplementedError

    def handshake(self, connection: McpConnection, client: McpClient) -> None:
        """Calls `client.connect` as this CLI would. Raises McpError."""
        raise NotImplementedError

    def on_settled(self, connection: McpConnection, error: McpError | None) -> None:
        """A connection is about to leave the status "pending"."""

    def error_text(self, connection: McpConnection, error: McpError) -> str:
        """Why the connection has failed, in the CLI's words."""
        return str(error)

    def add(self, name: str, config: Json, scope: str = "") -> McpConnection:
        """Adds a pending connection, in place of any other of that name."""
        if name in self.connections:
            self.connections[name].close()
        self.connections = self.connections | {name: McpConnection(name, config, scope)}
        return self.connections[name]

    def remove(self, name: str) -> None:
        self.connections[name].close()
        self.connections = {other: kept for other, kept in self.connections.items() if other != name}

    def start(self, connection: McpConnection) -> None:
        """Connects on another thread, unless that has begun already."""
        if connection.status == "pending" and connection.client is None:
            try:
                connection.client = self.open(connection)
            except McpError as error:
                self._settle(connection, error)
            else:
                waiting.spawn(self._connect, connection, connection.client)

    def start_all(self) -> None:
        for connection in self.connections.values():
            self.start(connection)

    def wait_until_settled(self, wait: Wait = waiting.wait, timeout: float | None = None) -> None:
        wait(lambda: all(connection.status != "pending" for connection in self.connections.values()), timeout)

    def connected(self) -> dict[str, McpClient]:
        return {name: one.client for name, one in self.connections.items() if one.client and one.status == "connected"}

    def offering(self, capability: str) -> dict[str, McpClient]:
        return {name: client for name, client in self.connected().items() if client.offers(capability)}

    def tools(self, naming: Callable[[str, str], str]) -> dict[str, tuple[McpClient, Json]]:
        """Each tool's client and declaration, by what `naming` makes of the server's name and the tool's."""
        return {
            naming(server, name): (client, tool)
            for server, client in self.connected().items()
            for name, tool in client.tools.items()
        }

    def close(self) -> None:
        for connection in self.connections.values():
            connection.close()

    def _connect(self, connection: McpConnection, client: McpClient) -> None:
        failure = None
        try:
            self.handshake(connection, client)
        except McpError as error:
            failure = error
        if connection.client is client:  # else it was closed meanwhile
            self._settle(connection, failure)

    def _settle(self, connection: McpConnection, error: McpError | None) -> None:
        self.on_settled(connection, error)
        if error:
            connection.close("failed", self.error_text(connection, error))
        else:
            connection.status = "connected"
        waiting.wake()
