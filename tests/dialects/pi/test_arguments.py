"""How pi converts and checks a tool's arguments. The expected values are those of pi's own validator."""

import pytest

from emulators.dialects.pi.validation import PiValidator

NUMBER, TEXT = {"type": "number"}, {"type": "string"}


@pytest.mark.parametrize(
    ("schema", "given", "converted"),
    [
        ({"anyOf": [NUMBER, {"type": "boolean"}]}, "1e2", 100),
        ({"anyOf": [NUMBER, TEXT]}, "1", "1"),
        ({"type": ["integer", "null"]}, "3", 3),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "array", "items": {"$ref": "#/$defs/a"}, "$defs": {"a": TEXT}}, 1, ["1"]),
        ({"type": "object", "additionalProperties": {"type": "boolean"}}, {"a": "TRUE"}, {"a": True}),
    ],
)
def test_a_value_is_converted_towards_its_schema(schema, given, converted):
    assert PiValidator(schema).converted(given) == converted


@pytest.mark.parametrize(
    ("schema", "value", "keywords"),
    [
        ({"multipleOf": 0.01}, 0.07, []),
        (TEXT | {"format": "email"}, "nobody", ["format"]),
        (TEXT | {"nullable": True, "enum": ["a"]}, None, ["type"]),
        ({"anyOf": [TEXT, {"properties": {"a": {"minimum": 2}}}]}, {"a": 1}, ["minimum"]),
        ({"$ref": "#/$defs/absent"}, 1, ["$ref"]),
    ],
)
def test_what_is_reported(schema, value, keywords):
    assert [found.keyword for found in PiValidator(schema).mismatches(value)] == keywords
