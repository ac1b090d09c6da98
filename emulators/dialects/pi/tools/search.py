"""pi's `ls`, `find` and `grep`. The real ones need fd and ripgrep; these need nothing, and sort what they find."""

import os
import re

from emulators.dialects.pi import frames
from emulators.dialects.pi.tools import truncation
from emulators.engine.events import ToolOutcome
from emulators.state import secrets
from emulators.toolkit import ignores, rust_regex, search
from emulators.toolkit.config import git_root, listing
from emulators.types import Json

LINE_LENGTH = 500
#: By what a tool counts: the key in `details` that says that the limit was reached, and further advice.
LIMITS = {
    "entries": ("entryLimitReached", ""),
    "results": ("resultLimitReached", ", or refine pattern"),
    "matches": ("matchLimitReached", ", or refine pattern"),
}


def ls(path: str, given: Json) -> ToolOutcome:
    if not os.path.isdir(path):
        return frames.error(f"Not a directory: {path}" if os.path.exists(path) else f"Path not found: {path}")
    names = [name for name in sorted(listing(path), key=str.lower) if os.path.exists(os.path.join(path, name))]
    names = [f"{name}/" if os.path.isdir(os.path.join(path, name)) else name for name in names]
    limit = max(int(given.get("limit", 500)), 1)
    return _listed("entries", limit, names[:limit] or ["(empty directory)"], len(names))


def find(path: str, given: Json) -> ToolOutcome:
    if not os.path.isdir(path):
        why = f"[fd error]: Search path '{path}' is not a directory."
        return frames.error(f"{why}\n[fd error]: No valid search paths given.")
    glob = search.undotted(given["pattern"])
    walk = ignores.FileWalk(path, ignores.FD, needs_git=git_root(path) is not None)

    def fits(name: str) -> bool:
        """A glob with a slash starts at the folder, or at the root. One in lower case takes any case."""
        name = (os.path.join(path, name) if glob.startswith("/") else name).removesuffix("/")
        return not glob or search.fits(name.lower() if glob == glob.lower() else name, glob)

    try:
        ignores.check_glob(glob)
        names = search.bounded(lambda: list(filter(fits, walk.paths())))
    except search.BadPattern as error:
        return frames.error(f"[fd error]: {error}")
    limit = max(int(given.get("limit", 1000)), 1)
    return _listed("results", limit, names[:limit] or ["No files found matching pattern"], len(names))


def grep(path: str, given: Json) -> ToolOutcome:
    if not os.path.exists(path):
        return frames.error(f"Path not found: {path}")
    text = re.escape(given["pattern"]) if given.get("literal") else given["pattern"]
    around, limit = max(int(given.get("context", 0)), 0), max(int(given.get("limit", 100)), 1)
    try:
        pattern = rust_regex.compiled(text, bool(given.get("ignoreCase")))
        folder, file = (path, None) if os.path.isdir(path) else os.path.split(path)
        glob = search.undotted(given.get("glob", ""))
        if file:
            search.check_is_text(path)
        names = [file] if file else ignores.FileWalk(path).files([glob])
        rows, count, shortened = search.bounded(lambda: _matches(folder, names, pattern, around, limit))
    except search.BadPattern as error:
        return frames.error(f"rg: {error}")
    secrets.notice(shortened)  # the search ran in a child process
    return _listed("matches", limit, rows, count, bool(shortened))


def _matches(
    folder: str, names: list[str], pattern: re.Pattern[str], around: int, limit: int
) -> tuple[list[str], int, str]:
    """Returns the rows to show, the number of matches, and the whole text of the lines that were shortened."""
    rows, count, shortened = [], 0, ""
    for name in names:
        lines = search.lines(search.searchable(os.path.join(folder, name)))
        found = [at for at, line in enumerate(lines) if pattern.search(line)]
        lines = [line.removesuffix("\r") for line in lines]
        hits, count = set(found[: limit - count]), count + len(found)
        for at in sorted(search.with_context(hits, around, around, len(lines))):
            mark, long = ":" if at in hits else "-", len(lines[at]) > LINE_LENGTH
            rows.append(f"{name}{mark}{at + 1}{mark} {lines[at][:LINE_LENGTH]}{'... [truncated]' if long else ''}")
            if long:
                shortened += f"{lines[at]}\n"
        if count > limit:
            break
    return rows or ["No matches found"], count, shortened


def _listed(what: str, limit: int, rows: list[str], count: int, shortened: bool = False) -> ToolOutcome:
    """Returns the rows, with a note and a key in `details` for each limit that was reached."""
    key, advice = LIMITS[what]
    cut = truncation.truncate("\n".join(rows), max_lines=truncation.ANY_LINES)
    details = frames.present(truncation=cut if cut["truncated"] else None, linesTruncated=shortened or None)
    details = {key: limit, **details} if count > limit else details
    notes = {
        key: f"{limit} {what} limit reached. Use limit={limit * 2} for more{advice}",
        "truncation": f"{truncation.size(truncation.MAX_BYTES)} limit reached",
        "linesTruncated": f"Some lines truncated to {LINE_LENGTH} chars. Use read tool to see full lines",
    }
    note = f"\n\n[{'. '.join(notes[name] for name in details)}]" if details else ""
    return frames.success(cut["content"] + note, details=details or None)
