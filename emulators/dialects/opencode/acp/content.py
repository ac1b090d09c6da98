"""Turns ACP's content blocks into the parts of a user message, and back."""

import os
from base64 import b64decode
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from emulators.protocols.acp import text_block
from emulators.types import Json

#: The flag of a text part that is meant for only one of them.
AUDIENCES = {"assistant": "synthetic", "user": "ignored"}


def as_part(block: Json) -> Json | None:
    """None for a block that opencode drops, such as audio."""
    if block["type"] == "text":
        audience = block["annotations"].get("audience") if isinstance(block.get("annotations"), dict) else None
        return text_block(block["text"]) | {flag: True for who, flag in AUDIENCES.items() if audience == [who]}
    given = block["resource"] if block["type"] == "resource" else block
    uri, mime = str(given.get("uri", "")), str(given.get("mimeType") or "")
    address = _split(uri)
    name = "" if address.scheme == "data" else os.path.basename(address.path)
    if block["type"] == "image" and (block["data"] or address.scheme in ("data", "http", "https")):
        return _file(f"data:{mime};base64,{block['data']}" if block["data"] else uri, name or "image", mime)
    if block["type"] == "resource_link":
        if address.scheme == "zed" and (paths := parse_qs(address.query).get("path")):
            uri = _file_url(paths[0])
        return _file(uri, block["name"], mime or "text/plain") if uri.startswith("file://") else text_block(uri)
    if block["type"] == "resource" and "text" in given:
        after = address.fragment[1:] if address.fragment.startswith("L") else ""
        line = after.removesuffix(after.lstrip("0123456789"))
        place = unquote(address.path) + (f":{line}" if line else "") if address.scheme == "file" else uri
        return text_block(f"[{place}]\n{given['text']}")
    if block["type"] == "resource" and mime:
        return _file(
            uri if address.scheme == "data" else f"data:{mime};base64,{given.get('blob')}", name or "file", mime
        )
    return None


def file_block(part: Json) -> Json | None:
    """A stored file part as a client is shown it; None if it is on the web."""
    url, name = part["url"], part.get("filename", "file")
    if url.startswith("file://"):
        return {"type": "resource_link", "uri": url, "name": name, "mimeType": part["mime"]}
    mime, is_base64, data = url.removeprefix("data:").partition(";base64,")
    if not (url.startswith("data:") and is_base64):
        return None
    about = {"uri": _file_url(name), "mimeType": mime}
    if mime.startswith("image/"):
        return {"type": "image", "data": data, **about}
    if not (mime.startswith("text/") or mime == "application/json"):
        return {"type": "resource", "resource": about | {"blob": data}}
    try:
        return {"type": "resource", "resource": about | {"text": b64decode(f"{data}==").decode("utf-8", "replace")}}
    except ValueError:
        return None


def _file(url: str, name: str, mime: str) -> Json:
    return {"type": "file", "url": url, "filename": name, "mime": mime}


def _file_url(path: str) -> str:
    return f"file://{quote(os.path.abspath(path), errors='replace')}"


def _split(uri: str) -> SplitResult:
    try:
        return urlsplit(uri)
    except ValueError:
        return urlsplit("")
