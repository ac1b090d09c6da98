"""Turns the bytes of a user's file into text."""

import json

from emulators.errors import LineError


def decode(content: bytes, errors: str = "strict") -> str:
    """Decodes UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. `errors` is as for `bytes.decode`."""
    try:
        return content.decode(json.detect_encoding(content), errors).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        cause = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding.upper()}"
        raise LineError(line, f"{cause}; save the file as UTF-8") from None
