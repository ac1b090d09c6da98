"""Hooks of the type `mcp_tool`. The tool's text is read as a command's output is."""

import re

from emulators import jsontext
from emulators.dialects.claude import frames
from emulators.dialects.claude.hooks import output
from emulators.dialects.claude.hooks.results import HookAnswer
from emulators.dialects.claude.hooks.running import RunningHook, not_run
from emulators.hints import Any, Json
from emulators.protocols.mcp import McpError


def run(running: RunningHook) -> HookAnswer:
    handler, pool = running.handler, running.app.mcp
    connection = pool.connections.get(handler["server"]) if pool else None
    if not (connection and connection.client):
        return not_run(f"MCP server '{handler['server']}' not connected")
    params = {"name": handler["tool"], "arguments": _filled(handler.get("input", {}), running.payload)}
    try:
        result = connection.client.request("tools/call", params, running.wait, running.seconds, progress=False)
    except McpError as error:
        return not_run(str(error))
    text = frames.text_of(result.get("content"))
    if result.get("isError"):
        return HookAnswer().fail("The MCP tool returned an error.").shown_as("error", 1, text, text, output=text)
    try:
        answer = running.answer_from(output.parse(text) or {})
    except output.InvalidHookOutput as invalid:
        return HookAnswer().fail(str(invalid)).shown_as("error", 1, text, str(invalid), output=text)
    return answer if answer.response else answer.shown_as("success", 0, text)


def _filled(value: Any, payload: Json) -> Any:
    """Fills each `${path}` in the value's texts with that part of the payload."""
    if isinstance(value, dict):
        return {key: _filled(inner, payload) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, payload) for inner in value]
    return re.sub(r"\$\{([\w.]+)\}", lambda found: _at(payload, found[1]), value) if isinstance(value, str) else value


def _at(value: object, path: str) -> str:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else "" if value is None else jsontext.dumps(value)
