"""The tools of MCP servers, and those that list and read their resources."""

from emulators import jsontext
from emulators.dialects.claude import frames, settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.mcp_client import ClaudeMcpClient
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json
from emulators.protocols.mcp import McpError

NOT_FOUND = (-32002, -32602)


def outcome_of(name: str, server: str, result: Json) -> ToolOutcome:
    blocks = [_block(server, block) for block in result["content"]]
    text = frames.text_of(blocks)
    if result.get("isError"):
        return outcomes.error(text, mcp_error_source=result.get("source", "downstream_error"))
    if (value := result.get("structuredContent")) is not None:
        text = jsontext.dumps(value)
        return outcomes.success(text, {"content": text, "structuredContent": value})
    links = [block for block in result["content"] if block.get("type") == "resource_link"]
    links = [{key: value for key, value in link.items() if key != "type"} for link in links]
    shown = {"content": blocks, "resourceLinks": links} if links else blocks
    return outcomes.success(text if blocks else f"({name} completed with no output)", shown, blocks)


def _block(server: str, block: Json) -> Json:
    """As the model is given it."""
    resource = settings.table(block, "resource")
    if block.get("type") == "image":
        source = {"type": "base64", "media_type": block.get("mimeType"), "data": block.get("data")}
        return {"type": "image", "source": source}
    if block.get("type") == "resource_link":
        described = f" ({block['description']})" if block.get("description") else ""
        return {"type": "text", "text": f"[Resource link: {block.get('name')}] {block.get('uri')}{described}"}
    if "text" in resource:
        return {"type": "text", "text": f"[Resource from {server} at {resource.get('uri')}] {resource['text']}"}
    return block


def list_resources(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    clients, wanted = agent.app.mcp_pool().connected(), call.input.get("server")
    if wanted and (error := _unknown(agent, wanted)):
        return error
    chosen = [client for name, client in clients.items() if wanted in (None, "", name)]
    found = [
        {"name": resource["name"], **resource, "server": client.name}
        for client in chosen
        for resource in client.lists.get("resources", {}).values()
    ]
    return outcomes.success(jsontext.dumps(found) if found else "No resources found.", found)


def read_resource(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    server, uri = call.input["server"], call.input["uri"]
    if unknown := _unknown(agent, server):
        return unknown
    if not (client := agent.app.mcp_pool().offering("resources").get(server)):
        return outcomes.error(f'Server "{server}" does not support resources')
    if isinstance(client, ClaudeMcpClient) and client.is_lost:
        return outcomes.error(f'Server "{server}" is not connected', call_ended="target_unavailable")
    try:
        result = {"contents": client.read_resource(uri, agent.session.wait)["contents"]}
    except McpError as error:
        if error.code not in NOT_FOUND:
            return outcomes.error(str(error))
        why = f"Resource not found: {uri} — it may have been deleted or the URI is stale."
        why += " Re-run ListMcpResourcesTool to refresh."
        return outcomes.success(why, {"contents": [], "error": why})
    return outcomes.success(jsontext.dumps(result), result)


def _unknown(agent: ClaudeAgent, server: str) -> ToolOutcome | None:
    if server in (names := agent.app.mcp_pool().connections):
        return None
    why = f'Server "{server}" not found. Available servers: {", ".join(names)}'
    return outcomes.error(why, call_ended="target_unavailable")
