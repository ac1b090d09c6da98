"""Text as a terminal shows it: without control characters, and measured in columns."""

import re
import unicodedata

ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\))")
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without escape sequences, and with no control character but the newline."""
    return CONTROLS.sub("", ESCAPES.sub("", text).replace("\t", "    "))


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns, text))


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def clipped(text: str, columns: int) -> str:
    """As much of the start of a line as fits."""
    if text.isascii():
        return text[: max(columns, 0)]
    used = 0
    for at, character in enumerate(text):
        if (used := used + _columns(character)) > columns:
            return text[:at]
    return text


def wrapped(text: str, columns: int, first: str = "", rest: str = "") -> list[str]:
    """The printable text in rows, broken at spaces where it can be. `first` and `rest` go before the rows."""
    rows: list[str] = []
    for line in printable(text).split("\n"):
        at = 0
        while True:
            prefix = rest if rows else first
            room = max(columns - width(prefix), 2)
            row = clipped(line[at : at + 4 * room], room)  # a character may have no width
            if at + len(row) < len(line) and line[at + len(row)] != " " and row.rfind(" ") > 0:
                row = row[: row.rfind(" ")]
            rows.append(prefix + row)
            at += len(row) + line.startswith(" ", at + len(row))
            if at >= len(line):
                break
    return rows
