"""JSON as the CLIs write and read it: compact, in UTF-8, and without NaN."""

from __future__ import annotations

import json
from _json import encode_basestring, make_encoder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def _refuse(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


# `json.dumps` builds this encoder anew at each call, which costs as much as encoding a small frame.
_pieces = make_encoder(None, json.JSONEncoder().default, encode_basestring, None, ":", ",", False, False, True)
_decode = json.JSONDecoder(parse_constant=_refuse).decode


def dumps(value: object) -> str:
    return "".join(_pieces(value, 0))


def encode(text: str) -> bytes:
    """UTF-8. A lone surrogate becomes `\\udXXX`, which inside a JSON string is its own escape."""
    return text.encode("utf-8", "backslashreplace")


def loads(text: str | bytes) -> Any:
    """Raises ValueError, and nothing else, for what is not JSON."""
    try:
        return _decode(text if isinstance(text, str) else text.decode("utf-8", "replace"))
    except RecursionError:
        raise ValueError("nested too deeply") from None
