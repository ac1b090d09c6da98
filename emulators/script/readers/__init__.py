"""Turns a script's bytes into a document. Each format has a module with `read(text)`."""

from __future__ import annotations

import codecs
import os
import re
from importlib import import_module
from typing import Any

from emulators.script.document import Mistake

MAX_LINES = 250_000
CONTENT = re.compile(r"^[ \t]*+[^#\s]", re.MULTILINE)
#: Any other name is read as YAML.
FORMATS = {".json": "json", ".toml": "toml"}
#: UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
        raise Mistake(line_at(text, text.index("\0")), "this is not a text file: it holds a NUL character")
    if text.count("\n") > MAX_LINES:
        raise Mistake(MAX_LINES + 1, f"the script has more than the limit of {MAX_LINES:,} lines")
    if not CONTENT.search(text):
        raise Mistake(1, "the script is empty; the least it needs is `turns` or `default`")
    reader = FORMATS.get(os.path.splitext(name)[1].lower(), "yaml")
    try:
        return import_module(f"{__name__}.{reader}").read(text)
    except Mistake as mistake:
        raise Mistake(mistake.line, f"{mistake}{_pasted(text, mistake.line)}") from None


def _pasted(text: str, line: int) -> str:
    """Names what a web page or a word processor left on this line or the one before, where errors often start."""
    rows = text.split("\n", line)[:line]
    for number in range(len(rows), max(len(rows) - 2, 0), -1):
        for sign, what in PASTED.items():
            if sign in rows[number - 1]:
                return f" (line {number} has {what})"
    return ""


def decode(content: bytes) -> str:
    """Text in any Unicode encoding. An 8-bit code page cannot be told from another, so none is guessed."""
    encoding = _encoding(content)
    try:
        return content.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        byte = content[error.start]
        raise Mistake(line, f"byte 0x{byte:02x} is not valid {encoding.upper()}; save the file as UTF-8") from None


def _encoding(content: bytes) -> str:
    for mark, encoding in MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, the zero bytes around the first character tell, as in the YAML specification.
    match [byte == 0 for byte in content[:4]]:
        case [True, True, True, False]:
            return "utf-32-be"
        case [False, True, True, True]:
            return "utf-32-le"
        case [True, False, *_]:
            return "utf-16-be"
        case [False, True, *_]:
            return "utf-16-le"
    return "utf-8"


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
