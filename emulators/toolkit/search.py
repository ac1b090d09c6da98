"""What the search tools share. The real ones run ripgrep; these need nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from emulators.errors import NotEmulated
from emulators.hints import TYPE_CHECKING
from emulators.runtime import timelimit
from emulators.toolkit import edits

if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_PIECE = re.compile(r"(?s)\*\*/?|\[[!^]?+[^\]]+\]|\{[^{}]*\}|\\?.")


class BadPattern(Exception):
    """A pattern is not valid, when the message starts as ripgrep's does, or its search timed out."""


class SlowSearch(BadPattern):
    """The search timed out. The message is ours, and not ripgrep's."""


def compiled(pattern: str, ignore_case: bool = False) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE if ignore_case else 0)
    except (re.error, OverflowError, RecursionError) as error:
        raise BadPattern(f"regex parse error: {error}") from None


def bounded(search: Callable[[], Result]) -> Result:
    """Runs a search within the time limit (see `timelimit.each`). Raises SlowSearch if it takes longer."""
    try:
        return timelimit.call(search)
    except timelimit.SearchTimeout as timeout:
        raise SlowSearch(f"agentemu: the search {timeout}; simplify its pattern") from None


def grep(pattern: re.Pattern[str], paths: Iterable[str]) -> dict[str, list[int]]:
    """For each file that has a match, the numbers of the lines that have one, from 1. Raises BadPattern."""

    def numbers(path: str) -> list[int]:
        return [number for number, line in enumerate(lines(searchable(path)), 1) if pattern.search(line)]

    return bounded(lambda: {path: found for path in paths if (found := numbers(path))})


def fitting(paths: Iterable[str], glob: str) -> list[str]:
    """The relative paths that match the glob. Raises BadPattern."""
    return bounded(lambda: [path for path in paths if fits(path, glob)])


def searchable(path: str) -> str:
    """A file's text; empty if it is binary or cannot be read."""
    text = edits.existing(path) or ""
    return "" if "\0" in text else text.removeprefix("\ufeff")


def check_is_text(path: str) -> None:
    """ripgrep passes over binary files, unless it is given one by name. Raises NotEmulated then."""
    if "\0" in (edits.existing(path) or ""):
        raise NotEmulated("searching a binary file")


def undotted(glob: str) -> str:
    """The glob without a leading `./`, with which ripgrep and fd would match nothing."""
    return re.sub(r"^(!?)(\./)+", r"\1", glob)


def lines(text: str, ends: bool = False) -> list[str]:
    """Only a line feed ends a line."""
    return [line if ends else line.removesuffix("\n") for line in re.findall(r".*\n|.+", text)]


def with_context(hits: Iterable[int], before: int, after: int, count: int) -> set[int]:
    """The indexes of the lines to show for these matching ones, in a file of `count` lines."""
    return {at for hit in hits for at in range(max(hit - before, 0), min(hit + after + 1, count))}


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
