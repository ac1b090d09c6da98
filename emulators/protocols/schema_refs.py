"""The parts of a JSON Schema, and what its references lead to. Nothing is ever fetched."""

from urllib.parse import unquote, urljoin

from emulators.hints import Any, Iterator, Json, Mapping, Sequence
from emulators.toolkit import js_regex

#: The keywords whose value is a schema or a list of schemas, and those that map names to schemas.
NESTED = (
    "not", "anyOf", "oneOf", "allOf", "if", "then", "else", "additionalItems", "prefixItems", "items", "contains",
    "unevaluatedItems", "propertyNames", "additionalProperties", "unevaluatedProperties",
)  # fmt: skip
NAMED = ("dependencies", "dependentSchemas", "properties", "patternProperties", "$defs", "definitions")
#: The address of a schema that has no `$id`.
BASE = "http://schema.invalid/root"


def parts(schema: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
    """The schemas directly inside this one, each with the keys that lead to it. True and false are left out."""
    for keyword in (*NESTED, *NAMED):
        value = schema.get(keyword)
        if isinstance(value, dict) and keyword in NESTED:
            yield (keyword,), value
        elif isinstance(value, (dict, list)):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            yield from (((keyword, str(key)), part) for key, part in members if isinstance(part, dict))


def walk(schema: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Json]]:
    """The schema and all that are inside it."""
    yield path, schema
    for keys, part in parts(schema):
        yield from walk(part, path + keys)


def unchecked_patterns(schema: Json) -> list[str]:
    """The patterns in it that every text is taken to match."""
    patterns = [part["pattern"] for _, part in walk(schema) if isinstance(part.get("pattern"), str)]
    return [pattern for pattern in patterns if not js_regex.is_supported(pattern)]


class SchemaRefs:
    """`others` are further schemas that a reference may name, by their addresses."""

    def __init__(self, root: Json, others: Mapping[str, Json] | None = None) -> None:
        self._named: dict[str, Any] = {}
        #: The address of the resource that each schema is in, by the schema's `id()`.
        self._bases: dict[int, str] = {}
        for address, schema in {**(others or {}), BASE: root}.items():
            self._named[address] = schema
            self._index(schema, address)

    def target(self, schema: Json, keyword: str = "$ref", scope: Sequence[Json] = ()) -> Any:
        """None if the reference leads nowhere. `scope` has the schemas on the way here, for a `$dynamicRef`."""
        address, _, fragment = _joined(self._bases.get(id(schema), BASE), schema[keyword]).partition("#")
        if fragment[:1] not in ("", "/"):
            found = self._named.get(f"{address}#{fragment}")
            if keyword == "$dynamicRef" and found and found.get("$dynamicAnchor") == fragment:
                outer = (self._named.get(f"{self._bases.get(id(one))}#{fragment}", {}) for one in scope)
                return next((one for one in outer if one.get("$dynamicAnchor") == fragment), found)
            return found
        found = self._named.get(address)
        for name in unquote(fragment).split("/")[1:]:
            members = {str(index): one for index, one in enumerate(found)} if isinstance(found, list) else found
            found = members.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(members, dict) else None
        return found

    def _index(self, schema: Json, base: str) -> None:
        if isinstance(schema.get("$id"), str):
            address = _joined(base, schema["$id"]).removesuffix("#")
            self._named[address] = schema
            base = address.partition("#")[0]
        for keyword in ("$anchor", "$dynamicAnchor"):
            if keyword in schema:
                self._named[f"{base}#{schema[keyword]}"] = schema
        self._bases[id(schema)] = base
        for _, part in parts(schema):
            self._index(part, base)


def _joined(base: str, reference: str) -> str:
    """`urljoin` would drop a base such as a URN."""
    return base + reference if reference.startswith("#") else urljoin(base, reference)
