"""Reads a value by a schema as opencode reads its config: with every error listed, and unknown keys dropped.

The notation is that of `protocols/notation.py`, with the classes below. A text, `True` or `False` is only itself.
"""

from emulators import jsontext
from emulators.hints import Any

#: A message, and the path of the value that it is about.
Issue = tuple[str, tuple[str, ...]]
KINDS = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}


class Either:
    """The first of the members that fits. With a `name`, messages use that."""

    def __init__(self, *members: Any, name: str = "") -> None:
        self.members, self.name = members, name


class Bounded:
    """A whole number of at least 0 or 1."""

    def __init__(self, least: int) -> None:
        self.least = least

    def problems(self, value: float) -> list[str]:
        found = ["an integer"] if value % 1 else []
        if value < 0 or (self.least and not value):
            found.append("a value greater than 0" if self.least else "a value greater than or equal to 0")
        return found


class Patterned:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def problems(self, value: str) -> list[str]:
        import re

        return [] if re.fullmatch(self.pattern, value) else [f"a string matching the RegExp {self.pattern}"]


class Pair:
    """A list of exactly two values."""

    def __init__(self, first: Any, second: Any) -> None:
        self.members = first, second


def decode(value: Any, notation: Any) -> tuple[Any, list[Issue]]:
    issues: list[Issue] = []
    return _decode(value, notation, (), issues), issues


def fitted(value: Any, notation: Any) -> Any:
    """The decoded value, or None if it has an error."""
    decoded, issues = decode(value, notation)
    return None if issues else decoded


def _decode(value: Any, notation: Any, path: tuple[str, ...], issues: list[Issue], alternative: str = "") -> Any:
    def expected(what: str) -> None:
        issues.append((f"Expected {what}, got {jsontext.dumps(value)}", path))

    if notation is object:
        return value
    if KINDS.get(type(value)) not in _kinds(notation):
        expected(_name(notation) + alternative)
    elif isinstance(notation, Either):
        failed: list[Issue] = []
        for member in notation.members:
            if KINDS[type(value)] in _kinds(member) and _has_constants(value, member):
                before, decoded = len(failed), _decode(value, member, path, failed)
                if len(failed) == before:
                    return decoded
        issues += failed
        if not failed:
            expected(_name(notation))
    elif isinstance(notation, Bounded | Patterned):
        for problem in notation.problems(value):
            expected(problem)
    elif isinstance(notation, Pair):
        issues += [(f"Unexpected key with value {jsontext.dumps(extra)}", (*path, "2")) for extra in value[2:3]]
        _members(dict(zip("01", value, strict=False)), dict(zip("01", notation.members, strict=True)), path, issues)
    elif isinstance(notation, list):
        return [_decode(item, notation[0], (*path, str(at)), issues) for at, item in enumerate(value)]
    elif isinstance(notation, dict):
        return _members(value, notation, path, issues)
    return value


def _members(value: Any, notation: Any, path: tuple[str, ...], issues: list[Issue]) -> Any:
    """Where there is a `*`, it checks the named keys again, so that their errors are listed twice."""
    found: dict[str, Any] = {}
    for written, inner in notation.items():
        key = written.removesuffix("?")
        if key == "*":
            found |= {name: _decode(item, inner, (*path, name), issues) for name, item in value.items()}
        elif key in value:
            found[key] = _decode(value[key], inner, (*path, key), issues, "" if key == written else " | undefined")
        elif key == written:
            issues.append(("Missing key", (*path, key)))
    return {key: found[key] for key in value if key in found}


def _constants(notation: Any) -> dict[str, Any]:
    members = notation.items() if isinstance(notation, dict) else ()
    return {key: inner for key, inner in members if isinstance(inner, str | bool)}


def _has_constants(value: Any, notation: Any) -> bool:
    if isinstance(notation, str | bool):
        return bool(value == notation)
    return all(value.get(key) == constant for key, constant in _constants(notation).items())


def _kinds(notation: Any) -> set[str]:
    if isinstance(notation, Either):
        return {kind for member in notation.members for kind in _kinds(member)}
    kind = notation if isinstance(notation, type) else type(notation)
    return {KINDS[{Bounded: float, Patterned: str, Pair: list}.get(kind, kind)]}


def _name(notation: Any) -> str:
    if isinstance(notation, Either):
        return notation.name or " | ".join(dict.fromkeys(map(_name, notation.members)))
    if isinstance(notation, str | bool):
        return jsontext.dumps(notation)
    for key, constant in _constants(notation).items():
        return f'{{ readonly "{key}": {jsontext.dumps(constant)}, ... }}'
    return _kinds(notation).pop()
