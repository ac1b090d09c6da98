"""JSON. The standard parser gives the values, and a list of where each one starts gives their lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from emulators.errors import LineError
from emulators.script.document import BLANK, Items, Limits, Scalar, Table, number

TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}\[\]]|[^\s,:{}\[\]"]+')
HINTS = {"/": "JSON has no comments", "#": "JSON has no comments", "'": "JSON needs double quotes"}


def read(text: str) -> Any:
    lines = iter(list(_lines(text)))
    try:
        data = json.loads(
            text, strict=False, object_pairs_hook=tuple, parse_int=number, parse_float=_float, parse_constant=_float
        )
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 1]
        trailing = found in ("]", "}") and text[: error.pos].rstrip().endswith(",")
        hint = "JSON allows no comma after the last item" if trailing else HINTS.get(found)
        raise LineError(error.lineno, f"not valid JSON at column {error.colno}: {hint or error.msg.lower()}") from None
    return _document(data, next(lines), lines)


def _float(text: str) -> Scalar:
    return Scalar(text, float(text))


def _lines(text: str) -> Iterator[int]:
    """Yields the line of each key and value, and checks the limits before the parser runs."""
    limits, line, offset, depth = Limits(), 1, 0, 0
    for token in TOKEN.finditer(text):
        line, offset = line + text.count("\n", offset, token.start()), token.start()
        if token[0] not in "]}":
            limits.count(line, depth=depth)
            if token[0] in "[{":
                depth += 1
            yield line
        elif (depth := depth - 1) < 0:
            return


def _document(value: object, line: int, lines: Iterator[int]) -> Any:
    if isinstance(value, tuple):
        table = Table(line)
        for key, inner in value:
            key_line = next(lines)
            table.put(key, _document(inner, next(lines), lines), key_line)
        return table
    if isinstance(value, list):
        items = Items(line)
        for inner, item_line in zip(value, lines, strict=False):
            items.put(_document(inner, item_line, lines), item_line)
        return items
    return BLANK if value is None else Scalar(str(value).lower(), value) if isinstance(value, bool) else value
