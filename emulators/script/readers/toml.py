"""TOML. tomllib parses the text for its values, and then a copy in which each value is replaced by its position."""

import re
import tomllib
from typing import Any

from emulators.errors import LineError
from emulators.script.document import Items, Limits, Scalar, Table

WORD = re.compile(
    r""" "{3}(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5} | '{3}(?:[^']++|'(?!''))*+'{0,5}
       | "(?:[^"\\\n]++|\\.)*+"? | '[^'\n]*+'? | (?:\d{4}-\d\d-\d\d[ ](?=\d))?[\w:+-]++""",
    re.VERBOSE,
)
#: A comment, a bracket, or words joined by dots: a key if `=` follows, and else a value or a table's name.
TOKEN = re.compile(
    rf""" \#.* | \{{[ \t]*\}} | [\[\]{{}}]
        | (?:{WORD.pattern}) (?:[ \t]*+\.[ \t]*+(?:{WORD.pattern})){{0,99}}+ (?:[ \t]*=)?""",
    re.VERBOSE,
)
REPEATED = ("Cannot overwrite", "Cannot declare", "Duplicate", "Cannot redefine", "Cannot mutate")


def read(text: str) -> Any:
    positions = _positions(text)
    try:
        return _document(tomllib.loads(text), tomllib.loads(positions), Limits(), 0)
    except ValueError as error:
        cause, _, where = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", where)
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        if cause.startswith(REPEATED):
            raise LineError(line, "a key or a table is repeated") from None
        raise LineError(line, f"not valid TOML: {cause[:1].lower()}{cause[1:200]}") from None


def _positions(text: str) -> str:
    """The text with `"LINE SPELLING"` for each scalar, `LINE` first in each array, and `"\\0" = LINE` in each table.

    It checks the limits first: tomllib's time grows with the square of a dotted key's length.
    """
    limits, line, offset, previous = Limits(), 1, 0, ""
    header, table_depth, depth = False, 0, 0  # whether this is a header, the last one's words, and the open brackets

    def replaced(found: re.Match[str]) -> str:
        nonlocal line, offset, previous, header, table_depth, depth
        token, line, offset = found[0], line + text.count("\n", offset, found.start()), found.start()
        header = token == "[" and not previous.endswith("=") if depth == 0 else header
        previous = "" if token[0] == "#" else token
        if token[0] == "#" or (token in "]}" and depth):
            depth -= 1 if token in "]}" else 0
            return f'{token}\n"\\u0000" = {line}' if header and not depth else token
        words = len(WORD.findall(token)) if "." in token else 1
        depth += 1 if token in ("[", "{") else 0
        table_depth = words if header else table_depth
        limits.count(line, values=words, depth=words if header else table_depth + depth + words - 1)
        if header or token.endswith("="):
            return token
        if token[0] in "[{":
            return f"[{line}," if token == "[" else f'{{"\\u0000" = {line}{token[1:] or ","}'
        return f'"{line}"' if token.startswith(('"', "'")) else f'"{line} {token}"'

    return f'"\\u0000" = 1\n{TOKEN.sub(replaced, text)}'


def _document(value: object, position: Any, limits: Limits, depth: int) -> Any:
    line = _line(position)
    limits.count(line, depth=depth)
    if isinstance(value, dict):
        table = Table(line)
        for key, inner in value.items():
            table.put(key, _document(inner, position[key], limits, depth + 1), _line(position[key]))
        return table
    if isinstance(value, list):
        items = Items(line)
        for inner, at in zip(value, position[len(position) - len(value) :], strict=True):
            items.put(_document(inner, at, limits, depth + 1), _line(at))
        return items
    spelling = position.partition(" ")[2]  # none for text; a date or a time stays as it was typed
    return Scalar(spelling, value) if isinstance(value, int | float) else spelling or value


def _line(position: Any) -> int:
    """A table or an array that only dotted keys and headers make stands where its first item does."""
    while isinstance(position, dict | list):
        position = next(iter(position.values() if isinstance(position, dict) else position))
    return int(str(position).partition(" ")[0])
