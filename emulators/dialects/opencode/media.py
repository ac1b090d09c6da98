"""The media types of files; and images and PDF files, which reach the model as data and not as text."""

import os
from base64 import b64decode, b64encode
from functools import cache
from mimetypes import MimeTypes

from emulators.dialects.opencode.project import Project
from emulators.toolkit import images
from emulators.types import Json

#: What the model can be given, by the file's extension.
TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}
TYPES[".pdf"] = "application/pdf"
LIMITS = {"max_width": 2000, "max_height": 2000, "max_base64_bytes": 5 << 20}


def type_of(content: bytes, path: str = "") -> str:
    """By the first bytes, or else by the extension. Empty for any other file."""
    signed = "application/pdf" if content.startswith(b"%PDF-") else images.media_type(content)
    return signed or TYPES.get(os.path.splitext(path)[1].lower(), "")


def type_by_name(path: str) -> str:
    """The type that the server gives a file of any kind."""
    return _known_types().guess_type(path)[0] or "application/octet-stream"


@cache
def _known_types() -> MimeTypes:
    """Python's own table, without this system's additions."""
    return MimeTypes()


def file_part(mime: str, content: bytes) -> Json:
    return {"type": "file", "mime": mime, "url": f"data:{mime};base64,{b64encode(content).decode()}"}


def is_usable(project: Project, part: Json) -> bool:
    """False for an image that opencode cannot decode, or that is too large and may not be resized."""
    if part["type"] != "file" or not part["mime"].startswith("image/"):
        return True
    data = part["url"].partition(";base64,")[2] if part["url"].startswith("data:") else ""
    try:
        image = b64decode(data + "==")
    except ValueError:
        return False
    if image.startswith((b"BM", b"II*\0", b"MM\0*")):
        project.context.process.unemulated("the size limits for a BMP or TIFF image", part["mime"])
        return True
    if not (size := images.size(image)):
        return False
    width, height = size
    given = LIMITS | project.config.get("attachment", {}).get("image", {})
    if width <= given["max_width"] and height <= given["max_height"] and len(data) <= given["max_base64_bytes"]:
        return True
    if resizes := bool(given.get("auto_resize", True)):
        project.context.process.unemulated("resizing an image", part.get("filename") or part["mime"])
    return resizes
