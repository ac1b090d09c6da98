"""How claude checks a client's output schema: as draft 7, in Ajv's strict mode."""

from emulators import jsontext
from emulators.engine.answers import TYPES
from emulators.engine.session import AgentSession
from emulators.errors import Refusal
from emulators.hints import Iterator, Json
from emulators.protocols.schema_refs import SchemaRefs, parts, unchecked_patterns
from emulators.protocols.validation import Mismatch, Validator
from emulators.toolkit import js_regex

DRAFTS = ("http://json-schema.org/draft-07/schema", "http://json-schema.org/schema")
_SELF: Json = {"$ref": "#"}
_TEXT, _FLAG, _NUMBER = {"type": "string"}, {"type": "boolean"}, {"type": "number"}
_COUNT = {"type": "integer", "minimum": 0}
_SCHEMAS = {"type": "array", "minItems": 1, "items": _SELF}
_NAMES = {"type": "array", "items": _TEXT, "uniqueItems": True}
_NAMED = {"type": "object", "additionalProperties": _SELF}
_TYPE = {"enum": list(TYPES)}
#: What each keyword's value must be, in the order in which faults are reported.
KEYWORDS: Json = {
    **dict.fromkeys(("$id", "$schema", "$ref", "$comment", "title", "description"), _TEXT),
    "readOnly": _FLAG,
    "examples": {"type": "array"},
    "multipleOf": _NUMBER | {"exclusiveMinimum": 0},
    **dict.fromkeys(("maximum", "exclusiveMaximum", "minimum", "exclusiveMinimum"), _NUMBER),
    **dict.fromkeys(("maxLength", "minLength"), _COUNT),
    "pattern": _TEXT,
    "additionalItems": _SELF,
    "items": {"anyOf": [_SELF, _SCHEMAS]},
    **dict.fromkeys(("maxItems", "minItems"), _COUNT),
    "uniqueItems": _FLAG,
    "contains": _SELF,
    **dict.fromkeys(("maxProperties", "minProperties"), _COUNT),
    "required": _NAMES,
    "additionalProperties": _SELF,
    **dict.fromkeys(("definitions", "properties", "patternProperties"), _NAMED),
    "dependencies": {"type": "object", "additionalProperties": {"anyOf": [_SELF, _NAMES]}},
    "propertyNames": _SELF,
    "enum": {"type": "array", "minItems": 1, "uniqueItems": True},
    "type": {"anyOf": [_TYPE, {"type": "array", "items": _TYPE, "minItems": 1, "uniqueItems": True}]},
    **dict.fromkeys(("format", "contentMediaType", "contentEncoding"), _TEXT),
    **dict.fromkeys(("if", "then", "else"), _SELF),
    **dict.fromkeys(("allOf", "anyOf", "oneOf"), _SCHEMAS),
    "not": _SELF,
    **dict.fromkeys(("const", "default", "deprecated", "writeOnly", "contentSchema", "nullable", "id"), True),
    **dict.fromkeys(("$defs", "$vocabulary", "$async"), True),
}
META: Json = {"type": ["object", "boolean"], "properties": KEYWORDS}
#: The type that a keyword applies to, in the order in which Ajv looks at them.
APPLIES_TO = {
    "number": "maximum minimum exclusiveMaximum exclusiveMinimum multipleOf",
    "string": "maxLength minLength pattern",
    "array": "maxItems minItems additionalItems items contains uniqueItems",
    "object": "maxProperties minProperties required propertyNames additionalProperties dependencies properties "
    "patternProperties",
}
IN_PLACE = ("not", "anyOf", "oneOf", "allOf", "if", "then", "else", "dependencies")


class InvalidSchema(Exception):
    """The message is Ajv's."""


class AnswerValidator(Validator):
    def __init__(self, root: Json) -> None:
        super().__init__(root, SchemaRefs(root, dict.fromkeys(DRAFTS, META)))

    def accepts_null(self, schema: Json) -> bool:
        return super().accepts_null(schema) and None in schema.get("enum", [None]) and schema.get("const") is None


def answer_errors(value: object, schema: Json) -> list[Mismatch]:
    return AnswerValidator(schema).mismatches(value)


def of_flag(given: str, session: AgentSession) -> Json:
    try:
        found = jsontext.loads(given)
    except ValueError as error:
        raise Refusal(f"Error: --json-schema is not valid JSON: JSON Parse error: {error}") from None
    if not isinstance(found, dict):
        raise Refusal("Error: --json-schema must be a JSON object")
    try:
        _accept(found, session, "--json-schema")
    except InvalidSchema as error:
        raise Refusal(f"Error: --json-schema is not a valid JSON Schema: {error}") from None
    return found


def of_initialize(schema: Json, session: AgentSession) -> Json | None:
    """claude drops an invalid schema, and tells the client nothing."""
    try:
        _accept(schema, session, "initialize")
    except InvalidSchema as error:
        session.record({"event": "warning", "message": f"claude ignores the invalid jsonSchema of initialize: {error}"})
        return None
    return schema


def _accept(schema: Json, session: AgentSession, where: str) -> None:
    session.wire.error(check(schema))
    for pattern in unchecked_patterns(schema):
        session.process.unemulated(f"check of the pattern {pattern}", where)


def check(schema: Json) -> str:
    """Raises InvalidSchema. Returns the warnings that claude prints on stderr."""
    draft = schema.get("$schema", "")
    if not isinstance(draft, str):
        raise InvalidSchema("$schema must be a string")
    if draft and draft.removesuffix("/").removesuffix("#") not in DRAFTS:
        raise InvalidSchema(f'no schema with key or ref "{draft}"')
    if found := Validator(META).mismatches(schema):
        raise InvalidSchema(", ".join(f"data{one.pointer} {one.message}" for one in found))
    try:
        return "".join(
            f"strict mode: {line}\n" for line in _visit(schema, "#", [], AnswerValidator(schema).refs, set())
        )
    except js_regex.RegexSyntaxError as error:
        raise InvalidSchema(f"Invalid regular expression: {error}") from None
    except (TypeError, ValueError, AttributeError, RecursionError):  # in `$defs`, which META does not cover
        raise InvalidSchema("a definition is invalid") from None


def _visit(schema: Json, path: str, context: list[str], refs: SchemaRefs, done: set[int]) -> Iterator[str]:
    """Yields warnings. A definition that nothing refers to is not looked at."""
    done.add(id(schema))
    if why := next(_faults(schema, path == "#"), None):
        raise InvalidSchema(why)
    own = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type", [])
    own = [*own, "null"] if schema.get("nullable") and "null" not in own else own
    yield from (f'{line} at "{path}" (strictTypes)' for line in _type_warnings(schema, own, context))
    if isinstance(items := schema.get("items"), list):
        closed = schema.get("maxItems") == len(items) or schema.get("additionalItems") is False
        if not (closed and schema.get("minItems") == len(items)):
            unsure = "minItems or maxItems/additionalItems are not specified or different"
            yield f'"items" is {len(items)}-tuple, but {unsure} at path "{path}"'
    if "$ref" in schema:
        if (target := refs.target(schema)) is None:
            raise InvalidSchema(f"can't resolve reference {schema['$ref']} from id #")
        if isinstance(target, dict) and target is not META and id(target) not in done:
            yield from _visit(target, schema["$ref"], [], refs, done)
    for keys, part in parts(schema):
        if keys[0] not in ("$defs", "definitions"):
            inner = (own or context) if keys[0] in IN_PLACE else ["string"] if keys[0] == "propertyNames" else []
            yield from _visit(part, "/".join((path, *keys)), inner, refs, done)


def _faults(schema: Json, is_root: bool) -> Iterator[str]:
    yield from (f'strict mode: unknown keyword: "{key}"' for key in schema if key not in KEYWORDS)
    if "nullable" in schema and "type" not in schema:
        yield '"nullable" cannot be used without "type"'
    if "id" in schema:
        yield 'NOT SUPPORTED: keyword "id", use "$id" for schema ID'
    if schema.get("$async") and not is_root:
        yield "async schema in sync schema"
    branches = [key for key in ("then", "else") if key in schema]
    if "if" in schema and not branches:
        yield 'strict mode: "if" without "then" and "else" is ignored'
    if "if" not in schema and branches:
        yield f'strict mode: "{branches[0]}" without "if" is ignored'
    if "additionalItems" in schema and not isinstance(schema.get("items"), list):
        yield 'strict mode: "additionalItems" is ignored when "items" is not an array of schemas'
    js_regex.compiled(schema.get("pattern", ""))
    for pattern in schema.get("patternProperties", ()):
        for name in schema.get("properties", ()) if js_regex.compiled(pattern) else ():
            if js_regex.found(pattern, name):
                yield f"strict mode: property {name} matches pattern {pattern} (use allowMatchingProperties)"


def _type_warnings(schema: Json, own: list[str], context: list[str]) -> Iterator[str]:
    for kind in own if context else ():
        if kind not in context and not (kind == "integer" and "number" in context):
            yield f'type "{kind}" not allowed by context "{",".join(context)}"'
    if len(set(own) - {"null"}) > 1:
        yield "use allowUnionTypes to allow union type keyword"
    kinds = [kind.replace("integer", "number") for kind in own or context]
    if "format" in schema and not {"number", "string"} & set(kinds):
        yield 'missing type "number,string" for keyword "format"'
    for kind, keywords in APPLIES_TO.items():
        if kind not in kinds:
            yield from (f'missing type "{kind}" for keyword "{key}"' for key in keywords.split() if key in schema)
