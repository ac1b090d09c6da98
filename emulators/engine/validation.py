"""Why a value does not fit a JSON Schema, in the words of Ajv, the validator that the JavaScript CLIs use."""

from __future__ import annotations

import operator
import re

from emulators import jsontext
from emulators.engine.schemas import resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from emulators.types import Json

    Path = tuple[str | int, ...]

BOUNDS = {
    "maximum": ("<=", operator.le),
    "minimum": (">=", operator.ge),
    "exclusiveMaximum": ("<", operator.lt),
    "exclusiveMinimum": (">", operator.gt),
}
#: For each type that has a size: the ending of its `min` and `max` keywords, and what is counted.
SIZES = {"string": ("Length", "characters"), "array": ("Items", "items"), "object": ("Properties", "properties")}
KINDS = {type(None): "null", bool: "boolean", str: "string", list: "array", dict: "object"}


class Problem:
    """`detail` is the property that is missing or extra, or else the keyword's value in the schema."""

    def __init__(self, path: Path, keyword: str, message: str, detail: Any, value: Any) -> None:
        self.path = path
        self.keyword = keyword
        self.message = message
        self.detail = detail
        #: What stands at `path`.
        self.value = value

    @property
    def pointer(self) -> str:
        """As in `/files/0`; empty for the whole value."""
        return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in self.path)


def problems(value: Any, schema: Json) -> list[Problem]:
    """Empty if the value fits. `format` is not checked, and a schema that is itself broken allows anything."""
    try:
        return list(_check(value, schema, schema, ()))
    except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, re.error):
        return []


def kind_of(value: Any) -> str:
    return KINDS.get(type(value), "number")


def _is(value: Any, kind: str) -> bool:
    return kind_of(value) == kind or (kind == "integer" and kind_of(value) == "number" and value % 1 == 0)


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and kind_of(one) == kind_of(other)


def _check(value: Any, schema: Any, root: Json, path: Path) -> Iterator[Problem]:
    schema = resolved(schema, root)
    if schema is False:
        yield Problem(path, "false schema", "boolean schema is false", False, value)
    if not isinstance(schema, dict) or (value is None and schema.get("nullable") is True):
        return
    for keyword, message in _own(value, schema):
        yield Problem(path, keyword, message, schema[keyword], value)
    yield from _combined(value, schema, root, path)
    if isinstance(value, dict):
        yield from _members(value, schema, root, path)
    elif isinstance(value, list):
        items = schema.get("items")
        leading = items if isinstance(items, list) else schema.get("prefixItems", [])
        rest = schema.get("additionalItems") if isinstance(items, list) else items
        for index, item in enumerate(value):
            yield from _check(item, leading[index] if index < len(leading) else rest, root, (*path, index))


def _own(value: Any, schema: Json) -> Iterator[tuple[str, str]]:
    """The keywords that need no other schema, and that do not hold."""
    kind, wanted = kind_of(value), schema.get("type")
    kinds = [wanted] if isinstance(wanted, str) else wanted
    if kinds and not any(_is(value, one) for one in kinds):
        yield "type", f"must be {','.join(kinds)}"
    if "const" in schema and not _same(value, schema["const"]):
        yield "const", "must be equal to constant"
    if "enum" in schema and not any(_same(value, option) for option in schema["enum"]):
        yield "enum", "must be equal to one of the allowed values"
    if kind == "number":
        for keyword, (sign, holds) in BOUNDS.items():
            if keyword in schema and not holds(value, schema[keyword]):
                yield keyword, f"must be {sign} {schema[keyword]}"
        if "multipleOf" in schema and value / schema["multipleOf"] % 1:
            yield "multipleOf", f"must be multiple of {schema['multipleOf']}"
    if kind in SIZES:
        ending, counted = SIZES[kind]
        if len(value) > (most := schema.get(f"max{ending}", len(value))):
            yield f"max{ending}", f"must NOT have more than {most} {counted}"
        if len(value) < (least := schema.get(f"min{ending}", 0)):
            yield f"min{ending}", f"must NOT have fewer than {least} {counted}"
    if kind == "string" and "pattern" in schema and not _found(schema["pattern"], value):
        yield "pattern", f'must match pattern "{schema["pattern"]}"'
    if kind == "array" and schema.get("uniqueItems") and len(set(map(jsontext.dumps, value))) < len(value):
        yield "uniqueItems", "must NOT have duplicate items"


def _found(pattern: str, text: str) -> bool:
    try:
        return re.search(pattern, text) is not None
    except re.error:  # JavaScript has syntax that Python lacks
        return True


def _combined(value: Any, schema: Json, root: Json, path: Path) -> Iterator[Problem]:
    def against(part: Any) -> list[Problem]:
        return list(_check(value, part, root, path))

    if "not" in schema and not against(schema["not"]):
        yield Problem(path, "not", "must NOT be valid", schema["not"], value)
    for keyword, words in (("anyOf", "a schema"), ("oneOf", "exactly one schema")):
        if keyword in schema:
            results = [against(option) for option in schema[keyword]]
            fits = results.count([])
            if not fits:
                yield from (problem for result in results for problem in result)
            if not fits or (fits > 1 and keyword == "oneOf"):
                yield Problem(path, keyword, f"must match {words} in {keyword}", schema[keyword], value)
    for part in schema.get("allOf", ()):
        yield from against(part)
    if "if" in schema:
        branch = "else" if against(schema["if"]) else "then"
        if found := against(schema.get(branch)):
            yield from found
            yield Problem(path, "if", f'must match "{branch}" schema', schema[branch], value)


def _members(value: Json, schema: Json, root: Json, path: Path) -> Iterator[Problem]:
    known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
    for name in schema.get("required", ()):
        if name not in value:
            yield Problem(path, "required", f"must have required property '{name}'", name, value)
    for name, member in value.items():
        parts = [part for pattern, part in patterns.items() if _found(pattern, name)]
        if name not in known and not parts:
            if schema.get("additionalProperties") is False:
                yield Problem(path, "additionalProperties", "must NOT have additional properties", name, value)
            else:
                parts = [schema.get("additionalProperties")]
        for part in parts:
            yield from _check(member, part, root, (*path, name))
    for name, part in known.items():
        if name in value:
            yield from _check(value[name], part, root, (*path, name))
