"""Checks a value against a shape, and says what is wrong as opencode does for settings, tool input and requests.

A shape is a type (`float` is any number, `object` anything), a tuple of the strings allowed, `[item]`,
`{key: shape}` where a key that ends in "?" is optional and "*" stands for every key, a `Tagged` or a `Prefixed`.
"""

from __future__ import annotations

from emulators import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAMES = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}


class Tagged:
    """An object whose `type` picks its shape."""

    def __init__(self, **shapes: Any) -> None:
        self.shapes = shapes


class Prefixed:
    """An id of one kind."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix


class Misfit(Exception):
    def __init__(self, problem: str, path: tuple[str | int, ...]) -> None:
        place = "".join(f"[{jsontext.dumps(step)}]" for step in path)
        super().__init__(f"{problem}\n  at {place}" if path else problem)
        self.problem = problem
        self.path = path


def check(value: Any, shape: Any, path: tuple[str | int, ...] = (), absent: str = "undefined", also: str = "") -> None:
    """Raises `Misfit`. With `absent="null"`, as in a request's body, an optional key may be null."""
    if not _is_kind(value, shape):
        raise Misfit(f"Expected {name_of(shape)}{also}, got {jsontext.dumps(value)}", path)
    if isinstance(shape, Prefixed) and not value.startswith(shape.prefix):
        raise Misfit(f'Expected a string starting with "{shape.prefix}", got {jsontext.dumps(value)}', path)
    if isinstance(shape, Tagged):
        check(value, shape.shapes[value["type"]], path, absent)
    elif isinstance(shape, list):
        for at, item in enumerate(value):
            check(item, shape[0], (*path, at), absent)
    elif isinstance(shape, dict):
        for key, inner in shape.items():
            name = key.removesuffix("?")
            if key == "*":
                for name, item in value.items():
                    check(item, inner, (*path, name), absent)
            elif name not in value:
                if name == key:
                    raise Misfit("Missing key", (*path, name))
            elif name != key and value[name] is None and absent == "null":
                del value[name]
            else:
                check(value[name], inner, (*path, name), absent, "" if name == key else f" | {absent}")


def _is_kind(value: Any, shape: Any) -> bool:
    if isinstance(shape, Tagged):
        return isinstance(value, dict) and value.get("type") in tuple(shape.shapes)
    if isinstance(shape, tuple):
        return value in shape
    if shape is float:
        return type(value) in (int, float)
    return shape is object or type(value) is _type(shape)


def _type(shape: Any) -> type:
    return str if isinstance(shape, Prefixed) else shape if isinstance(shape, type) else type(shape)


def name_of(shape: Any) -> str:
    if isinstance(shape, Tagged):
        return " | ".join(f'{{ readonly "type": "{tag}", ... }}' for tag in shape.shapes)
    if isinstance(shape, tuple):
        return " | ".join(map(jsontext.dumps, shape))
    return NAMES.get(_type(shape), "a value")
