"""Validates a value against a JSON Schema. The messages are Ajv's; a dialect may word a `Mismatch` its own way."""

from emulators import jsontext
from emulators.hints import Any, Callable, Iterator, Json

Path = tuple[str | int, ...]
BOUNDS: dict[str, tuple[str, Callable[[float, float], bool]]] = {
    "maximum": ("<=", lambda value, bound: value <= bound),
    "minimum": (">=", lambda value, bound: value >= bound),
    "exclusiveMaximum": ("<", lambda value, bound: value < bound),
    "exclusiveMinimum": (">", lambda value, bound: value > bound),
}
#: For each type that has a size: the ending of its `min` and `max` keywords, and what is counted.
SIZES = {"string": ("Length", "characters"), "array": ("Items", "items"), "object": ("Properties", "properties")}
#: A schema with only these keywords asks nothing of the value itself but its type. Most are like that.
PLAIN = frozenset({"type", "title", "nullable", "properties", "required", "items", "variants"})
KINDS = {type(None): "null", bool: "boolean", str: "string", list: "array", dict: "object"}


class Mismatch:
    """One validation error. `detail` is the missing or extra property, or else the keyword's value in the schema."""

    def __init__(self, path: Path, keyword: str, message: str, detail: Any, value: Any, schema: Any) -> None:
        self.path = path
        self.keyword = keyword
        self.message = message
        self.detail = detail
        #: What stands at `path`.
        self.value = value
        #: The schema that has the keyword.
        self.schema = schema

    @property
    def pointer(self) -> str:
        """As in `/files/0`; empty for the whole value."""
        return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in self.path)


def mismatches(value: Any, schema: Json) -> list[Mismatch]:
    """Returns every validation error. `format` is not checked, and a schema that is itself broken allows anything."""
    try:
        return list(_check(value, schema, schema, ()))
    except TimeoutError as error:
        return [Mismatch((), "timeout", str(error), None, value, schema)]
    except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        return []


def without_nulls(value: Any) -> Any:
    """The value without the keys that are null, at any depth."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(inner) for inner in value] if isinstance(value, list) else value


def kind_of(value: Any) -> str:
    return KINDS.get(type(value), "number")


def _is(value: Any, kind: str) -> bool:
    return kind_of(value) == kind or (kind == "integer" and kind_of(value) == "number" and value % 1 == 0)


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and kind_of(one) == kind_of(other)


def _check(value: Any, schema: Any, root: Json, path: Path) -> Iterator[Mismatch]:
    if isinstance(schema, dict) and "$ref" in schema:
        from emulators.engine.answers import resolved

        schema = resolved(schema, root)
    if schema is False:
        yield Mismatch(path, "false schema", "boolean schema is false", False, value, schema)
    if not isinstance(schema, dict) or (value is None and schema.get("nullable") is True):
        return
    if not (PLAIN.issuperset(schema) and schema.get("type") == kind_of(value)):
        for keyword, message in _own(value, schema):
            yield Mismatch(path, keyword, message, schema[keyword], value, schema)
        yield from _combined(value, schema, root, path)
    if isinstance(value, dict) and "variants" in schema:
        if isinstance(tag := value.get("type"), str) and tag in schema["variants"]:
            yield from _check(value, schema["variants"][tag], root, path)
        else:
            yield Mismatch(path, "variants", "must have a known type", list(schema["variants"]), value, schema)
    elif isinstance(value, dict):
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
        if schema.get("noDecimalPoint") and isinstance(value, float):  # our own keyword, to refuse 1.0
            yield "noDecimalPoint", "must be integer"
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
    import re

    from emulators.runtime import timelimit

    try:
        return timelimit.found(pattern, text)
    except timelimit.SearchTimeout as error:
        raise TimeoutError(f'pattern "{pattern}" {error}') from None
    except re.error:  # JavaScript has syntax that Python lacks
        return True


def _combined(value: Any, schema: Json, root: Json, path: Path) -> Iterator[Mismatch]:
    def against(part: Any) -> list[Mismatch]:
        return list(_check(value, part, root, path))

    if "not" in schema and not against(schema["not"]):
        yield Mismatch(path, "not", "must NOT be valid", schema["not"], value, schema)
    for keyword, words in (("anyOf", "a schema"), ("oneOf", "exactly one schema")):
        if keyword in schema:
            results = [against(option) for option in schema[keyword]]
            fits = results.count([])
            if not fits:
                yield from (problem for result in results for problem in result)
            if not fits or (fits > 1 and keyword == "oneOf"):
                yield Mismatch(path, keyword, f"must match {words} in {keyword}", schema[keyword], value, schema)
    for part in schema.get("allOf", ()):
        yield from against(part)
    if "if" in schema:
        branch = "else" if against(schema["if"]) else "then"
        if found := against(schema.get(branch)):
            yield from found
            yield Mismatch(path, "if", f'must match "{branch}" schema', schema[branch], value, schema)


def _members(value: Json, schema: Json, root: Json, path: Path) -> Iterator[Mismatch]:
    known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
    for name in schema.get("required", ()):
        if name not in value:
            yield Mismatch(path, "required", f"must have required property '{name}'", name, value, schema)
    for name, member in value.items() if patterns or "additionalProperties" in schema else ():
        parts = [part for pattern, part in patterns.items() if _found(pattern, name)]
        if name not in known and not parts:
            if schema.get("additionalProperties") is False:
                yield Mismatch(path, "additionalProperties", "must NOT have additional properties", name, value, schema)
            else:
                parts = [schema.get("additionalProperties")]
        for part in parts:
            yield from _check(member, part, root, (*path, name))
    for name, part in known.items():
        if name in value:
            yield from _check(value[name], part, root, (*path, name))
