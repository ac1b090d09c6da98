"""The tools that list and read the resources of MCP servers."""

from emulators import jsontext
from emulators.dialects.pi import frames
from emulators.dialects.pi.mcp_client import error_text, model_content
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Wait
from emulators.protocols import mcp
from emulators.types import Json

LISTS = {"list_mcp_resources": "resources", "list_mcp_resource_templates": "resourceTemplates"}
READ = "read_mcp_resource"


def declarations() -> list[Json]:
    def declared(name: str, *keys: str, **more: object) -> Json:
        properties = {key: {"type": "string", "description": key} for key in keys}
        schema = {"type": "object", "properties": properties, **more, "additionalProperties": False}
        return {"name": name, "description": name, "parameters": schema}

    reading = declared(READ, "server", "uri", required=["server", "uri"])
    return [*(declared(name, "server", "cursor") for name in LISTS), reading]


def run(clients: dict[str, mcp.McpClient], wait: Wait, call: Call) -> ToolOutcome:
    given = {key: value.strip() for key, value in call.input.items()}
    server = given.get("server", "")
    if (server or call.name == READ) and server not in clients:
        return frames.error(f'MCP server "{server}" has no resources. Servers with resources: {", ".join(clients)}')
    if given.get("cursor") and not server:
        return frames.error("cursor can only be used when a server is specified")
    try:
        if call.name == READ:
            content, value = _read(clients[server], given["uri"], wait)
        else:
            kind = LISTS[call.name]
            value = _page(clients[server], kind, given.get("cursor"), wait) if server else _all(clients, kind, wait)
            content = frames.text(jsontext.dumps(value))
    except mcp.McpError as error:
        return frames.error(error_text(error, clients[server]))
    details = {"server": server, "tool": call.name}
    return frames.outcome({"content": content, "details": details, "structuredContent": value})


def _read(client: mcp.McpClient, uri: str, wait: Wait) -> tuple[list[Json], Json]:
    contents, blocks = client.read_resource(uri, wait, client.connect_seconds)["contents"], []
    for one in contents:
        one.pop("_meta", None)
        blocks += frames.text(f"{one.get('uri')}:") if len(contents) > 1 else []
        blocks.append({"type": "resource", "resource": one})
    content = model_content(client, {"content": blocks}) or frames.text(f"Resource {uri} is empty.")
    return content, {"server": client.name, "uri": uri, "contents": contents}


def _page(client: mcp.McpClient, kind: str, cursor: str | None, wait: Wait) -> Json:
    page = client.request(mcp.LISTS[kind][1], {"cursor": cursor} if cursor else None, wait, client.connect_seconds)
    items = _shown(client, mcp.with_list(page, kind)[kind])
    return {"server": client.name, kind: items} | frames.present(nextCursor=page.get("nextCursor") or None)


def _all(clients: dict[str, mcp.McpClient], kind: str, wait: Wait) -> Json:
    items, errors = [], []
    for name, client in sorted(clients.items()):
        try:
            items += _shown(client, client.listed(kind, wait, client.connect_seconds))
        except mcp.McpError as error:
            if kind == "resources" or error.code != mcp.NO_METHOD:
                errors.append({"server": name, "error": error_text(error, client)})
    return {kind: items} | frames.present(errors=errors or None)


def _shown(client: mcp.McpClient, items: list[Json]) -> list[Json]:
    """Those of MCP apps are left out."""
    kept = (one for one in items if not str(one.get("uri", one.get("uriTemplate"))).startswith("ui://"))
    return [{"server": client.name} | {key: one[key] for key in one if key not in ("_meta", "icons")} for one in kept]
