"""What the `read` tool of a turn under `/api` gives: a whole file, some of its lines, or a folder's entries."""

import os
from pathlib import Path

from emulators import jsontext
from emulators.dialects.opencode import media
from emulators.toolkit import edits
from emulators.types import Json

MAX_LINES = MAX_LINE_LENGTH = 2000
MAX_BYTES = 50 << 10


def file(path: str, text: str, given: Json) -> Json:
    """Nothing if the offset is past the end."""
    mime = media.type_by_name(path)
    if not given.keys() & {"offset", "limit"} and os.path.getsize(path) <= MAX_BYTES:
        whole = {"uri": Path(path).as_uri(), "name": os.path.basename(path), "content": text.removeprefix("\ufeff")}
        return whole | {"encoding": "utf8", "mime": mime}
    start = given.get("offset", 1)
    lines = [_shortened(line.removesuffix("\r")) for line in text.removesuffix("\n").split("\n")[start - 1 :]]
    count = edits.fitting(map(jsontext.encode, lines), given.get("limit", MAX_LINES), MAX_BYTES)
    page = {"type": "text-page", "content": "\n".join(lines[:count]), "mime": mime, "offset": start}
    return page | _rest(start, count, len(lines)) if lines else {}


def folder(path: str, given: Json) -> Json:
    start = given.get("offset", 1)
    is_folder = {name: os.path.isdir(os.path.join(path, name)) for name in os.listdir(path)}
    names = sorted(is_folder, key=lambda name: (not is_folder[name], name.lower()))[start - 1 :]
    entries = [
        {"path": f"{name}/", "type": "directory"} if is_folder[name] else {"path": name, "type": "file"}
        for name in names[: given.get("limit", MAX_LINES)]
    ]
    return {"entries": entries} | _rest(start, len(entries), len(names))


def _rest(start: int, shown: int, all: int) -> Json:
    return {"truncated": True, "next": start + shown} if shown < all else {"truncated": False}


def _shortened(line: str) -> str:
    if len(line) <= MAX_LINE_LENGTH:
        return line
    return f"{line[:MAX_LINE_LENGTH]}... (line truncated to {MAX_LINE_LENGTH} chars)"
