"""A script as it was written, whatever its format: values with their lines and their spelling."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any

from emulators.errors import LineError

MAX_DEPTH = 64
#: Both are counted with aliases expanded.
MAX_VALUES = 250_000
MAX_TEXT = 64 << 20


@dataclass(frozen=True)
class Scalar:
    """A number, a boolean or null, and how it was typed: `3.10` is a number or text, by where it stands."""

    text: str
    value: int | float | bool | None


BLANK = Scalar("", None)


class Table(dict[str, Any]):
    """A mapping with its own line and the line of each key."""

    #: On a document's root: the lines that are valid in its format but probably misread, and why.
    warnings: Sequence[tuple[int, str]] = ()

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}

    def put(self, key: str, value: object, line: int) -> None:
        if key in self:
            first = f" (first on line {self.lines[key]})" if line else ""
            raise LineError(line, f"the key {shown(key)} is repeated{first}")
        self[key], self.lines[key] = value, line


class Items(list[Any]):
    """A list with its own line and the line of each item."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: list[int] = []

    def put(self, value: object, line: int) -> None:
        self.append(value)
        self.lines.append(line)


class Limits:
    """Counts a document's values and text as they are read, and raises LineError as soon as a limit is passed."""

    def __init__(self) -> None:
        self.values = 0
        self.text = 0

    def count(self, line: int, *, values: int = 1, text: int = 0, depth: int = 0) -> None:
        self.values += values
        self.text += text
        if depth > MAX_DEPTH:
            raise LineError(line, f"nested more deeply than the limit of {MAX_DEPTH} levels")
        if self.values > MAX_VALUES:
            raise LineError(line, f"more than the limit of {MAX_VALUES:,} values, with aliases expanded")
        if self.text > MAX_TEXT:
            raise LineError(
                line, f"more than the limit of {MAX_TEXT >> 20} MiB of text, with aliases and files expanded"
            )


def number(text: str, base: int = 10) -> Scalar | str:
    """An integer, or its text if it has more digits than Python converts."""
    return Scalar(text, int(text, base)) if len(text) < 2000 else text


def from_python(value: Any, limits: Limits, depth: int = 0, place: str = "") -> Any:
    """A document made of Python's own values. `place` names the value in an error, since it has no line."""
    if hasattr(type(value), "model_dump"):  # a pydantic model
        value = value.model_dump(mode="json", by_alias=True)
    if isinstance(value, PathLike):
        value = fspath(value)
    limits.count(0, text=len(value) if isinstance(value, str) else 0, depth=depth)
    if isinstance(value, str):
        return value
    if value is None:
        return BLANK
    if isinstance(value, bool | int | float):
        return Scalar(str(value).lower(), value)
    if isinstance(value, Mapping):
        table = Table(0)
        for key, inner in value.items():
            table.put(str(key), from_python(inner, limits, depth + 1, f"{place}.{key}"), 0)
        return table
    if isinstance(value, list | tuple):
        items = Items(0)
        for index, inner in enumerate(value):
            items.put(from_python(inner, limits, depth + 1, f"{place}[{index}]"), 0)
        return items
    where = f"{place.removeprefix('.')}: " if place else ""
    raise LineError(0, f"{where}a value of type {type(value).__name__} cannot be part of a script")


def plain(value: object) -> Any:
    """The value as JSON data. Raises ValueError if JSON cannot hold it."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(inner) for inner in value]
    if not isinstance(value, Scalar):
        return value
    if isinstance(value.value, float) and not math.isfinite(value.value):
        raise ValueError(f"JSON has no number {value.text}; put it in quotes to make it text")
    return value.value


def locate(root: Any, trail: Iterable[str | int]) -> tuple[int, str]:
    """The line and the name of a place, such as `turns[2].when`. Parts that name no place are passed over."""
    line, name = getattr(root, "line", 0), ""
    for part in trail:
        if isinstance(root, Table) and isinstance(part, str) and part in root:
            line, name, root = root.lines[part], f"{name}.{part}", root[part]
        elif isinstance(root, Items) and isinstance(part, int):
            line, name, root = root.lines[part], f"{name}[{part}]", root[part]
    return line, name.removeprefix(".")


def shown(value: object) -> str:
    """A value as a message names it: short, on one line, and harmless to a terminal."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list):
        return "a list"
    text = value.text if isinstance(value, Scalar) else str(value)
    if not text:
        return "nothing"
    return f"`{repr(text[:60])[1:-1]}{'...' if len(text) > 60 else ''}`"


def advice(given: str, names: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest valid one, or else all of them."""
    valid = {name.lower(): name for name in names}
    near = get_close_matches(given[:100].lower(), valid, 1)
    return f"did you mean `{valid[near[0]]}`?" if near else f"expected one of: {', '.join(valid.values())}"
