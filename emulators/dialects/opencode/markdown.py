"""The Markdown files that define agents, commands and skills."""

from __future__ import annotations

import os
import re

from emulators.engine import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from emulators.types import Json

FRONT_MATTER = re.compile(r"(?s)\ufeff?---\r?\n(.*?)\r?\n?---[ \t]*(?:\r?\n|$)")
FIELD = re.compile(r"""( *)("[^"]*"|'[^']*'|[^\s#:][^:]*):(?:\s+(.*))?""")
WORDS = {"true": True, "false": False}


def documents(folder: str, ending: str = ".md") -> Iterator[tuple[str, Json, str]]:
    """The path, the front matter and the body of each such file under the folder."""
    for inner, _, names in sorted(os.walk(folder)):
        for path in sorted(os.path.join(inner, name) for name in names if name.endswith(ending)):
            text = edits.existing(path) or ""
            front = FRONT_MATTER.match(text)
            yield path, _fields(front[1]) if front else {}, text[front.end() if front else 0 :].strip()


def _fields(text: str) -> Json:
    """The part of YAML that front matter is written in: nested mappings of scalars."""
    top: Json = {}
    opened: list[tuple[int, Json]] = [(-1, top)]
    for line in text.splitlines():
        if field := FIELD.fullmatch(line.rstrip()):
            depth, key, value = len(field[1]), _unquoted(field[2]), field[3]
            while opened[-1][0] >= depth:
                opened.pop()
            inner: Json = {}
            opened[-1][1][key] = WORDS.get(value, _unquoted(value)) if value else inner
            opened.append((depth, inner))
    return top


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
