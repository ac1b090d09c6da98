"""Validates requests, settings and tool input, and reports the error that serde would, in serde's words."""

from emulators import jsontext
from emulators.hints import Any, Json
from emulators.protocols.notation import Schema, schema
from emulators.protocols.validation import Mismatch, mismatches

#: What serde says that it expected, for a schema that has no `title`.
EXPECTED = {"string": "a string", "boolean": "a boolean", "integer": "i64", "object": "a map", "array": "a sequence"}
I64 = schema(int, noDecimalPoint=True)


def struct(name: str, fields: Json) -> Schema:
    """A Rust struct: an optional field may be null, and unknown fields are ignored."""
    return schema(fields, null_optionals=True, title=f"struct {name}")


def first_error(value: Any, against: Schema, *, with_path: bool = False) -> str | None:
    """Returns the error message, or None if the value is valid. `with_path` adds the key, as for a TOML file."""
    if not (found := mismatches(value, against)):
        return None
    first = min((one for one in found if one.keyword != "if"), key=lambda mismatch: _position(value, mismatch))
    keys = ".".join(key for key in first.path if isinstance(key, str))
    if first.path[:1] in (("hooks",), ("features",)):
        keys = str(first.path[0])  # serde loses the path inside a flattened table
    return f"{_message(first)}\nin `{keys}`\n" if with_path else _message(first)


def _position(value: Any, mismatch: Mismatch) -> list[int]:
    """serde reads the input in order, and notices a missing field at the end of its object."""
    position = []
    for key in mismatch.path:
        position.append(key if isinstance(key, int) else list(value).index(key))
        value = value[key]
    return [*position, len(value)] if mismatch.keyword == "required" else position


def _message(mismatch: Mismatch) -> str:
    keyword, value, own = mismatch.keyword, mismatch.value, mismatch.schema
    if keyword == "required":
        return f"missing field `{mismatch.detail}`"
    if keyword == "not":  # the bare name of a variant that has fields
        return "invalid type: unit variant, expected struct variant"
    if keyword == "variants":
        return _unknown_variant(value["type"], mismatch.detail) if "type" in value else "missing field `type`"
    if keyword == "enum":
        return _unknown_variant(value, mismatch.detail)
    if keyword == "pattern":  # only a path has one
        return "AbsolutePathBuf deserialized without a base path"
    wrong = "value" if keyword == "minimum" else "type"
    return f"invalid {wrong}: {_describe(value)}, expected {own.get('title') or EXPECTED[own['type']]}"


def _unknown_variant(value: object, variants: list[str]) -> str:
    if not isinstance(value, str):
        return f"invalid type: {_describe(value)}, expected string or map"
    quoted = [f"`{one}`" for one in variants]
    expected = " or ".join(quoted) if len(quoted) <= 2 else f"one of {', '.join(quoted)}"
    return f"unknown variant `{value}`, expected {expected}"


def _describe(value: object) -> str:
    if isinstance(value, str):
        return f"string {jsontext.dumps(value)}"
    if kind := {bool: "boolean", int: "integer", float: "floating point"}.get(type(value)):
        return f"{kind} `{jsontext.dumps(value)}`"
    return "null" if value is None else "sequence" if isinstance(value, list) else "map"
