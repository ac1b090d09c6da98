"""pi's `read` tool."""

import base64
import errno

from emulators.dialects.pi import frames
from emulators.dialects.pi.tools import truncation
from emulators.engine.events import ToolOutcome
from emulators.engine.process import Process
from emulators.toolkit import edits, images
from emulators.types import Json

MAX_SIDE, MAX_ENCODED = 2000, 4_718_592


def read(path: str, given: Json) -> ToolOutcome:
    try:
        text = edits.read(path)
        image = image_at(path) if "\ufffd" in text or "\0" in text else None
    except OSError as error:
        return frames.error(edits.node_error(error, "read" if error.errno == errno.EISDIR else f"access '{path}'"))
    if image:
        note = f"Read image file [{image['mimeType']}]"
        return frames.outcome({"content": [*frames.text(note), image], "structuredContent": image | {"note": note}})
    return shown(text, given)


def shown(text: str, given: Json) -> ToolOutcome:
    """Returns the result for a file with this text."""
    lines = text.split("\n")
    start = max(int(given.get("offset", 0)) - 1, 0)
    if start >= len(lines):
        return frames.error(f"Offset {given['offset']} is beyond end of file ({len(lines)} lines total)")
    end = start + int(given.get("limit", len(lines)))
    text = "\n".join(lines[start:end])
    cut = truncation.truncate(text)
    if cut["firstLineExceedsLimit"]:
        size, most = truncation.size(len(truncation.encoded(lines[start]))), truncation.MAX_BYTES
        advice = f"Use bash: sed -n '{start + 1}p' {given['path']} | head -c {most}"
        text = f"[Line {start + 1} is {size}, exceeds {truncation.size(most)} limit. {advice}]"
    elif cut["truncated"]:
        end = start + cut["outputLines"]
        note = f"Showing lines {start + 1}-{end} of {len(lines)}{truncation.limit_note(cut)}"
        text = f"{cut['content']}\n\n[{note}. Use offset={end + 1} to continue.]"
    elif end < len(lines):
        text += f"\n\n[{len(lines) - end} more lines in file. Use offset={end + 1} to continue.]"
    return frames.success(text, details={"truncation": cut} if cut["truncated"] else None, structuredContent=text)


def check_bitmap(process: Process, text: str, path: str) -> None:
    """`text` is that of a file which was not taken for an image."""
    if text.startswith("BM") and "\0\0\0" in text[:14]:
        process.unemulated("conversion of a BMP image", path)


def would_be_resized(image: Json) -> bool:
    """pi leaves out an image that it cannot decode. Only one with a broken header is told here."""
    encoded = str(image.get("data"))
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        return False
    return len(encoded) > MAX_ENCODED or max(images.size(data) or (MAX_SIDE + 1,)) > MAX_SIDE


def image_at(path: str) -> Json | None:
    """Returns the file as an image block, if it is an image."""
    data = edits.read(path, "surrogateescape").encode("utf-8", "surrogateescape")
    kind = images.media_type(data)
    return {"type": "image", "data": base64.b64encode(data).decode(), "mimeType": kind} if kind else None
