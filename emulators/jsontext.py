"""JSON as the CLIs write and read it: compact, in UTF-8, and without NaN.

It calls the C half of `json` directly. Importing `json` loads `re` and `enum`, which a trivial turn avoids.
"""

from _json import encode_basestring, make_encoder, make_scanner

from emulators.hints import Any, NoReturn


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _refuse_value(value: object) -> NoReturn:
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


class _ScannerOptions:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float, parse_int, parse_constant = float, int, _refuse_constant


_pieces = make_encoder(None, _refuse_value, encode_basestring, None, ":", ",", False, False, True)
_scan = make_scanner(_ScannerOptions)  # type: ignore[arg-type]


def dumps(value: object) -> str:
    return "".join(_pieces(value, 0))


def encode(text: str) -> bytes:
    """UTF-8. A lone surrogate becomes `\\udXXX`, which inside a JSON string is its own escape."""
    return text.encode("utf-8", "backslashreplace")


def line(value: object) -> bytes:
    return encode(dumps(value) + "\n")


def loads(text: str | bytes) -> Any:
    """Raises ValueError, and nothing else, for what is not JSON."""
    text = text if isinstance(text, str) else text.decode("utf-8", "replace")
    bare = text.strip(" \t\r\n")
    try:
        value, end = _scan(bare, 0)
        if end == len(bare):
            return value
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except (StopIteration, ValueError, SystemError):  # the last if `json`, whose error it raises, is not loaded
        pass
    import json

    return json.JSONDecoder(parse_constant=_refuse_constant).decode(text)  # raises, with the place and the cause
