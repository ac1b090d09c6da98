"""Validates a value against a JSON Schema of draft 7 or 2020-12.

The messages and their order are Ajv's. A dialect may word a `Mismatch` its own way, or subclass `Validator`.
"""

from __future__ import annotations

from emulators.hints import TYPE_CHECKING, Any, Callable, Iterator, Json

if TYPE_CHECKING:
    from emulators.protocols.schema_refs import SchemaRefs

Path = tuple[str | int, ...]
#: The keys or indexes of a value that some keyword has looked at, for `unevaluatedProperties` and `unevaluatedItems`.
Seen = set[str | int]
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
    return Validator(schema).mismatches(value)


def serde_text(mismatch: Mismatch) -> str:
    """In the words of Rust's library serde."""
    if mismatch.keyword == "required":
        return f"missing field `{mismatch.detail}`"
    return f"invalid type: {mismatch.message}"


def without_nulls(value: Any) -> Any:
    """The value without the keys that are null, at any depth."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(inner) for inner in value] if isinstance(value, list) else value


def kind_of(value: Any) -> str:
    return KINDS.get(type(value), "number")


def has_type(value: Any, kind: str) -> bool:
    return kind_of(value) == kind or (kind == "integer" and kind_of(value) == "number" and value % 1 == 0)


def _comparable(value: Any) -> object:
    """Equal for equal JSON values, at any depth: 1 is 1.0, and is not true."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(inner)) for key, inner in value.items())
    return kind_of(value), tuple(map(_comparable, value)) if isinstance(value, list) else value


def _found(pattern: str, text: str) -> bool:
    from emulators.toolkit import js_regex

    return js_regex.found(pattern, text)


class Validator:
    """Does not check `format`."""

    def __init__(self, root: Json, refs: SchemaRefs | None = None) -> None:
        self.root, self._refs = root, refs
        #: The schemas that have been entered, for `$dynamicRef`.
        self._scope: list[Json] = []

    @property
    def refs(self) -> SchemaRefs:
        from emulators.protocols.schema_refs import SchemaRefs

        self._refs = self._refs or SchemaRefs(self.root)
        return self._refs

    def mismatches(self, value: Any, part: Any = None) -> list[Mismatch]:
        """Every error against the schema, or a part of it. A schema that is itself broken allows anything."""
        self._scope = []
        try:
            return self.check(value, self.root if part is None else part, ())
        except TimeoutError as error:
            return [Mismatch((), "timeout", str(error), None, value, self.root)]
        except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
            return []

    def accepts_null(self, schema: Json) -> bool:
        return schema.get("nullable") is True

    def is_multiple(self, value: float, step: float) -> bool:
        return value / step % 1 == 0

    def union_errors(self, summary: Mismatch, results: list[list[Mismatch]]) -> list[Mismatch]:
        """What to report when no option of an `anyOf` or `oneOf` fits."""
        return [*(problem for result in results for problem in result), summary]

    def check(self, value: Any, schema: Any, path: Path, outer: Seen | None = None) -> list[Mismatch]:
        """If the value fits, `outer` gets what was looked at."""
        if schema is False:
            return [Mismatch(path, "false schema", "boolean schema is false", False, value, schema)]
        if not isinstance(schema, dict) or (value is None and self.accepts_null(schema)):
            return []
        found: list[Mismatch] = []
        seen: Seen = set()
        self._scope.append(schema)
        if not (plain := PLAIN.issuperset(schema) and schema.get("type") == kind_of(value)):
            found += (Mismatch(path, key, text, schema[key], value, schema) for key, text in _general(value, schema))
            found += self._combined(value, schema, path, seen)
            found += (Mismatch(path, key, text, schema[key], value, schema) for key, text in self.limits(value, schema))
        if isinstance(value, dict):
            found += self._members(value, schema, path, seen)
        elif isinstance(value, list):
            found += self._items(value, schema, path, seen)
        if not (plain or found) and isinstance(value, (dict, list)):
            found += self._unevaluated(value, schema, path, seen)
        self._scope.pop()
        if outer is not None and not found:
            outer |= seen
        return found

    def limits(self, value: Any, schema: Json) -> Iterator[tuple[str, str]]:
        """The keywords about a number's or a text's value, or a size, that do not hold."""
        kind = kind_of(value)
        if kind == "number":
            for keyword, (sign, holds) in BOUNDS.items():
                if keyword in schema and not holds(value, schema[keyword]):
                    yield keyword, f"must be {sign} {schema[keyword]}"
            if schema.get("noDecimalPoint") and isinstance(value, float):  # our own keyword, to refuse 1.0
                yield "noDecimalPoint", "must be integer"
            if "multipleOf" in schema and not self.is_multiple(value, schema["multipleOf"]):
                yield "multipleOf", f"must be multiple of {schema['multipleOf']}"
        if kind in SIZES:
            ending, counted = SIZES[kind]
            if len(value) > (most := schema.get(f"max{ending}", len(value))):
                yield f"max{ending}", f"must NOT have more than {most} {counted}"
            if len(value) < (least := schema.get(f"min{ending}", 0)):
                yield f"min{ending}", f"must NOT have fewer than {least} {counted}"
        if kind == "string" and "pattern" in schema and not _found(schema["pattern"], value):
            yield "pattern", f'must match pattern "{schema["pattern"]}"'

    def _combined(self, value: Any, schema: Json, path: Path, seen: Seen) -> Iterator[Mismatch]:
        """The keywords that apply other schemas to the same value."""
        for keyword in ("$ref", "$dynamicRef"):
            if keyword in schema and (target := self.refs.target(schema, keyword, self._scope)) is None:
                yield Mismatch(path, keyword, f"unresolved reference {schema[keyword]}", schema[keyword], value, schema)
            elif keyword in schema:
                yield from self.check(value, target, path, seen)
        if "not" in schema and not self.check(value, schema["not"], path):
            yield Mismatch(path, "not", "must NOT be valid", schema["not"], value, schema)
        for keyword, words in (("anyOf", "a schema"), ("oneOf", "exactly one schema")):
            if keyword in schema:
                results = [self.check(value, option, path, seen) for option in schema[keyword]]
                summary = Mismatch(path, keyword, f"must match {words} in {keyword}", schema[keyword], value, schema)
                if all(results):
                    yield from self.union_errors(summary, results)
                elif keyword == "oneOf" and results.count([]) > 1:
                    yield summary
        for part in schema.get("allOf", ()):
            yield from self.check(value, part, path, seen)
        if "if" in schema:
            branch = "else" if self.check(value, schema["if"], path, seen) else "then"
            if found := self.check(value, schema.get(branch), path, seen):
                yield from found
                yield Mismatch(path, "if", f'must match "{branch}" schema', schema[branch], value, schema)

    def _members(self, value: Json, schema: Json, path: Path, seen: Seen) -> Iterator[Mismatch]:
        if "variants" in schema:
            if isinstance(tag := value.get("type"), str) and tag in schema["variants"]:
                yield from self.check(value, schema["variants"][tag], path)
            else:
                yield Mismatch(path, "variants", "must have a known type", list(schema["variants"]), value, schema)
            return
        known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
        for name in schema.get("required", ()):
            if name not in value:
                yield Mismatch(path, "required", f"must have required property '{name}'", name, value, schema)
        for name in value if "propertyNames" in schema else ():
            if found := self.check(name, schema["propertyNames"], path):
                yield from (Mismatch(path, "name", one.message, name, name, one.schema) for one in found)
                yield Mismatch(path, "propertyNames", "property name must be valid", name, value, schema)
        matched = [(name, part) for pattern, part in patterns.items() for name in value if _found(pattern, name)]
        parts = [(name, part) for name, part in known.items() if name in value] + matched
        seen.update(name for name, _ in parts)
        if "additionalProperties" in schema:
            yield from self._others(value, schema, "additionalProperties", path, {name for name, _ in parts})
            seen.update(value)
        for keyword in ("dependencies", "dependentRequired", "dependentSchemas"):
            for name, needs in schema[keyword].items() if keyword in schema else ():
                if name in value and isinstance(needs, list):
                    noun = "property" if len(needs) == 1 else "properties"
                    text = f"must have {noun} {', '.join(needs)} when property {name} is present"
                    missing = [(name, other) for other in needs if other not in value]
                    yield from (Mismatch(path, "dependencies", text, pair, value, schema) for pair in missing)
                elif name in value:
                    yield from self.check(value, needs, path, seen)
        for name, part in parts:
            yield from self.check(value[name], part, (*path, name))

    def _items(self, value: list[Any], schema: Json, path: Path, seen: Seen) -> Iterator[Mismatch]:
        items = schema.get("items")
        leading = items if isinstance(items, list) else schema.get("prefixItems", [])
        rest = schema.get("additionalItems") if isinstance(items, list) else items
        if leading and rest is False and len(value) > len(leading):
            yield Mismatch(
                path, "additionalItems", f"must NOT have more than {len(leading)} items", rest, value, schema
            )
            rest = None
        for index, item in enumerate(value if rest is not None else value[: len(leading)]):
            seen.add(index)
            yield from self.check(item, leading[index] if index < len(leading) else rest, (*path, index))
        if "contains" in schema:
            results = [self.check(item, schema["contains"], (*path, index)) for index, item in enumerate(value)]
            seen.update(index for index, result in enumerate(results) if not result)
            least = schema.get("minContains", 1)
            if not least <= results.count([]) <= schema.get("maxContains", len(value)):
                yield from (problem for result in results for problem in result)
                yield Mismatch(path, "contains", f"must contain at least {least} valid item(s)", least, value, schema)
        if schema.get("uniqueItems") and (pair := _duplicates(value, items)):
            text = f"must NOT have duplicate items (items ## {pair[0]} and {pair[1]} are identical)"
            yield Mismatch(path, "uniqueItems", text, True, value, schema)

    def _unevaluated(self, value: Json | list[Any], schema: Json, path: Path, seen: Seen) -> Iterator[Mismatch]:
        if (keyword := "unevaluatedProperties" if isinstance(value, dict) else "unevaluatedItems") in schema:
            yield from self._others(value, schema, keyword, path, seen)
            seen.update(value if isinstance(value, dict) else range(len(value)))

    def _others(self, value: Any, schema: Json, keyword: str, path: Path, taken: Seen) -> Iterator[Mismatch]:
        """Checks the members that are not taken against the keyword's schema."""
        for key in value if isinstance(value, dict) else range(len(value)):
            if key not in taken and schema[keyword] is False:
                yield Mismatch(path, keyword, "must NOT have additional properties", key, value, schema)
            elif key not in taken:
                yield from self.check(value[key], schema[keyword], (*path, key))


def _general(value: Any, schema: Json) -> Iterator[tuple[str, str]]:
    """The keywords that apply to a value of any type, and that do not hold."""
    wanted = schema.get("type")
    kinds = [wanted] if isinstance(wanted, str) else wanted
    if kinds and not any(has_type(value, one) for one in kinds):
        yield "type", f"must be {','.join(kinds)}"
    if "const" in schema and _comparable(value) != _comparable(schema["const"]):
        yield "const", "must be equal to constant"
    if "enum" in schema and _comparable(value) not in map(_comparable, schema["enum"]):
        yield "enum", "must be equal to one of the allowed values"


def _duplicates(value: list[Any], items: Any) -> tuple[int, int] | None:
    """Two equal items' indexes. Ajv looks for them from the end, in one way for scalars of a stated type."""
    kind = items.get("type") if isinstance(items, dict) else None
    order = range(len(value))[::-1] if kind in ("string", "number", "integer", "boolean") else range(len(value))
    last: dict[object, int] = {}
    pairs = []
    for index in order:
        if (key := _comparable(value[index])) in last:
            pairs.append((last[key], index))
        last[key] = index
    return pairs[-1 if order.step > 0 else 0] if pairs else None
