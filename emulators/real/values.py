"""Helpers for JSON values."""

from collections.abc import Callable, Container, Iterator
from typing import Any


def texts_in(value: Any, below: Container[str] = ()) -> Iterator[str]:
    """The value's texts; with `below`, only those somewhere below one of these keys."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(inner, () if key in below else below)
    elif isinstance(value, str) and not below:
        yield value


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """The value with each of its texts and keys changed."""
    if isinstance(value, dict):
        return {map_texts(key, change): map_texts(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_texts(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
