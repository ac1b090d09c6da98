"""The files, MCP resources and agents that a prompt names, as the parts that opencode stores for them."""

import os
import re
from base64 import b64decode
from urllib.parse import parse_qsl, quote, unquote

from emulators import files, jsontext
from emulators.dialects.opencode import frames, media, permissions
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.tools import reading
from emulators.dialects.opencode.tools.base import CallError
from emulators.runtime import waiting
from emulators.types import Json

MENTION = re.compile(r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)")
TEXT, FOLDER = "text/plain", "application/x-directory"
DELEGATE = " Use the above message and context to generate a prompt and call the task tool with subagent: "


def local_file(path: str, name: str) -> Json:
    """The part by which a client attaches a file or a folder."""
    url = f"file://{quote(os.fsencode(path), safe='/@+,=:;$&!*()')}"
    return {"type": "file", "url": url, "filename": name, "mime": FOLDER if os.path.isdir(path) else TEXT}


def mentioned(project: Project, text: str) -> list[Json]:
    """A part for each file and agent that the text names with `@`."""
    parts = []
    for name in dict.fromkeys(filter(None, MENTION.findall(text))):
        path = os.path.normpath(os.path.join(project.worktree, files.expand_home(name) if name[:2] == "~/" else name))
        if os.path.exists(path):
            parts.append(local_file(path, name))
        elif name in project.agents:
            parts.append({"type": "agent", "name": name})
    return parts


def resolved(conversation: Conversation, part: Json, agent: Json) -> list[Json]:
    """A part of a prompt to this agent, with what opencode adds to it for the model. Raises `PromptError`."""
    if part["type"] == "agent":
        denied = permissions.deciding("task", part["name"], agent["permission"])["action"] == "deny"
        return [part, _added(DELEGATE + part["name"] + (" . Invoked by user; guaranteed to exist." if denied else ""))]
    if part["type"] != "file":
        return [part]
    if part.get("source", {}).get("type") == "resource":
        return _resource(conversation, part)
    if part["url"].startswith("file://"):
        return _file(conversation, part)
    if part["url"].startswith("data:") and part["mime"] == TEXT:
        head, _, data = part["url"].partition(",")
        try:
            text = b64decode(data + "==").decode("utf-8", "replace") if head.endswith(";base64") else unquote(data)
        except ValueError:
            text = ""
        return [_called({"filePath": part["filename"]} if "filename" in part else {}), _added(text), part]
    return [part]


def check_images(conversation: Conversation, parts: list[Json]) -> None:
    """Raises `PromptError` for an image that opencode cannot use."""
    for part in parts:
        if not media.is_usable(conversation.project, part):
            problem = f"the image {part.get('filename', part['mime'])} cannot be decoded, or is too large"
            error = conversation.refuse(problem, published=False)
            error.body = {"_tag": "BadRequest"}
            raise error


def _added(text: str) -> Json:
    return {"type": "text", "synthetic": True, "text": text}


def _called(input: Json) -> Json:
    return _added(f"Called the Read tool with the following input: {jsontext.dumps(input)}")


def _file(conversation: Conversation, part: Json) -> list[Json]:
    location, _, query = part["url"].removeprefix("file://").partition("?")
    path = unquote(location, errors="surrogateescape")
    input: Json = {"filePath": path}
    mime = FOLDER if os.path.isdir(path) else part["mime"]
    lines = {key: int(value) for key, value in parse_qsl(query) if value.isdecimal() and len(value) < 10}
    if mime == TEXT and "start" in lines:
        input["offset"] = max(lines["start"], 1)
        input |= {"limit": lines["end"] - input["offset"] + 1} if lines.get("end") else {}
    try:
        if mime not in (TEXT, FOLDER):
            return [_called(input), part | media.file_part(mime, reading.content(path))]
        result = reading.read(conversation.project, os.path.normpath(path), input, [])
    except (CallError, OSError, ValueError) as error:
        if mime not in (TEXT, FOLDER):
            raise conversation.refuse(f"cannot attach {path}: {error}", published=False) from None
        conversation.publish("session.error", error=frames.error("UnknownError", str(error)))
        return [_called(input), _added(f"Read tool failed to read {path} with the following error: {error}")]
    name = {"filename": part["filename"]} if "filename" in part else {}
    kept = [one | name | {"synthetic": True} for one in result.attachments] or [part | {"mime": mime}]
    return [_called(input), _added(result.output), *kept]


def _resource(conversation: Conversation, part: Json) -> list[Json]:
    from emulators.protocols.mcp import McpError

    server, uri = part["source"].get("clientName"), part["source"].get("uri", "")
    client = conversation.project.mcp().connected().get(server)
    try:
        contents = client.read_resource(uri, waiting.wait, 60).get("contents") if client else None
    except McpError:
        contents = None
    if not isinstance(contents, list):
        raise conversation.refuse(f"Resource not found: {server}/{uri}", published=False)
    parts = [_added(f"Reading MCP resource: {part.get('filename', 'undefined')} ({uri})")]
    for item in contents:
        match item:
            case {"text": str(text)} if text:
                parts.append(_added(text))
            case {"blob": str(blob)} if blob:
                mime, name = item.get("mimeType", part["mime"]), item.get("uri", uri)
                if mime in media.TYPES.values():
                    parts.append(_added(f"[Binary MCP resource attached: {name} ({mime})]"))
                    parts.append({"type": "file", "mime": mime, "filename": name, "url": f"data:{mime};base64,{blob}"})
                else:
                    conversation.context.process.unemulated("a binary MCP resource in a prompt", uri)
    return parts
