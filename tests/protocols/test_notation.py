import pytest

from emulators.protocols.notation import schema, tagged
from emulators.protocols.validation import mismatches

SHAPE = tagged(null_optionals=True, dot={}, line={"length": int, "label?": str})


def errors(value, against):
    return [(found.pointer, found.keyword) for found in mismatches(value, against)]


def test_the_notation_is_plain_json_schema():
    assert schema({"name": str, "tags?": [("a", "b")], "any": object, "*": float}, title="T") == {
        "type": "object",
        "properties": {"name": {"type": "string"}, "tags": {"type": "array", "items": {"enum": ["a", "b"]}}, "any": {}},
        "required": ["name", "any"],
        "additionalProperties": {"type": "number"},
        "title": "T",
    }


def test_only_optional_keys_may_be_null_and_only_when_asked():
    notation, value = {"a": str, "list": [{"b?": str}]}, {"a": None, "list": [{"b": None}]}
    assert errors(value, schema(notation)) == [("/a", "type"), ("/list/0/b", "type")]
    assert errors(value, schema(notation, null_optionals=True)) == [("/a", "type")]


def test_a_schema_is_not_changed_by_its_use_in_another():
    name = schema(str, minLength=1)
    schema({"name?": name}, null_optionals=True)
    schema(name, title="T")
    assert name == {"type": "string", "minLength": 1}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"type": "dot", "length": "any"}, []),
        ({"type": "line", "length": 1, "label": None}, []),
        ({"type": "line"}, [("", "required")]),
        ({"type": "line", "length": "1"}, [("/length", "type")]),
        ({"type": "circle"}, [("", "variants")]),
        ({"type": []}, [("", "variants")]),
        ({}, [("", "variants")]),
        ("dot", [("", "type")]),
    ],
)
def test_a_tagged_object_is_checked_against_the_variant_that_it_names(value, expected):
    assert errors(value, SHAPE) == expected
