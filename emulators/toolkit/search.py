"""What the search tools share. The real ones run ripgrep; these need nothing, and take Python's regular expressions."""

from __future__ import annotations

import re
from functools import lru_cache

from emulators.toolkit import edits

WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_PIECE = re.compile(r"(?s)\*\*/?|\[[!^]?+[^\]]+\]|\{[^{}]*\}|\\?.")


class BadPattern(Exception):
    """The message starts as ripgrep's does."""


def compiled(pattern: str, ignore_case: bool = False) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE if ignore_case else 0)
    except (re.error, OverflowError, RecursionError) as error:
        raise BadPattern(f"regex parse error: {error}") from None


def searchable(path: str) -> str:
    """A file's text; empty if it is binary or cannot be read."""
    text = edits.existing(path) or ""
    return "" if "\0" in text else text


def fits(path: str, glob: str) -> bool:
    """Whether a relative path matches. A glob without a slash matches a name at any depth; a broken one, nothing."""
    pattern = _glob(glob if "/" in glob else f"**/{glob}")
    return bool(pattern and pattern.fullmatch(path))


@lru_cache(maxsize=1024)
def _glob(glob: str) -> re.Pattern[str] | None:
    try:
        return compiled(f"(?s){_translated(glob.removeprefix('./'))}")
    except BadPattern:
        return None


def _translated(glob: str) -> str:
    return "".join(map(_piece, _PIECE.findall(glob)))


def _piece(piece: str) -> str:
    if piece in WILDCARDS:
        return WILDCARDS[piece]
    if len(piece) == 1 or piece[0] == "\\":
        return re.escape(piece[-1])
    inner = piece[1:-1]
    if piece[0] == "{":
        return f"(?:{'|'.join(map(_translated, inner.split(',')))})"
    negated = inner[0] in "!^"
    members = "-".join(map(re.escape, inner[negated:].split("-")))
    return f"(?!/)[{'^' * negated}{members}]"
