"""TOML. tomllib gives the values; a pass over the tokens finds the line and spelling of each."""

from __future__ import annotations

import re
import tomllib
from collections import deque
from typing import Any

from emulators.script.document import MAX_DEPTH, Budget, Items, Mistake, Scalar, Table
from emulators.script.readers import line_at

TOKEN = re.compile(
    r"""\#[^\n]*
      | "{3}(?:[^"\\]++|\\.|"(?!""))*+"{0,5} | '{3}(?:[^']++|'(?!''))*+'{0,5}
      | "(?:[^"\\\n]++|\\.)*+"?              | '[^'\n]*+'?
      | \d{4}-\d\d-\d\d\ \d\d:[\w:+-]+       | [^\s\[\]{}=.,\#"']+ | [\[\]{}=.,]""",
    re.VERBOSE | re.DOTALL,
)
REPEATED = ("Cannot overwrite", "Cannot declare", "Duplicate", "Cannot redefine", "Cannot mutate")

Place = tuple[str | int, ...]


def read(text: str) -> Any:
    places = _Places(text)
    try:
        data = tomllib.loads(text)
    except ValueError as error:
        cause, _, where = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", where)
        line = int(found[1]) if found else line_at(text, len(text.rstrip()))
        if cause.startswith(REPEATED):
            raise Mistake(line, "a key or a table is repeated") from None
        raise Mistake(line, f"not valid TOML: {cause[:1].lower()}{cause[1:200]}") from None
    places.scan()
    return places.document(data, (), 1, Budget())


class _Places:
    """Where each key and item stands. `scan` takes the text to be valid."""

    def __init__(self, text: str) -> None:
        self._tokens: deque[tuple[str, int]] = deque()
        self._lines: dict[Place, int] = {}
        self._spellings: dict[Place, str] = {}
        self._arrays: dict[Place, int] = {}
        budget, line, offset, depth, dots = Budget(), 1, 0, 0, 0
        for found in TOKEN.finditer(text):
            passed = text.count("\n", offset, found.start())
            line, offset, token = line + passed, found.start(), found[0]
            if not token.startswith("#"):
                depth += (token in ("[", "{")) - (token in ("]", "}"))
                dots = 0 if passed or token in (",", "=") else dots + (token == ".")
                # tomllib's time grows with the square of a dotted key's length, so that is refused before it runs.
                budget.spend(line, values=token not in "]}=.,", depth=max(depth, dots))
                self._tokens.append((token, line))
                if len(self._tokens) > 4 * (budget.values + MAX_DEPTH):  # only punctuation: tomllib will say where
                    break

    def scan(self) -> None:
        table: Place = ()
        while self._tokens:
            if not self._take("["):
                self._value(self._key(table))
                continue
            line, array = self._tokens[0][1], self._take("[")
            table = self._key(())
            if array:
                self._arrays[table] = self._arrays.get(table, -1) + 1
                table += (self._arrays[table],)
                self._lines[table] = line
                self._take("]")

    def _take(self, token: str) -> bool:
        taken = bool(self._tokens) and self._tokens[0][0] == token
        if taken:
            self._tokens.popleft()
        return taken

    def _key(self, place: Place) -> Place:
        """Reads a dotted key, and the `=` or `]` after it."""
        while True:
            token, line = self._tokens.popleft()
            place += (tomllib.loads(f"key = {token}")["key"] if token[0] in "\"'" else token,)
            self._lines.setdefault(place, line)
            if self._tokens.popleft()[0] != ".":
                return place
            if place in self._arrays:
                place += (self._arrays[place],)

    def _value(self, place: Place) -> None:
        token, line = self._tokens.popleft()
        self._lines.setdefault(place, line)
        if token == "[":
            index = 0
            while not self._take("]"):
                self._value((*place, index))
                self._take(",")
                index += 1
        elif token == "{":
            while not self._take("}"):
                self._value(self._key(place))
                self._take(",")
        else:
            self._spellings[place] = f"{token}.{self._tokens.popleft()[0]}" if self._take(".") else token

    def document(self, value: object, place: Place, line: int, budget: Budget) -> Any:
        budget.spend(line, depth=len(place))
        if isinstance(value, dict):
            table = Table(line)
            for key, inner in value.items():
                at = self._lines[*place, key]
                table.put(key, self.document(inner, (*place, key), at, budget), at)
            return table
        if isinstance(value, list):
            items = Items(line)
            for index, inner in enumerate(value):
                at = self._lines[*place, index]
                items.put(self.document(inner, (*place, index), at, budget), at)
            return items
        if isinstance(value, str):
            return value
        spelling = self._spellings[place]
        return Scalar(spelling, value) if isinstance(value, int | float) else spelling  # else a date or a time
