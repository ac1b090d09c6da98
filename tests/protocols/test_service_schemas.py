import pytest

from emulators.protocols.service_schemas import messages_error, strict_error

TEXT = {"type": "string"}


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def nested(levels):
    return closed(a=nested(levels - 1)) if levels else TEXT


@pytest.mark.parametrize(
    "schema",
    [
        closed(),
        closed(a={"type": ["string", "null"], "format": "uuid", "default": None}) | {"$schema": "any", "title": "A"},
        closed(a={"type": "array", "items": {"anyOf": [{"$ref": "#"}, {"$ref": "#/$defs/b"}]}})
        | {"$defs": {"b": TEXT}},
        closed(oneOf=TEXT, type=TEXT, items=TEXT),
        nested(10),
    ],
)
def test_both_services_take_a_strict_schema(schema):
    assert (strict_error(schema, "out"), messages_error(schema)) == (None, None)


@pytest.mark.parametrize(
    ("schema", "why"),
    [
        ({"type": "array", "items": TEXT}, """got 'type: "array"'"""),
        (closed(a={"type": "object"}), "In context=('properties', 'a'), 'additionalProperties' is required"),
        (closed(a=TEXT) | {"required": []}, "Missing 'a'"),
        (closed() | {"required": ["b"]}, "Extra required key 'b'"),
        (closed() | {"$defs": {"b": {"oneOf": [TEXT]}}}, "'oneOf' is not permitted"),
        (closed(a={}), "must have a 'type' key"),
        (closed(a={"type": "array"}), "missing items"),
        (closed(a=TEXT | {"format": "uri"}), "'uri' is not a valid format"),
        (closed(a={"$ref": "#", "description": "b"}), "$ref cannot have keywords {'description'}"),
        (closed(a={"$ref": "#/$defs/b"}), "not found"),
        (closed(a=TEXT | {"enum": list(map(str, range(1001)))}), "1001 enum values"),
        (nested(12), "levels of nesting"),
        (closed() | {"$defs": 3}, "not a valid JSON Schema"),
    ],
)
def test_strict_mode_rejects(schema, why):
    assert why in strict_error(schema, "out")


@pytest.mark.parametrize(
    ("schema", "why"),
    [
        ({}, "type: Field required"),
        ({"type": "array"}, "Input should be 'object'"),
        (closed() | {"anyOf": [{}]}, "at the top level"),
        (closed(**{"a b": TEXT}), "Property keys"),
        (closed(a={"type": "array", "items": [TEXT]}), "draft 2020-12"),
    ],
)
def test_the_messages_api_rejects(schema, why):
    assert why in messages_error(schema)
