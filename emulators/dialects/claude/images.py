"""Images on their way to the model, from a prompt or from the Read tool."""

import base64

from emulators.dialects.claude import settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit import images

MAX_SIDE, MAX_BYTES = 2000, 512_000
UNREADABLE = (
    "Unable to resize image — image processing is unavailable and dimensions could not be read from the file header."
)


def block(data: bytes, kind: str | None) -> Json:
    return {"type": "image", "source": {"type": "base64", "media_type": kind, "data": base64.b64encode(data).decode()}}


def displayed(process: Process, data: bytes, size: tuple[int, int], where: str) -> tuple[int, int]:
    """The width and height at which the model is shown an image."""
    scale = MAX_SIDE / max(MAX_SIDE, *size)
    if scale < 1 or len(data) > MAX_BYTES:
        process.unemulated("scaling and compression of a large image", where)
    return max(1, int(size[0] * scale + 0.5)), max(1, int(size[1] * scale + 0.5))


def take(agent: ClaudeAgent, content: list[object]) -> tuple[list[object], Json]:
    """A prompt's blocks as claude keeps them, and the fields that the prompt's row has about its images."""
    kept, numbers = [], []
    for given in content:
        source = settings.table(given, "source") if isinstance(given, dict) and given.get("type") == "image" else {}
        if source.get("type") != "base64":
            kept.append(given)
        elif size := images.size(data := _decoded(source.get("data"))):
            displayed(agent.app.process, data, size, "a prompt")
            kept.append(block(data, images.media_type(data)))
            agent.store.images += 1
            numbers.append(agent.store.images)
        else:
            kept.append({"type": "text", "text": f"[Image could not be processed: {UNREADABLE}]"})
    return kept, {"imagePasteIds": numbers} if numbers else {}


def _decoded(text: object) -> bytes:
    try:
        return base64.b64decode(f"{text}==")
    except ValueError:
        return b""
