"""Images as the model gets them. They are not decoded or scaled: a file's first bytes say whether it is one."""

import base64
import os

from emulators import files
from emulators.hints import Json
from emulators.toolkit.images import media_type
from emulators.toolkit.rust import os_error

OMITTED = "image content omitted because it could not be processed"


def read(path: str) -> bytes:
    """Raises OSError. What is no plain file is empty, since a pipe would be waited on for ever."""
    os.stat(path)
    return files.read(path) if os.path.isfile(path) else b""


def from_bytes(data: bytes, kind: str) -> Json:
    return from_url(f"data:{kind};base64,{base64.b64encode(data).decode()}")


def from_url(url: str) -> Json:
    return {"type": "input_image", "image_url": url, "detail": "original"}


def attached(path: str, number: int) -> list[str | Json]:
    """The parts of a prompt that stand for a local file."""
    try:
        data = read(path)
    except (OSError, ValueError) as error:
        return [f"Codex could not read the local image at `{path}`: {os_error(error)}"]
    image = from_bytes(data, kind) if (kind := media_type(data)) else OMITTED
    return [f'<image name=[Image #{number}] path="{path}">', image, "</image>"]
