"""The Markdown files that define agents, commands and skills."""

from __future__ import annotations

import re

from emulators.toolkit.config import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from emulators.types import Json

FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.MULTILINE)
FIELD = re.compile(r"""("[^"]*"|'[^']*'|[^\s#:][^:]*):(?:\s+(.*))?""")
WORDS = {"true": True, "false": False}
MAX_DEPTH = 20


def read(path: str) -> tuple[Json, str]:
    """The file's front matter and its body."""
    return split(read_text(path) or "")


def split(text: str) -> tuple[Json, str]:
    """Front matter is read as the part of YAML that it is written in: mappings, lists of `- ` lines, and scalars.

    A scalar of several lines is joined into one.
    """
    text = text.replace("\r\n", "\n")
    if not (front := FRONT_MATTER.match(text)):
        return {}, text
    lines = [line.rstrip() for line in front[1].split("\n") if line.strip()]
    return _mapping(lines, 0), text[front.end() :].strip()


def _mapping(lines: list[str], depth: int) -> Json:
    fields: dict[str, tuple[str, list[str]]] = {}
    margin: int | None = None
    below: list[str] = []
    for line in lines:
        words = line.lstrip()
        indent = len(line) - len(words)
        if margin is not None and (indent > margin or words.startswith("- ")):
            below.append(line)
        elif field := FIELD.fullmatch(words):
            margin, below = indent, []
            fields[_unquoted(field[1])] = field[2] or "", below
    return {key: _value(first, below, depth) for key, (first, below) in fields.items()}


def _value(first: str, below: list[str], depth: int) -> Any:
    """`first` is what follows the key on its own line."""
    rest = [line.strip() for line in below]
    if re.fullmatch(r"[>|][-+]?", first):
        return " ".join(rest)
    rest = [line for line in rest if not line.startswith("#")]
    if not first and rest and rest[0].startswith("- "):
        return [_unquoted(line[2:].strip()) for line in rest if line.startswith("- ")]
    if not first and depth < MAX_DEPTH and (not rest or FIELD.fullmatch(rest[0])):
        return _mapping(below, depth + 1)
    text = " ".join([first, *rest]).strip()
    return WORDS.get(text, _unquoted(text))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
