"""A real MCP client: enough of it to list and call a server's tools."""

import os
import subprocess
from itertools import count

from emulators.engine import process
from emulators.errors import cause
from emulators.hints import Json, Mapping, Sequence, Wait
from emulators.runtime import waiting
from emulators.runtime.channel import Channel

CONNECT_SECONDS = 30
MAX_PAGES = 1000
ANSWERS: dict[str, Json] = {"ping": {"result": {}}, "roots/list": {"result": {"roots": []}}}
#: What a server may list, by the key of the result: the capability that offers it, and the method.
LISTS = {
    "tools": ("tools", "tools/list"),
    "prompts": ("prompts", "prompts/list"),
    "resources": ("resources", "resources/list"),
    "resourceTemplates": ("resources", "resources/templates/list"),
}
UNKNOWN: Json = {"error": {"code": -32601, "message": "Method not found"}}


class McpError(Exception):
    """The server cannot be reached, or has answered with an error (and then `code` is its code)."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Transport:
    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        """Sends a JSON-RPC message. Returns the response to a request; None if there is none."""
        raise NotImplementedError

    def close(self) -> None: ...


class StdioTransport(Transport):
    """A server that is a child process. `env` is added to this process's, unless `inherit` is false."""

    def __init__(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str] | None = None, inherit: bool = True
    ) -> None:
        (their_input, outgoing), (incoming, their_output) = os.pipe(), os.pipe()
        self._channel = Channel(incoming, outgoing, self._serve)
        whole = {**(os.environ if inherit else {}), **(env or {})}
        try:
            self._child = subprocess.Popen(
                argv, cwd=cwd, env=whole, stdin=their_input, stdout=their_output, stderr=subprocess.DEVNULL
            )
        except (OSError, ValueError, TypeError, IndexError) as error:
            self._channel.close()
            raise McpError(cause(error) if isinstance(error, OSError) else str(error)) from None
        finally:
            os.close(their_input)
            os.close(their_output)
        process.cleanups.add(self.close)

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        self._channel.send(message)
        if "id" not in message:
            return None
        return self._channel.receive(wait, timeout, lambda answer: answer.get("id") == message["id"])

    def close(self) -> None:
        process.cleanups.discard(self.close)
        self._child.terminate()
        self._channel.close()
        try:
            self._child.wait(0.5)
        except subprocess.TimeoutExpired:
            self._child.kill()

    def _serve(self, message: Json) -> bool:
        """Answers the server's own requests, so that it never waits for them."""
        if "method" in message and "id" in message:
            self._channel.send({"jsonrpc": "2.0", "id": message["id"], **ANSWERS.get(str(message["method"]), UNKNOWN)})
        return "method" in message


class McpClient:
    """With `progress`, each call has its request's id as a progress token, as in the JavaScript SDK."""

    def __init__(self, name: str, transport: Transport, first_id: int = 0, *, progress: bool = False) -> None:
        self.name = name
        self.transport = transport
        #: The server's `serverInfo`, and its tools by their names.
        self.info: Json = {}
        self.tools: dict[str, Json] = {}
        #: What the server has declared in the handshake.
        self.capabilities: Json = {}
        self.instructions = ""
        self._ids = count(first_id)
        self._progress = progress

    def connect(self, client: Json, version: str, wait: Wait, capabilities: Json | None = None) -> "McpClient":
        """The handshake, with this `clientInfo` and protocol version. If it fails, the server is closed."""
        params = {"protocolVersion": version, "capabilities": capabilities or {}, "clientInfo": client}
        try:
            result = self.request("initialize", params, wait, CONNECT_SECONDS)
            self.info, self.instructions = result.get("serverInfo", {}), str(result.get("instructions") or "")
            self.capabilities = result["capabilities"] if isinstance(result.get("capabilities"), dict) else {}
            self.transport.exchange({"jsonrpc": "2.0", "method": "notifications/initialized"}, wait, CONNECT_SECONDS)
            self.tools = {tool["name"]: tool for tool in self.listed("tools", wait)}
        except McpError:
            self.transport.close()
            raise
        return self

    def call(self, tool: str, arguments: Json, wait: Wait, meta: Json | None = None) -> Json:
        """The tool's result: `content`, and perhaps `isError` and `structuredContent`."""
        params = {"name": tool, "arguments": arguments} | ({"_meta": meta} if meta else {})
        result = self.request("tools/call", params, wait)
        blocks = result.get("content")
        return result | {"content": [b for b in blocks if isinstance(b, dict)] if isinstance(blocks, list) else []}

    def request(
        self, method: str, params: Json | None, wait: Wait, timeout: float | None = None, progress: bool = True
    ) -> Json:
        message = {"jsonrpc": "2.0", "id": next(self._ids), "method": method}
        if params and progress and self._progress and method == "tools/call":
            params = params | {"_meta": params.get("_meta", {}) | {"progressToken": message["id"]}}
        with waiting.WaitingFor(f"the answer of the MCP server {self.name} to {method}"):
            answer = self.transport.exchange(message if params is None else message | {"params": params}, wait, timeout)
        if answer is None:
            raise McpError("Connection closed")
        if isinstance(error := answer.get("error"), dict):
            raise McpError(str(error.get("message", "")), error.get("code"))
        result = answer.get("result")
        return result if isinstance(result, dict) else {}

    def listed(self, kind: str, wait: Wait, timeout: float | None = CONNECT_SECONDS) -> list[Json]:
        """All pages of one of `LISTS`. A server that has not declared the capability is not asked."""
        capability, method = LISTS[kind]
        found: list[Json] = []
        cursor = None
        for _ in range(MAX_PAGES if capability in self.capabilities else 0):
            page = self.request(method, {"cursor": cursor} if cursor else None, wait, timeout)
            items = page[kind] if isinstance(page.get(kind), list) else []
            found += [item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)]
            if not (cursor := page.get("nextCursor")):
                break
        return found

    def read_resource(self, uri: str, wait: Wait, timeout: float | None = None) -> Json:
        """The result has `contents`."""
        return self.request("resources/read", {"uri": uri}, wait, timeout)

    def get_prompt(self, name: str, arguments: Json, wait: Wait, timeout: float | None = None) -> Json:
        """The result has `messages`."""
        return self.request("prompts/get", {"name": name, "arguments": arguments}, wait, timeout)


def text_of(result: Json, separator: str = "\n") -> str:
    return separator.join(str(block.get("text", "")) for block in result["content"] if block.get("type") == "text")
