"""opencode's parts, requests and choices in the shapes of ACP, and ACP's prompts as parts."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from emulators.dialects.opencode import models, providers

if TYPE_CHECKING:
    from emulators.dialects.opencode.project import Project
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


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def content(words: str) -> list[Json]:
    return [{"type": "content", "content": text(words)}]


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
    shown = content(display.get("text", "\n".join(display.get("entries", ()))) if display else state["output"])
    if part["tool"] == "edit":
        given = state["input"]
        shown.append(diff(given["filePath"], given["oldString"], given["newString"]))
    return {
        "toolCallId": part["callID"],
        "status": "completed",
        **({"title": state["title"]} if state["title"] else {}),
        "content": shown,
        "rawOutput": {"output": state["output"], "metadata": state["metadata"]},
    }


def diff(path: str, before: str, after: str) -> Json:
    return {"type": "diff", "path": path, "oldText": before, "newText": after}


def permission_call(request: Json) -> Json:
    name, facts = request["permission"], request["metadata"]
    title = next((facts[key] for key in TITLES.get(name, ()) if key in facts), None)
    return described(request["tool"]["callID"], name, facts, title, None) | {"status": "pending"}


def usage(tokens: Json) -> Json:
    cached = {"cachedReadTokens": tokens["cache"]["read"], "cachedWriteTokens": tokens["cache"]["write"]}
    total = tokens["input"] + tokens["output"] + sum(cached.values())
    counts = {"inputTokens": tokens["input"], "outputTokens": tokens["output"], "totalTokens": total}
    return counts | {name: count for name, count in cached.items() if count}


def modes(project: Project) -> list[Json]:
    first = project.default_agent()
    agents = (agent for agent in project.agents.values() if agent["mode"] != "subagent" and not agent.get("hidden"))
    return [
        {"value": agent["name"], "name": agent["name"]} | {key: agent[key] for key in agent.keys() & {"description"}}
        for agent in sorted(agents, key=lambda agent: (agent["name"] != first, agent["name"]))
    ]


def options(project: Project, chosen: Json) -> list[Json]:
    """`chosen` has a prompt's `model`, `variant` and `agent`."""

    def option(id: str, name: str, category: str, value: str, values: list[Json]) -> Json:
        return {
            "id": id,
            "name": name,
            "category": category,
            "type": "select",
            "currentValue": value,
            "options": values,
        }

    known = [
        {"value": f"{provider['id']}/{model['id']}", "name": f"{provider['name']}/{model['name']}"}
        for provider in providers.providers(project)
        for model in sorted(provider["models"].values(), key=lambda model: model["name"])
    ]
    found = [option("model", "Model", "model", models.name_of(chosen["model"]), known)]
    if variants := project.models.facts(chosen["model"])[2]:
        levels = [{"value": name, "name": name.title()} for name in dict.fromkeys((*variants, "default"))]
        effort = option("effort", "Effort", "thought_level", chosen["variant"], levels)
        found.append(effort | {"description": "How hard the model thinks"})
    return [*found, option("mode", "Session Mode", "mode", chosen["agent"], modes(project))]


def parts(block: Json) -> list[Json]:
    """A block of a prompt as the parts of a user message."""
    resource = block.get("resource", {})
    uri = str(block.get("uri") or resource.get("uri", ""))
    if block["type"] == "text":
        return [text(block["text"])]
    if "text" in resource:
        return [text(f"[{uri.removeprefix('file://')}]\n{resource['text']}")]
    if block["type"] == "image":
        url = f"data:{block['mimeType']};base64,{block['data']}"
        return [{"type": "file", "url": url, "filename": os.path.basename(uri) or "image", "mime": block["mimeType"]}]
    if block["type"] == "resource_link" and uri.startswith("file://"):
        return [{"type": "file", "url": uri, "filename": block["name"], "mime": block.get("mimeType") or "text/plain"}]
    return [text(uri)] if block["type"] == "resource_link" else []


def server(given: Json) -> Json:
    """An MCP server that the client names, as opencode's config would have it."""
    pairs = {pair["name"]: pair["value"] for pair in given.get("headers" if "type" in given else "env", ())}
    if "type" in given:
        return {"type": "remote", "url": given.get("url", ""), "headers": pairs}
    return {"type": "local", "command": [given.get("command", ""), *given.get("args", ())], "environment": pairs}
