"""What pi says to an MCP server, and what its model is given of the server's results."""

import base64
import json
import os

from emulators.dialects.pi import frames
from emulators.dialects.pi.settings import lookup
from emulators.hints import Callable, Wait
from emulators.protocols import mcp
from emulators.types import Json

TIMEOUT_SECONDS = 60


class PiMcpClient(mcp.McpClient):
    always_asks_for_tools = False
    versions, restarts = mcp.VERSIONS, True
    closed_text = "MCP connection closed"
    version_text = "MCP server selected unsupported protocol version {}"
    interrupt_reason = "AbortError: This operation was aborted"

    def __init__(
        self, name: str, transport: mcp.Transport, config: Json, root: str, changed: Callable[[], object]
    ) -> None:
        super().__init__(name, transport, first_id=1, progress=True)
        self._protocol, self._root, self._changed = config.get("protocol"), root, changed
        given = config.get("timeout")
        self.connect_seconds = given if isinstance(given, (int, float)) and given > 0 else TIMEOUT_SECONDS

    def greet(self, wait: Wait) -> None:
        """The stateless revision is tried once the server has refused the handshake, or if the config names it."""
        if self._protocol == mcp.STATELESS and self.discover(wait, self.connect_seconds, logLevel="info"):
            return
        try:
            self.initialize(wait)
        except mcp.McpError as error:
            refused = error.code is not None or (isinstance(error, mcp.McpHttpError) and error.status == 400)
            if not (refused and self.discover(wait, min(10, self.connect_seconds), logLevel="info")):
                raise

    def answer(self, method: str, params: Json) -> Json:
        if method == "roots/list":
            return {"roots": [{"uri": mcp.file_uri(self._root), "name": os.path.basename(self._root)}]}
        if method != "ping":
            raise mcp.McpError(f"Method not found: {method}", mcp.NO_METHOD)
        return {}

    def on_change(self) -> None:
        self._changed()


def error_text(error: mcp.McpError, client: mcp.McpClient | None) -> str:
    if isinstance(error, mcp.McpTimeout) and client:
        return f"MCP request timed out after {client.connect_seconds * 1000:.0f}ms"
    if not isinstance(error, mcp.McpHttpError):
        return str(error)
    if error.status == 401 or error.expired:
        return "MCP session expired" if error.expired else "MCP server requires authentication"
    return f"MCP HTTP request failed with status {error.status}: {error.body.strip()}".removesuffix(": ")


def model_content(client: mcp.McpClient, result: Json) -> list[Json]:
    if not result["content"] and "structuredContent" in result:
        return frames.text(json.dumps(result["structuredContent"], indent=2, ensure_ascii=False))
    converted = (_converted(client, block) for block in result["content"])
    return [block if isinstance(block, dict) else frames.text(block)[0] for block in converted]


def _converted(client: mcp.McpClient, block: Json) -> Json | str:
    kind, resource = block.get("type"), lookup(block, "resource", {})
    mime = lookup(resource or block, "mimeType", "")
    if kind == "text" or "text" in resource:
        return str((resource or block).get("text", ""))
    if kind == "image" or (resource and mime.startswith("image/")):
        return {"type": "image", "data": resource.get("blob", block.get("data")), "mimeType": mime}
    if kind == "resource_link":
        about = (f" ({mime})" if mime else "") + (f": {block['description']}" if block.get("description") else "")
        about += f'. Read it with read_mcp_resource (server "{client.name}")' if client.offers("resources") else ""
        return f'[Resource {block.get("uri")} "{block.get("title", block.get("name"))}"{about}]'
    if resource and (mime.startswith("text/") or mime.partition(";")[0].endswith(("/json", "+json", "+xml"))):
        try:
            return base64.b64decode(lookup(resource, "blob", "") + "==").decode("utf-8", "replace")
        except ValueError:
            return ""
    if resource:
        return f"[binary resource {resource.get('uri')} ({mime or 'unknown type'}) omitted]"
    return f"[audio {mime} omitted]" if kind == "audio" else f"[unsupported MCP content {kind}]"
