"""Reads the Markdown files that define agents, commands and skills."""

import re

from emulators.hints import Json
from emulators.toolkit.config import read_text

FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.MULTILINE)


def read(path: str) -> tuple[Json, str]:
    """The file's front matter and its body."""
    return split(read_text(path) or "")


def split(text: str) -> tuple[Json, str]:
    """The text's front matter, as JSON data, and its body."""
    text = text.replace("\r\n", "\n")
    if not (front := FRONT_MATTER.match(text)):
        return {}, text
    from emulators.toolkit.front_matter import fields  # imports the YAML parser

    return fields(front[1]), text[front.end() :].strip()
