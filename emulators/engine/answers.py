"""JSON Schemas that clients send: finding one at the end of a prompt, and the smallest value that fits one."""

import json
import math
import re

from emulators.hints import Any, Json

TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
KEYWORDS = ("$schema", "$ref", "anyOf", "oneOf", "allOf", "enum", "const")
MAX_DEPTH = 32
MAX_TRIES = 2000
FORMATS = {
    "date-time": "1970-01-01T00:00:00Z",
    "date": "1970-01-01",
    "time": "00:00:00Z",
    "duration": "P0D",
    "email": "a@example.com",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "ipv4": "127.0.0.1",
}


def trailing(prompt: str) -> Json | None:
    """The JSON Schema that the prompt ends in, bare or in a code fence."""
    text = prompt.rstrip().removesuffix("```").rstrip()
    decode = json.JSONDecoder().raw_decode
    for opening in re.finditer(r'\{\s*"', text) if text.count('"') < MAX_TRIES else _last_openings(text):
        try:
            value, end = decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if end == len(text):
            return value if _is_schema(value) else None
    return None


def _last_openings(text: str) -> list[re.Match[str]]:
    """Each try can cost as much as the prompt is long, so a prompt full of JSON gets a bounded number."""
    return list(re.finditer(r'\{\s*"', text))[: -MAX_TRIES - 1 : -1]


def _is_schema(value: Json) -> bool:
    kinds = value.get("type")
    if kinds is None:
        return any(key in value for key in KEYWORDS) or isinstance(value.get("properties"), dict)
    return all(kind in TYPES for kind in (kinds if isinstance(kinds, list) else [kinds]))


def resolved(schema: Any, root: Json) -> Any:
    """The schema with a local `$ref` followed. One that leads nowhere allows anything."""
    for _ in range(MAX_DEPTH):
        if not (isinstance(schema, dict) and isinstance(schema.get("$ref"), str)):
            return schema
        target: Any = root
        for name in schema["$ref"].split("/")[1:]:
            target = target.get(name.replace("~1", "/").replace("~0", "~"), {}) if isinstance(target, dict) else {}
        rest = {key: value for key, value in schema.items() if key != "$ref"}
        schema = target | rest if isinstance(target, dict) else target
    return {}


def smallest(schema: Json) -> Any:
    """The smallest value that fits. A string's `pattern` is not honoured."""
    try:
        return _smallest(schema, schema, 0)
    except (TypeError, ValueError, AttributeError, LookupError, RecursionError):  # no value fits a broken schema
        return {}


def _smallest(schema: Any, root: Json, depth: int) -> Any:
    schema = resolved(schema, root)
    if not isinstance(schema, dict):
        return None
    if depth > MAX_DEPTH:
        raise RecursionError
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        nullable = any(isinstance(option, dict) and option.get("type") == "null" for option in options)
        return None if nullable else _smallest(options[0], root, depth + 1)
    for part in schema.get("allOf", ()):
        schema = _merged(schema, resolved(part, root))
    kind = schema.get("type", "object" if "properties" in schema or not depth else "null")
    if isinstance(kind, list):
        kind = "null" if "null" in kind else kind[0]
    if kind == "object":
        known = schema.get("properties", {})
        return {key: _smallest(known.get(key), root, depth + 1) for key in schema.get("required", ())}
    if kind == "array":
        items = schema.get("prefixItems", [])[: schema.get("minItems", 0)]
        items += [schema.get("items")] * (min(schema.get("minItems", 0), 10_000) - len(items))
        return [_smallest(item, root, depth + 1) for item in items]
    if kind == "string":
        return FORMATS.get(schema.get("format", "")) or "a" * min(schema.get("minLength", 0), 1 << 20)
    if kind in ("integer", "number"):
        return _nearest_zero(schema, kind == "integer")
    return False if kind == "boolean" else None


def _merged(schema: Json, part: Json) -> Json:
    return (
        part
        | schema
        | {
            "properties": part.get("properties", {}) | schema.get("properties", {}),
            "required": part.get("required", []) + schema.get("required", []),
        }
    )


def _nearest_zero(schema: Json, whole: bool) -> float:
    above: float = schema.get("exclusiveMinimum", -math.inf)
    below: float = schema.get("exclusiveMaximum", math.inf)
    low: float = max(schema.get("minimum", above), above)
    high: float = min(schema.get("maximum", below), below)
    step: float = schema.get("multipleOf", 1)
    nearest = math.floor(min(max(0, low), high) / step)
    for value in (nearest * step, (nearest + 1) * step, (nearest - 1) * step):
        if low <= value <= high and above < value < below:
            return int(value) if whole else value
    return (low + high) / 2
