"""JSON. The standard parser judges the syntax; a pass over the tokens adds lines and spellings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from emulators.script.document import BLANK, Budget, Items, Mistake, Scalar, Table, number

TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}\[\]]|[^\s,:{}\[\]"]+')
WORDS = {"true": Scalar("true", True), "false": Scalar("false", False), "null": BLANK}
HINTS = {"/": "JSON has no comments", "#": "JSON has no comments", "'": "JSON needs double quotes"}

Token = tuple[str, int]


def read(text: str) -> Any:
    tokens = iter(list(_tokens(text)))
    try:
        json.loads(text, strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 1]
        trailing = found in ("]", "}") and text[: error.pos].rstrip().endswith(",")
        hint = "JSON allows no comma after the last item" if trailing else HINTS.get(found)
        raise Mistake(error.lineno, f"not valid JSON at column {error.colno}: {hint or error.msg.lower()}") from None
    return _value(next(tokens), tokens)


def _tokens(text: str) -> Iterator[Token]:
    budget, line, offset, depth = Budget(), 1, 0, 0
    for found in TOKEN.finditer(text):
        line += text.count("\n", offset, found.start())
        offset, token = found.start(), found[0]
        if token in ("]", "}"):
            depth -= 1
        else:
            budget.spend(line, depth=depth)
            depth += token in ("[", "{")
        yield token, line
        if depth < 0:
            return


def _value(first: Token, rest: Iterator[Token]) -> Any:
    token, line = first
    if token == "{":
        table = Table(line)
        while (key := next(rest))[0] != "}":
            table.put(json.loads(key[0], strict=False), _value(next(rest), rest), key[1])
        return table
    if token == "[":
        items = Items(line)
        while (item := next(rest))[0] != "]":
            items.put(_value(item, rest), item[1])
        return items
    if token.startswith('"'):
        return json.loads(token, strict=False)
    if token in WORDS:
        return WORDS[token]
    return number(token) if token.lstrip("-").isdigit() else Scalar(token, float(token))
