"""The tools that list and read the resources of MCP servers."""

from emulators import jsontext
from emulators.dialects.codex.mcp import failure_text, tool_seconds
from emulators.dialects.codex.tools.base import CodexToolRun
from emulators.dialects.codex.tools.mcp import complete_call
from emulators.dialects.codex.validation import struct
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.protocols import mcp


class ListResources(CodexToolRun):
    arguments = struct("ListResourcesArgs", {"server?": str, "cursor?": str})
    kind = "resources"

    def is_offered(self) -> bool:
        return bool(self.session.mcp)

    def run(self) -> ToolOutcome:
        pool, name, began = self.session.mcp, self.call.input.get("server"), self.session.ids.now()
        assert pool is not None
        client = pool.client(name, self.session.wait) if name else None
        if name and not client:
            return ToolOutcome(f"unknown MCP server '{name}' for the selected environment", failed=True)
        item = self._start()
        try:
            if client:
                found = {"server": name} | self.fetch(client, tool_seconds(pool.connections[client.name].config))
            else:
                found = {self.kind: [one for client in pool.connected().values() for one in self._all(client)]}
        except mcp.McpError as error:
            return complete_call(
                self.thread, item, None, self.failure(failure_text(error)), self.session.ids.now() - began
            )
        return self._complete(item, jsontext.dumps(found), self.session.ids.now() - began)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        item = self._start()
        return complete_call(self.thread, item, None, output, 0) if failed else self._complete(item, output, 0)

    def fetch(self, client: mcp.McpClient, seconds: float) -> Json:
        cursor = {"cursor": self.call.input["cursor"]} if self.call.input.get("cursor") else None
        page = client.request(mcp.LISTS[self.kind][1], cursor, self.session.wait, seconds)
        items = [{"server": client.name, **one} for one in mcp.with_list(page, self.kind)[self.kind]]
        return {self.kind: items} | ({"nextCursor": page["nextCursor"]} if page.get("nextCursor") else {})

    def failure(self, why: str) -> str:
        method = mcp.LISTS[self.kind][1]
        return f"{method} failed: {method} failed for `{self.call.input['server']}`: {why}"

    def _all(self, client: mcp.McpClient) -> list[Json]:
        try:
            return [{"server": client.name, **one} for one in client.listed(self.kind, self.session.wait)]
        except mcp.McpError:
            return []

    def _start(self) -> Json:
        tool = {
            "server": self.call.input.get("server") or "codex",
            "tool": self.call.name,
            "arguments": self.call.input,
        }
        item = {"type": "McpToolCall", "id": self.call.id, **tool}
        self.thread.start_item(item | {"status": "in_progress"})
        return item

    def _complete(self, item: Json, text: str, took: int) -> ToolOutcome:
        complete_call(self.thread, item, {"content": [{"type": "text", "text": text}], "isError": False}, None, took)
        return ToolOutcome(text)


class ListResourceTemplates(ListResources):
    kind = "resourceTemplates"


class ReadResource(ListResources):
    arguments = struct("ReadResourceArgs", {"server": str, "uri": str})

    def validate(self) -> ToolOutcome | None:
        if error := super().validate():
            return error
        empty = next((key for key in ("server", "uri") if not self.call.input[key].strip()), None)
        return ToolOutcome(f"{empty} must be provided", failed=True) if empty else None

    def fetch(self, client: mcp.McpClient, seconds: float) -> Json:
        uri = self.call.input["uri"]
        return {"uri": uri} | client.read_resource(uri, self.session.wait, seconds)

    def failure(self, why: str) -> str:
        given = self.call.input
        return f"resources/read failed: resources/read failed for `{given['server']}` ({given['uri']}): {why}"
