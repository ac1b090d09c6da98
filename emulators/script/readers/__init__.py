"""Turns a script's bytes into a document. Each format has a module with `read(text)`."""

import os
import re
from importlib import import_module
from typing import Any

from emulators.encoding import decode
from emulators.errors import LineError

MAX_LINES = 250_000
CONTENT = re.compile(r"^[ \t]*+[^#\s]", re.MULTILINE)
#: Any other name is read as YAML.
FORMATS = {".json": "json", ".toml": "toml"}
PASTED = {
    "\u00a0": "a no-break space",
    "\u200b": "a zero-width space",
    "\u201c": "curly quotes",
    "```": "a Markdown code fence",
}


def read(content: bytes, name: str) -> Any:
    text = decode(content).replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\x1a")  # the end-of-file mark that `copy` on Windows adds
    if "\0" in text:
        raise LineError(text.count("\n", 0, text.index("\0")) + 1, "this is not a text file: it holds a NUL character")
    if text.count("\n") > MAX_LINES:
        raise LineError(MAX_LINES + 1, f"the script has more than the limit of {MAX_LINES:,} lines")
    if not CONTENT.search(text):
        raise LineError(1, "the script is empty; the least it needs is `turns` or `default`")
    reader = FORMATS.get(os.path.splitext(name)[1].lower(), "yaml")
    try:
        return import_module(f"{__name__}.{reader}").read(text)
    except LineError as error:
        raise LineError(error.line, f"{error}{_pasted(text, error.line)}") from None


def _pasted(text: str, line: int) -> str:
    """Names what a web page or a word processor left on this line or the one before, where errors often start."""
    rows = text.split("\n", line)[:line]
    for number in range(len(rows), max(len(rows) - 2, 0), -1):
        for sign, what in PASTED.items():
            if sign in rows[number - 1]:
                return f" (line {number} has {what})"
    return ""
