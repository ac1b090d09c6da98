import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.protocols import schema_formats
from emulators.protocols.validation import mismatches
from emulators.runtime import timelimit

REVIEW = {
    "type": "object",
    "properties": {"good": {"type": "boolean"}, "notes": {"type": "array", "items": {"$ref": "#/$defs/note"}}},
    "required": ["good"],
    "additionalProperties": False,
    "$defs": {"note": {"type": "string", "minLength": 2}},
}
SCHEMAS = [
    REVIEW,
    {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]},
    {"oneOf": [{"type": "number"}, {"multipleOf": 2}]},
    {"enum": [1, "a", None], "not": {"const": "a"}},
    {"prefixItems": [{"type": "string"}], "items": False, "maxProperties": 1, "pattern": "^a"},
    {"if": {"type": "string"}, "then": {"maxLength": 1}, "else": {"additionalProperties": {"type": "boolean"}}},
    {"contains": {"type": "integer"}, "maxContains": 1, "uniqueItems": True, "propertyNames": {"maxLength": 4}},
    {"dependentRequired": {"good": ["x"]}, "dependentSchemas": {"x": {"maxProperties": 1}}},
    {"anyOf": [{"properties": {"good": {"type": "boolean"}}}, {"required": ["x"]}], "unevaluatedProperties": False},
    {"allOf": [{"prefixItems": [True]}], "contains": {"type": "null"}, "unevaluatedItems": False},
    {"enum": [[0], [True], {"x": 1}]},
    {"$id": "urn:a", "items": {"$ref": "#b", "minimum": 1}, "$defs": {"b": {"$anchor": "b", "type": "integer"}}},
    {"$id": "http://a/b", "items": {"$ref": "c#/anyOf/1"}, "$defs": {"c": {"$id": "c", "anyOf": [{}, {"const": 1}]}}},
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 4) | st.text("ab", max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["good", "notes", "x"]), inner),
    max_leaves=4,
)


def test_each_problem_has_its_place():
    assert [(found.pointer, found.message) for found in mismatches({"notes": ["ok", "x", 3], "y": 1}, REVIEW)] == [
        ("", "must have required property 'good'"),
        ("", "must NOT have additional properties"),
        ("/notes/1", "must NOT have fewer than 2 characters"),
        ("/notes/2", "must be string"),
    ]


@settings(derandomize=True, deadline=None)
@given(VALUES)
def test_it_agrees_with_a_full_validator(value):
    for schema in SCHEMAS:
        assert (not mismatches(value, schema)) == jsonschema.Draft202012Validator(schema).is_valid(value)


@pytest.mark.parametrize("schema", [{"required": 3}, {"properties": [1]}, {"allOf": [{"$ref": "#"}]}])
def test_a_broken_schema_allows_anything(schema):
    assert mismatches({"a": 1}, schema) == []


def test_an_integer_may_have_a_decimal_point_unless_the_schema_forbids_it():
    assert mismatches(1.0, {"type": "integer"}) == []
    assert [found.keyword for found in mismatches(1.0, {"type": "integer", "noDecimalPoint": True})] == [
        "noDecimalPoint"
    ]


def test_a_pattern_that_runs_too_long_is_an_error(monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 1)
    (found,) = mismatches(["a" * 60 + "!"] * 100, {"items": {"pattern": "^(a+)+$"}})
    assert found.message == 'pattern "^(a+)+$" ran for 1 s without an answer'


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        ("^a$", "a", "a\n"),
        (r"^\d\w$", "1a", "1é"),
        (r"^\p{Lu}[\P{L}]$", "É1", "é1"),
        (r"^(?<a>.)\k<a>[^]\u{1F600}\s$", "aa\n😀\xa0", "ab\n😀 "),
    ],
)
def test_a_pattern_is_read_as_javascript_reads_it(pattern, fitting, other):
    assert [len(mismatches(text, {"pattern": pattern})) for text in (fitting, other)] == [0, 1]


@pytest.mark.parametrize(
    ("name", "fitting", "other"),
    [
        ("date-time", "2024-02-29T23:59:60Z", "2023-02-29T10:00:00Z"),
        ("time", "10:00:00.5+01:00", "10:00:00"),
        ("duration", "P1DT2H", "P1DT"),
        ("email", "a.b@example.com", "a..b@example.com"),
        ("uri", "https://example.com/a?b#c", "/a"),
        ("ipv4", "127.0.0.1", "127.0.0.256"),
    ],
)
def test_formats(name, fitting, other):
    assert [schema_formats.fits(text, name) for text in (fitting, other)] == [True, False]
