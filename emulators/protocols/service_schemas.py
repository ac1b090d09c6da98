"""The output schemas that the vendors' services reject, by their documentation and their published errors."""

import re

from emulators.engine.answers import TYPES
from emulators.hints import Any, Iterator, Json
from emulators.protocols.schema_refs import SchemaRefs, parts, walk

PROPERTY_KEY = "^[a-zA-Z0-9_.-]{1,64}$"
#: What OpenAI's strict mode takes, and what it does not.
FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
NOT_PERMITTED = """
    allOf oneOf not if then else dependentRequired dependentSchemas unevaluatedProperties propertyNames minProperties
    maxProperties unevaluatedItems contains minContains maxContains uniqueItems
"""
LIMITS = {"properties": 5000, "levels of nesting": 10, "enum values": 1000, "characters in names and values": 120_000}
REQUIRED = "'required' is required to be supplied and to be an array including every key in properties."


def messages_error(schema: Json) -> str | None:
    """Why Anthropic's Messages API would reject a tool with this input schema. The tool's number is always 0."""
    field, names = "tools.0.custom.input_schema", schema.get("properties")
    if schema.get("type") != "object":
        return f"{field}.type: " + ("Input should be 'object'" if "type" in schema else "Field required")
    if schema.keys() & {"oneOf", "allOf", "anyOf"}:
        return f"{field}: input_schema does not support oneOf, allOf, or anyOf at the top level"
    if isinstance(names, dict) and not all(re.fullmatch(PROPERTY_KEY, name) for name in names):
        return f"{field}.properties: Property keys should match pattern '{PROPERTY_KEY}'"
    if any(_is_malformed(part) for _, part in walk(schema)):
        return f"{field}: JSON schema is invalid. It must match JSON Schema draft 2020-12"
    return None


def strict_error(schema: Json, name: str) -> str | None:
    """Why OpenAI's strict mode would reject a response format with this schema and name."""
    try:
        why = next(_strict_errors(schema), None)
    except (TypeError, ValueError, AttributeError, RecursionError):
        why = "schema is not a valid JSON Schema."
    return why and f"Invalid schema for response_format '{name}': {why}"


def _is_malformed(schema: Json) -> bool:
    """The usual ways in which a schema is not one of draft 2020-12."""
    shapes: Json = {"required": list, "enum": list, "anyOf": list, "properties": dict, "items": (dict, bool)}
    wrong = any(not isinstance(schema[key], shape) for key, shape in shapes.items() if key in schema)
    old_bound = any(isinstance(schema.get(key), bool) for key in ("exclusiveMinimum", "exclusiveMaximum"))
    return wrong or old_bound or not all(kind in TYPES for kind in _types(schema))


def _types(schema: Json) -> list[Any]:
    kinds = schema.get("type", [])
    return kinds if isinstance(kinds, list) else [kinds]


def _strict_errors(root: Json) -> Iterator[str]:
    if root.get("type") != "object":
        yield f"""schema must be a JSON Schema of 'type: "object"', got 'type: "{root.get("type")}"'."""
    if root.keys() & {"anyOf", "enum"}:
        yield "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level."
    refs, schemas = SchemaRefs(root), list(walk(root))
    for path, schema in schemas:
        if "$ref" in schema and path and (beside := sorted(schema.keys() - {"$ref"})):
            yield f"context={path}, $ref cannot have keywords {{{', '.join(map(repr, beside))}}}."
        yield from (f"In context={path}, {why}" for why in _own_errors(schema, refs))
    names = [name for _, one in schemas for key in ("properties", "$defs") for name in one.get(key, ())]
    values = [value for _, one in schemas for value in one.get("enum", ())]
    texts = [*names, *values, *(one["const"] for _, one in schemas if "const" in one)]
    count = sum(len(one.get("properties", ())) for _, one in schemas)
    sizes = (count, _depth(root) - 1, len(values), sum(len(text) for text in texts if isinstance(text, str)))
    for size, (what, limit) in zip(sizes, LIMITS.items(), strict=True):
        if size > limit:
            yield f"{size} {what} exceeds limit of {limit}."


def _own_errors(schema: Json, refs: SchemaRefs) -> Iterator[str]:
    yield from (f"'{keyword}' is not permitted." for keyword in NOT_PERMITTED.split() if keyword in schema)
    if _is_malformed(schema):
        yield "schema is not a valid JSON Schema."
    if "$ref" in schema and not (str(schema["$ref"]).startswith("#") and refs.target(schema) is not None):
        yield f"reference to component '{schema['$ref']}' which was not found in the schema."
    if not schema.keys() & {"type", "anyOf", "$ref"}:
        yield "schema must have a 'type' key."
    if "string" in _types(schema) and schema.get("format", FORMATS[0]) not in FORMATS:
        yield f"'{schema['format']}' is not a valid format."
    if "array" in _types(schema) and "items" not in schema:
        yield "array schema missing items."
    if "object" in _types(schema):
        if schema.get("additionalProperties") is not False:
            yield "'additionalProperties' is required to be supplied and to be false."
        names, required = list(schema.get("properties", ())), schema.get("required", ())
        yield from (f"{REQUIRED} Missing '{name}'." for name in names if name not in required)
        yield from (f"{REQUIRED} Extra required key '{name}' supplied." for name in required if name not in names)


def _depth(schema: Json) -> int:
    """How many objects are inside one another. References are not followed."""
    inner = (_depth(part) for keys, part in parts(schema) if keys[0] not in ("$defs", "definitions"))
    return ("object" in _types(schema)) + max(inner, default=0)
