"""pi's `ls`, `find` and `grep`. The real ones need fd and ripgrep; these need nothing, and sort what they find."""

import os
import re
from collections.abc import Iterator

from emulators.dialects.pi import frames
from emulators.dialects.pi.tools import truncation
from emulators.engine.events import Outcome
from emulators.toolkit import search
from emulators.toolkit.config import listing, read_text
from emulators.types import Json

LINE_LENGTH = 500
#: For what each tool counts: its usual limit, the key in `details` that says it was reached, and what else to try.
LIMITS = {
    "entries": (500, "entryLimitReached", ""),
    "results": (1000, "resultLimitReached", ", or refine pattern"),
    "matches": (100, "matchLimitReached", ", or refine pattern"),
}


def ls(path: str, given: Json) -> Outcome:
    if not os.path.isdir(path):
        return frames.error(f"Not a directory: {path}")
    names = [name for name in sorted(listing(path), key=str.lower) if os.path.exists(os.path.join(path, name))]
    names = [f"{name}/" if os.path.isdir(os.path.join(path, name)) else name for name in names]
    limit = _limit(given, "entries")
    return _listed(names[:limit] or ["(empty directory)"], "entries", limit, len(names))


def find(path: str, given: Json) -> Outcome:
    if not os.path.isdir(path):
        why = f"[fd error]: Search path '{path}' is not a directory."
        return frames.error(f"{why}\n[fd error]: No valid search paths given.")
    names = [name for name in _walk(path) if _fits(name, given["pattern"])]
    limit = _limit(given, "results")
    return _listed(names[:limit] or ["No files found matching pattern"], "results", limit, len(names))


def grep(path: str, given: Json) -> Outcome:
    text = re.escape(given["pattern"]) if given.get("literal") else given["pattern"]
    try:
        pattern = search.compiled(text, bool(given.get("ignoreCase")))
    except search.BadPattern as bad:
        return frames.error(f"rg: {bad}")
    folder, file = (path, None) if os.path.isdir(path) else os.path.split(path)
    glob, around, limit = given.get("glob", ""), max(int(given.get("context", 0)), 0), _limit(given, "matches")
    rows, count, shortened = [], 0, False
    for name in [file] if file else _walk(folder):
        if glob and _fits(name, glob.removeprefix("!")) == glob.startswith("!"):
            continue
        lines = _lines(os.path.join(folder, name))
        found = [at for at, line in enumerate(lines) if pattern.search(line)]
        hits, count = set(found[: limit - count]), count + len(found)
        for at in sorted({at for hit in hits for at in range(max(hit - around, 0), min(hit + around + 1, len(lines)))}):
            mark, long = ":" if at in hits else "-", len(lines[at]) > LINE_LENGTH
            rows.append(f"{name}{mark}{at + 1}{mark} {lines[at][:LINE_LENGTH]}{'... [truncated]' if long else ''}")
            shortened |= long
        if count > limit:
            break
    return _listed(rows or ["No matches found"], "matches", limit, count, shortened)


def _lines(path: str) -> list[str]:
    text = search.searchable(path)
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _limit(given: Json, what: str) -> int:
    return max(int(given.get("limit", LIMITS[what][0])), 1)


def _listed(rows: list[str], what: str, limit: int, count: int, shortened: bool = False) -> Outcome:
    """Returns the rows, with a note and a key in `details` for each limit that was reached."""
    _, key, advice = LIMITS[what]
    cut = truncation.truncate("\n".join(rows), max_lines=truncation.ANY_LINES)
    notes: list[str] = []
    details: Json = {}
    if count > limit:
        details[key] = limit
        notes.append(f"{limit} {what} limit reached. Use limit={limit * 2} for more{advice}")
    if cut["truncated"]:
        details["truncation"] = cut
        notes.append(f"{truncation.size(truncation.MAX_BYTES)} limit reached")
    if shortened:
        details["linesTruncated"] = True
        notes.append(f"Some lines truncated to {LINE_LENGTH} chars. Use read tool to see full lines")
    return frames.success(cut["content"] + (f"\n\n[{'. '.join(notes)}]" if notes else ""), details=details or None)


def _fits(name: str, glob: str) -> bool:
    """Matches as .gitignore does: a leading slash anchors the glob, and a trailing one does not."""
    return search.fits(name.removesuffix("/"), (f".{glob}" if glob.startswith("/") else glob).rstrip("/"))


def _walk(root: str, folder: str = "", rules: tuple[tuple[str, str], ...] = ()) -> Iterator[str]:
    """Yields the paths under the root that no `.gitignore` names. A folder's ends with a slash."""
    ignored = (read_text(os.path.join(root, folder, ".gitignore")) or "").splitlines()
    rules += tuple((folder, rule.strip()) for rule in ignored if rule.strip() and rule[0] != "#")
    for name in listing(os.path.join(root, folder)):
        whole = os.path.join(root, folder, name)
        path = f"{folder}{name}/" if os.path.isdir(whole) and not os.path.islink(whole) else folder + name
        fitting = [
            rule
            for base, rule in rules
            if _fits(path[len(base) :], rule.removeprefix("!")) and (path[-1] == "/" or rule[-1] != "/")
        ]
        if not fitting or fitting[-1][0] == "!":
            yield path
            yield from _walk(root, path, rules) if path[-1] == "/" else ()
