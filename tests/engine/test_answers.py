import json

import jsonschema
import pytest

from emulators.engine.answers import smallest, trailing

REVIEW = {"type": "object", "properties": {"good": {"type": "boolean"}}, "required": ["good"]}


@pytest.mark.parametrize(
    "prompt",
    [
        f"Answer in this shape:\n\n{json.dumps(REVIEW)}",
        f'An example: {{"good": true}} and {{ "broken\n{json.dumps(REVIEW, indent=2)}\n',
        f"```json\n{json.dumps(REVIEW)}\n```",
        '{"a": 1} ' * 5000 + json.dumps(REVIEW),
    ],
    ids=["bare", "after other JSON", "fenced", "after much JSON"],
)
def test_finds_the_schema_that_ends_a_prompt(prompt):
    assert trailing(prompt) == REVIEW


@pytest.mark.parametrize(
    "prompt",
    [f"{json.dumps(REVIEW)} is the old one {{}}", 'send {"type": "user"}', 'fix {"a": 1}', '{"a":' * 9000 + "}"],
)
def test_other_endings_are_no_schema(prompt):
    assert trailing(prompt) is None


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (REVIEW, {"good": False}),
        ({"type": "integer", "minimum": 3}, 3),
        ({"type": "integer", "exclusiveMinimum": 0, "multipleOf": 5}, 5),
        ({"type": "integer", "maximum": -2.5}, -3),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        ({"type": "string", "minLength": 2}, "aa"),
        ({"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/E"}, "$defs": {"E": {"enum": ["x"]}}}, ["x"]),
        ({"allOf": [REVIEW, {"required": ["n"], "properties": {"n": {"const": 1}}}]}, {"good": False, "n": 1}),
        (
            {"type": "object", "required": ["up"], "properties": {"up": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}}},
            {"up": None},
        ),
    ],
)
def test_the_smallest_value_fits(schema, value):
    assert smallest(schema) == value
    jsonschema.validate(value, schema)


@pytest.mark.parametrize("schema", [{"enum": []}, {"required": ["a"], "properties": {"a": {"$ref": "#"}}}])
def test_a_schema_that_nothing_fits_gets_an_empty_object(schema):
    assert smallest(schema) == {}
