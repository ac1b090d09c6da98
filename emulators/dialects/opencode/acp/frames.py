"""opencode's parts and requests in the shapes of ACP, and ACP's prompts as parts."""

import os

from emulators.protocols.acp import pairs, text_block, tool_diff, tool_text
from emulators.types import Json

KINDS = {
    "bash": "execute",
    "webfetch": "fetch",
    **dict.fromkeys(("edit", "write", "apply_patch"), "edit"),
    **dict.fromkeys(("grep", "glob"), "search"),
    "read": "read",
    "task": "think",
}
#: The keys of a tool's input, or of a permission's metadata, that hold paths.
PLACES = {
    **dict.fromkeys(("read", "edit", "write"), ("filePath", "filepath")),
    **dict.fromkeys(("grep", "glob"), ("path",)),
    "external_directory": ("filepath", "parentDir", "directories"),
}
#: The keys of a permission's metadata that may give its title.
TITLES = {
    "external_directory": ("command", "parentDir"),
    "webfetch": ("url",),
    **dict.fromkeys(("grep", "glob"), ("pattern",)),
    "edit": ("filepath",),
}
PERMISSION_OPTIONS = [
    {"optionId": "once", "kind": "allow_once", "name": "Allow once"},
    {"optionId": "always", "kind": "allow_always", "name": "Always allow"},
    {"optionId": "reject", "kind": "reject_once", "name": "Reject"},
]
CAPABILITIES = {
    "loadSession": True,
    "mcpCapabilities": {"http": True, "sse": True},
    "promptCapabilities": {"embeddedContext": True, "image": True},
    "sessionCapabilities": {"close": {}, "fork": {}, "list": {}, "resume": {}},
}
LOGIN = {"id": "opencode-login", "name": "Login with opencode", "description": "Run `opencode auth login`"}
TERMINAL_LOGIN = {"terminal-auth": {"command": "opencode", "args": ["auth", "login"], "label": "OpenCode Login"}}


def described(id: str, tool: str, input: Json, title: str | None, cwd: str | None) -> Json:
    """What most updates of a call say of it."""
    found = (input.get(key) for key in PLACES.get(tool, ()))
    paths = [path for value in found for path in (value if isinstance(value, list) else [value])]
    if tool == "bash":
        title = input["command"] if isinstance(input.get("command"), str) else title
        paths = [cwd and os.path.normpath(os.path.join(cwd, str(input.get("workdir", ""))))]
        input = input | ({"cwd": cwd} if cwd and "workdir" not in input else {})
    locations = [{"path": path} for path in dict.fromkeys(path for path in paths if path and isinstance(path, str))]
    kind = KINDS.get(tool, "other")
    return {"toolCallId": id, "title": title or tool, "kind": kind, "locations": locations, "rawInput": input}


def completed(part: Json) -> Json:
    state = part["state"]
    display = state["metadata"].get("display", {}) if part["tool"] == "read" else {}
    shown = [tool_text(display.get("text", "\n".join(display.get("entries", ()))) if display else state["output"])]
    if part["tool"] == "edit":
        given = state["input"]
        shown.append(tool_diff(given["filePath"], given["oldString"], given["newString"]))
    return {
        "toolCallId": part["callID"],
        "status": "completed",
        **({"title": state["title"]} if state["title"] else {}),
        "content": shown,
        "rawOutput": {"output": state["output"], "metadata": state["metadata"]},
    }


def permission_call(request: Json) -> Json:
    name, facts = request["permission"], request["metadata"]
    title = next((facts[key] for key in TITLES.get(name, ()) if key in facts), None)
    return described(request["tool"]["callID"], name, facts, title, None) | {"status": "pending"}


def usage(tokens: Json) -> Json:
    cached = {"cachedReadTokens": tokens["cache"]["read"], "cachedWriteTokens": tokens["cache"]["write"]}
    total = tokens["input"] + tokens["output"] + sum(cached.values())
    counts = {"inputTokens": tokens["input"], "outputTokens": tokens["output"], "totalTokens": total}
    return counts | {name: count for name, count in cached.items() if count}


def parts(block: Json) -> list[Json]:
    """A block of a prompt as the parts of a user message."""
    resource = block.get("resource", {})
    uri = str(block.get("uri") or resource.get("uri", ""))
    if block["type"] == "text":
        return [text_block(block["text"])]
    if "text" in resource:
        return [text_block(f"[{uri.removeprefix('file://')}]\n{resource['text']}")]
    if block["type"] == "image":
        url = f"data:{block['mimeType']};base64,{block['data']}"
        return [{"type": "file", "url": url, "filename": os.path.basename(uri) or "image", "mime": block["mimeType"]}]
    if block["type"] == "resource_link" and uri.startswith("file://"):
        return [{"type": "file", "url": uri, "filename": block["name"], "mime": block.get("mimeType") or "text/plain"}]
    return [text_block(uri)] if block["type"] == "resource_link" else []


def mcp_config(given: Json) -> Json:
    """An MCP server that the client names, as opencode's config would have it."""
    if "type" in given:
        return {"type": "remote", "url": given.get("url", ""), "headers": pairs(given.get("headers", []))}
    command = [given.get("command", ""), *given.get("args", ())]
    return {"type": "local", "command": command, "environment": pairs(given.get("env", []))}
