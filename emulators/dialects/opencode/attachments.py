"""A prompt's file parts, which opencode reads for the model and stores beside what it read."""

import os
from base64 import b64decode
from urllib.parse import unquote

from emulators import jsontext
from emulators.dialects.opencode.tools import reading
from emulators.dialects.opencode.tools.base import CallError
from emulators.types import Json

READABLE = ("text/plain", "application/x-directory")


def expanded(part: Json) -> list[Json]:
    if part["type"] != "file" or part["mime"] not in READABLE:
        return [part]
    url = part["url"]
    if url.startswith("data:"):
        return [_called(part.get("filename")), _added(_decoded(url)), part]
    if not url.startswith("file://"):
        return [part]
    path = unquote(url.removeprefix("file://").partition("?")[0], errors="surrogateescape")
    try:
        return [_called(path), _added(reading.read(os.path.normpath(path), {}).output), part]
    except (CallError, OSError, ValueError) as error:
        return [_called(path), _added(f"Read tool failed to read {path} with the following error: {error}")]


def _called(path: str | None) -> Json:
    return _added(f"Called the Read tool with the following input: {jsontext.dumps({'filePath': path})}")


def _added(text: str) -> Json:
    return {"type": "text", "synthetic": True, "text": text}


def _decoded(url: str) -> str:
    head, _, data = url.partition(",")
    try:
        return b64decode(data + "==").decode("utf-8", "replace") if head.endswith(";base64") else unquote(data)
    except ValueError:
        return ""
