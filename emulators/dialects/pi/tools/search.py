"""pi's `ls`, `find` and `grep`. The real ones need fd and ripgrep; these need nothing, and sort what they find."""

from __future__ import annotations

import os
import re

from emulators.dialects.pi import frames
from emulators.dialects.pi.tools import truncation
from emulators.toolkit import search
from emulators.toolkit.config import listing, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from emulators.engine.events import Outcome
    from emulators.types import Json

LINE_LENGTH = 500
#: For what each tool counts: its usual limit, the key in `details` that says it was reached, and what else to try.
LIMITS = {
    "entries": (500, "entryLimitReached", ""),
    "results": (1000, "resultLimitReached", ", or refine pattern"),
    "matches": (100, "matchLimitReached", ", or refine pattern"),
}


def _ls(path: str, given: Json) -> Outcome:
    if not os.path.isdir(path):
        return frames.error(f"Not a directory: {path}")
    names = [name for name in sorted(listing(path), key=str.lower) if os.path.exists(os.path.join(path, name))]
    names = [name + "/" * os.path.isdir(os.path.join(path, name)) for name in names]
    limit = _limit(given, "entries")
    return _listed(names[:limit], "entries", limit * (len(names) > limit), "(empty directory)")


def _find(path: str, given: Json) -> Outcome:
    if not os.path.isdir(path):
        why = f"[fd error]: Search path '{path}' is not a directory."
        return frames.error(f"{why}\n[fd error]: No valid search paths given.")
    names = [name for name in _walk(path) if _fits(name, given["pattern"])]
    limit = _limit(given, "results")
    return _listed(names[:limit], "results", limit * (len(names) > limit), "No files found matching pattern")


def _grep(path: str, given: Json) -> Outcome:
    text = re.escape(given["pattern"]) if given.get("literal") else given["pattern"]
    try:
        pattern = search.compiled(text, bool(given.get("ignoreCase")))
    except search.BadPattern as bad:
        return frames.error(f"rg: {bad}")
    folder, names = (
        (path, _walk(path)) if os.path.isdir(path) else (os.path.dirname(path), iter([os.path.basename(path)]))
    )
    glob, around, limit = given.get("glob", ""), max(int(given.get("context", 0)), 0), _limit(given, "matches")
    rows, count, shortened = [], 0, False
    for name in names:
        if glob and _fits(name, glob.removeprefix("!")) == glob.startswith("!"):
            continue
        lines = _lines(os.path.join(folder, name))
        found = [at for at, line in enumerate(lines) if pattern.search(line)]
        hits, count = set(found[: limit - count]), count + len(found)
        for at in sorted({at for hit in hits for at in range(max(hit - around, 0), min(hit + around + 1, len(lines)))}):
            mark, long = ":" if at in hits else "-", len(lines[at]) > LINE_LENGTH
            rows.append(f"{name}{mark}{at + 1}{mark} {lines[at][:LINE_LENGTH]}{'... [truncated]' * long}")
            shortened |= long
        if count > limit:
            break
    return _listed(rows, "matches", limit * (count > limit), "No matches found", shortened)


def _lines(path: str) -> list[str]:
    text = search.searchable(path)
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _limit(given: Json, what: str) -> int:
    return max(int(given.get("limit", LIMITS[what][0])), 1)


def _listed(rows: list[str], what: str, reached: int, nothing: str, shortened: bool = False) -> Outcome:
    _, key, advice = LIMITS[what]
    text = "\n".join(rows) or nothing
    cut = truncation.cut(text, max_lines=truncation.ANY_LINES)
    notes = {
        key: (reached, f"{reached} {what} limit reached. Use limit={reached * 2} for more{advice}"),
        "truncation": (cut, f"{truncation.size(truncation.MAX_BYTES)} limit reached"),
        "linesTruncated": (shortened, f"Some lines truncated to {LINE_LENGTH} chars. Use read tool to see full lines"),
    }
    said = ". ".join(note for value, note in notes.values() if value)
    details = {name: value for name, (value, _) in notes.items() if value}
    return frames.success((cut["content"] if cut else text) + (said and f"\n\n[{said}]"), details=details or None)


def _fits(name: str, glob: str) -> bool:
    """As in .gitignore, a slash at the start ties the glob to the top, and one at the end says nothing of where."""
    return search.fits(name.removesuffix("/"), "." * glob.startswith("/") + glob.rstrip("/"))


def _walk(root: str, folder: str = "", rules: tuple[tuple[str, str], ...] = ()) -> Iterator[str]:
    """The paths under the root that no `.gitignore` names. A folder's ends with a slash."""
    ignored = (read_text(os.path.join(root, folder, ".gitignore")) or "").splitlines()
    rules += tuple((folder, rule.strip()) for rule in ignored if rule.strip() and rule[0] != "#")
    for name in listing(os.path.join(root, folder)):
        whole = os.path.join(root, folder, name)
        path = folder + name + "/" * (os.path.isdir(whole) and not os.path.islink(whole))
        fitting = [
            rule
            for base, rule in rules
            if _fits(path[len(base) :], rule.removeprefix("!")) and (path[-1] == "/" or rule[-1] != "/")
        ]
        if not fitting or fitting[-1][0] == "!":
            yield path
            yield from _walk(root, path, rules) if path[-1] == "/" else ()


TOOLS: dict[str, Callable[[str, Json], Outcome]] = {"ls": _ls, "find": _find, "grep": _grep}
