"""The Glob and Grep tools. Patterns are Python's, and .gitignore is not read."""

from __future__ import annotations

import os

from emulators.dialects.claude import outcomes
from emulators.toolkit import search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome

MOST_FILES = 100
NOTHING = "No files found"


def glob(session: Speaker, call: Call) -> Outcome:
    found = list(_files(session, call, call.input["pattern"]))
    names = found[:MOST_FILES]
    counts = {"numFiles": len(names), "truncated": names != found, "totalMatches": len(found), "countIsComplete": True}
    text = "\n".join(names) or NOTHING
    parts = outcomes.parts(**{"files" if names else "empty": text})
    return outcomes.success(text, {"filenames": names, "durationMs": 0, **counts}, parts=parts)


def grep(session: Speaker, call: Call) -> Outcome:
    try:
        pattern = search.compiled(call.input["pattern"], bool(call.input.get("-i")))
    except search.BadPattern as bad:
        return outcomes.error(str(bad))
    hits = [
        (name, f"{name}:{number}:{line}")
        for name, path in _files(session, call, call.input.get("glob", "*")).items()
        for number, line in enumerate(search.searchable(path).splitlines(), 1)
        if pattern.search(line)
    ]
    if call.input.get("output_mode") == "content":
        text = "\n".join(line for _, line in hits)
        result = {"mode": "content", "numFiles": 0, "filenames": [], "content": text}
        result |= {"numLines": len(hits), "totalLines": len(hits)}
        return outcomes.success(text or "No matches found", result, parts=outcomes.parts(hits=text))
    names = list(dict(hits))
    text = "\n".join([f"Found {len(names)} file{'s' * (len(names) != 1)}", *names]) if names else NOTHING
    result = {"mode": "files_with_matches", "filenames": names, "numFiles": len(names), "totalFiles": len(names)}
    return outcomes.success(text, result, parts=outcomes.parts(**{"files" if names else "empty": text}))


def _files(session: Speaker, call: Call, glob: str) -> dict[str, str]:
    """The files under the call's `path` that match, by the names that they are shown by."""
    app = session.app
    top = app.absolute(call.input.get("path", ""))
    paths = [top] if os.path.isfile(top) else []
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {".git"})
        inside = (os.path.join(folder, name) for name in sorted(names))
        paths += [path for path in inside if search.fits(os.path.relpath(path, top), glob)]
    return {path.removeprefix(f"{app.shell_cwd}/"): path for path in paths}
