"""The tools of MCP servers, and those that list and read their resources."""

from contextlib import suppress

from emulators import jsontext
from emulators.dialects.opencode import calls, frames, media
from emulators.dialects.opencode.mcp import error_text
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.protocols.mcp import McpError, with_list
from emulators.protocols.validation import mismatches
from emulators.types import Json

ATTACHABLE = media.TYPES.values()
MAX_ATTACHMENT_BYTES = 10 << 20


class OpencodeMcpTool(OpencodeTool):
    _answer: Json | None = None

    def authorize(self) -> None:
        self.ask(self.name, ["*"])

    def execute(self) -> CallResult:
        pool = self.project.mcp()
        if not (found := pool.tools(calls.mcp_tool_name).get(self.name)):
            raise CallError("Not connected")
        client, tool = found
        usual = self.project.config.get("experimental", {}).get("mcp_timeout", 60_000)
        limit = pool.connections[client.name].config.get("timeout", usual) / 1000
        try:
            answer = client.call(tool["name"], self.input, self.session.wait, timeout=limit)
            _check_structure(tool, answer)
        except McpError as error:
            raise CallError(error_text(error)) from None
        if answer.get("isError"):
            texts = (str(block.get("text", "")) for block in answer["content"] if block.get("type") == "text")
            raise CallError("\n\n".join(filter(str.strip, texts)) or "MCP tool returned an error")
        if not answer["content"] and answer.get("structuredContent") is not None:
            answer["content"] = [{"type": "text", "text": jsontext.dumps(answer["structuredContent"])}]
        self._answer = answer
        return _result_of(answer)

    def reviewed(self, result: CallResult) -> CallResult:
        """The hook gets the server's own answer, which has `content` and no `output`."""
        answer = self.after_hook(self._answer or {"content": [{"type": "text", "text": result.output}]})
        blocks = answer.get("content")
        if not (isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)):
            raise CallError("The result has no content")
        result = _result_of(answer)
        self.truncate(result)
        return result


class OpencodeListResources(OpencodeTool):
    kind, title, key = "resources", "MCP resources", "uri"

    def authorize(self) -> None:
        names, wanted = sorted(self.project.mcp().offering("resources")), self.input.get("server")
        if wanted and wanted not in names:
            available = f"Available resource servers: {', '.join(names)}"
            raise CallError(f'MCP server "{wanted}" does not support resources. {available}')
        patterns = [f"mcp:{name}:*" for name in ([wanted] if wanted else names)]
        self.ask("read", patterns, patterns, **({"server": wanted} if wanted else {}))

    def execute(self) -> CallResult:
        clients, wanted, found = self.project.mcp().offering("resources"), self.input.get("server"), []
        for name in [wanted] if wanted in clients else clients:
            with suppress(McpError):
                found += [
                    {"name": "", **one, "server": name} for one in clients[name].listed(self.kind, self.session.wait)
                ]
        found.sort(key=lambda one: (one["server"], one["name"], str(one.get(self.key))))
        metadata = {"count": len(found), "servers": sorted(clients), **({"server": wanted} if wanted else {})}
        output = frames.indented({self.kind: found})
        return CallResult(f"{self.title}: {wanted}" if wanted else self.title, output, metadata)


class OpencodeListResourceTemplates(OpencodeListResources):
    kind, title, key = "resourceTemplates", "MCP resource templates", "uriTemplate"


class OpencodeReadResource(OpencodeTool):
    def authorize(self) -> None:
        server, uri = self.input["server"], self.input["uri"]
        if not (client := self.project.mcp().connected().get(server)):
            raise CallError(f'MCP server "{server}" is not connected')
        if not client.offers("resources"):
            raise CallError(f'MCP server "{server}" does not support resources')
        self._client = client
        self.ask("read", [f"mcp:{server}:{uri}"], [f"mcp:{server}:*"], server=server, uri=uri)

    def execute(self) -> CallResult:
        server, uri, texts, attachments = self.input["server"], self.input["uri"], [], list[Json]()
        try:
            contents = self._client.read_resource(uri, self.session.wait, 60)["contents"]
        except McpError:
            raise CallError(f"Failed to read MCP resource: {server}/{uri}") from None
        for one in contents:
            own, mime = one.get("uri", uri), one.get("mimeType", "application/octet-stream")
            if "text" in one:
                texts.append(f"Resource: {own}\nMIME: {mime}\n{one['text']}")
            else:
                texts.append(_attach(one, attachments) or f"[Binary MCP resource attached: {own} ({mime})]")
        output = "\n\n".join(texts) or f"MCP resource {uri} from {server} returned no contents."
        metadata = {"server": server, "uri": uri, "contents": len(contents), "attachments": len(attachments)}
        result = CallResult(f"MCP resource: {uri}", output, metadata)
        result.attachments = attachments
        return result


def _check_structure(tool: Json, answer: Json) -> None:
    if not isinstance(schema := tool.get("outputSchema"), dict):
        return
    if answer.get("structuredContent") is None and not answer.get("isError"):
        raise McpError(f"Tool {tool['name']} has an output schema but did not return structured content", -32600)
    if answer.get("structuredContent") is not None and (found := mismatches(answer["structuredContent"], schema)):
        why = ", ".join(f"data{one.pointer} {one.message}" for one in found)
        raise McpError(f"Structured content does not match the tool's output schema: {why}", -32602)


def _result_of(answer: Json) -> CallResult:
    texts, attachments = [], list[Json]()
    for block in with_list(answer, "content")["content"]:
        resource = block["resource"] if isinstance(block.get("resource"), dict) else {}
        if block.get("type") == "text" or resource.get("text"):
            texts.append(str((resource or block).get("text", "")))
        elif block.get("type") == "image":
            attachments.append(_file(block.get("mimeType"), block.get("data")))
        elif resource.get("blob") and (why := _attach(resource, attachments)):
            texts.append(why)
    metadata = answer.get("metadata")
    result = CallResult("", "\n\n".join(texts), metadata if isinstance(metadata, dict) else {})
    result.attachments = attachments
    return result


def _file(mime: object, data: object) -> Json:
    return {"type": "file", "mime": str(mime), "url": f"data:{mime};base64,{data}"}


def _attach(resource: Json, attachments: list[Json]) -> str | None:
    """Adds a binary resource to the attachments, or says why it is left out."""
    mime = resource.get("mimeType", "application/octet-stream")
    size = len(str(resource.get("blob")).rstrip("=")) * 3 // 4
    if mime in ATTACHABLE and size <= MAX_ATTACHMENT_BYTES:
        attachments.append(_file(mime, resource.get("blob")) | {"filename": resource.get("uri")})
        return None
    shown = f"{size} B" if size < 1024 else f"{-(-size >> 10)} KB" if size < 1 << 20 else f"{-(-size >> 20)} MB"
    why = "exceeds 10 MB" if mime in ATTACHABLE else "is not a supported attachment type"
    return f"[Binary MCP resource omitted: {resource.get('uri')} ({mime}, {shown}) {why}]"
