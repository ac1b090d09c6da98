"""Checks requests and settings against their shapes, and words a misfit as codex does.

A shape is a type, a tuple of the allowed strings, a list of one shape, a `Struct`, a `Tagged` or a `Table`.
"""

from __future__ import annotations

from emulators import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EXPECTED = {str: "a string", bool: "a boolean", int: "i64", dict: "a map", list: "a sequence"}


class Misfit(Exception):
    def __init__(self, message: str) -> None:
        super().__init__(message)
        #: The keys that lead to the value.
        self.path: list[str] = []


class Struct:
    """The `required` fields are joined by spaces. The others may be null, and unknown ones are passed over."""

    def __init__(self, name: str, required: str = "", /, **fields: object) -> None:
        self.name = name
        self.required = required.split()
        self.fields = fields


class Tagged:
    """One of several structs, chosen by its `type`."""

    def __init__(self, name: str, *variants: Struct) -> None:
        self.name = name
        self.variants = {variant.name: variant for variant in variants}


class Table:
    """Any keys, with values of one shape."""

    def __init__(self, values: object) -> None:
        self.values = values


def check(value: Any, shape: object) -> None:
    if isinstance(shape, type):
        _expect(value, shape, EXPECTED[shape])
    elif isinstance(shape, Struct):
        _expect(value, dict, f"struct {shape.name}")
        for key, inner in value.items():
            if key in shape.fields and (inner is not None or key in shape.required):
                _inside(key, inner, shape.fields[key])
        for key in shape.required:
            if key not in value:
                raise Misfit(f"missing field `{key}`")
    elif isinstance(shape, list):
        _expect(value, list, "a sequence")
        for inner in value:
            check(inner, shape[0])
    elif isinstance(shape, Tagged):
        _expect(value, dict, f"internally tagged enum {shape.name}")
        if "type" not in value:
            raise Misfit("missing field `type`")
        check(value["type"], tuple(shape.variants))
        check(value, shape.variants[value["type"]])
    elif isinstance(shape, Table):
        _expect(value, dict, "a map")
        for key, inner in value.items():
            _inside(key, inner, shape.values)
    elif isinstance(shape, tuple):
        _choose(value, shape)


def _choose(value: Any, choices: tuple[str, ...]) -> None:
    """Of codex's choices only `granular` has settings of its own, and so comes as a map."""
    if isinstance(value, dict) and list(value) == ["granular"] and "granular" in choices:
        return _expect(value["granular"], dict, "struct variant")
    _expect(value, str, "string or map")
    if value == "granular" and value in choices:
        raise Misfit("invalid type: unit variant, expected struct variant")
    if value not in choices:
        raise Misfit(f"unknown variant `{value}`, expected one of {', '.join(f'`{one}`' for one in choices)}")
    return None


def _inside(key: str, value: Any, shape: object) -> None:
    try:
        check(value, shape)
    except Misfit as misfit:
        misfit.path.insert(0, key)
        raise


def _expect(value: Any, kind: type, expected: str) -> None:
    if type(value) is not kind:
        raise Misfit(f"invalid type: {_named(value)}, expected {expected}")


def _named(value: object) -> str:
    if isinstance(value, str):
        return f"string {jsontext.dumps(value)}"
    if kind := {bool: "boolean", int: "integer", float: "floating point"}.get(type(value)):
        return f"{kind} `{jsontext.dumps(value)}`"
    return "null" if value is None else "sequence" if isinstance(value, list) else "map"
