"""What an image's header says. Images are never decoded or scaled."""

import re
import struct

SIGNATURES = {"png": rb"\x89PNG\r\n\x1a\n", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"RIFF.{4}WEBP"}


def media_type(data: bytes) -> str | None:
    """Such as `image/png`. None unless it is PNG, JPEG, GIF or WebP, which are the formats that models take."""
    return next((f"image/{name}" for name, start in SIGNATURES.items() if re.match(start, data, re.S)), None)


def size(data: bytes) -> tuple[int, int] | None:
    """The width and the height. None if the header does not have them."""
    try:
        width, height = _sides(data)
    except (struct.error, ValueError):
        return None
    return width, height


def _sides(data: bytes) -> tuple[int, ...]:
    match media_type(data), data[12:16]:
        case "image/png", b"IHDR":
            return struct.unpack_from(">II", data, 16)
        case "image/gif", _:
            return struct.unpack_from("<HH", data, 6)
        case "image/webp", b"VP8 ":
            return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))
        case "image/webp", b"VP8L":
            [bits] = struct.unpack_from("<I", data, 21)
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case "image/webp", b"VP8X":
            return tuple(int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
        case "image/jpeg", _:
            at = 2
            while (segment := struct.unpack_from(">HH", data, at))[0] not in (0xFFC0, 0xFFC1, 0xFFC2):
                at += 2 + segment[1]
            return struct.unpack_from(">HH", data, at + 5)[::-1]
    return ()
