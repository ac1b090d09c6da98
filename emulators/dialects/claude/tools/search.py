"""The Glob and Grep tools. Patterns are Python's, and .gitignore is not read."""

import os

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import patterns, rules
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.toolkit import search

MAX_FILES = 100
NO_FILES = [("empty", "No files found")]


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Returns the error for a Glob whose relative pattern leads up, before its permission is checked."""
    folders = call.input["pattern"].split("/")
    if folders[0] and ".." in folders:
        return outcomes.invalid('A relative pattern with a ".." folder matches nothing.')
    return None


def glob(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    found = list(_files(agent, call, call.input["pattern"]))
    names = found[:MAX_FILES]
    counts = {"numFiles": len(names), "truncated": names != found, "totalMatches": len(found), "countIsComplete": True}
    parts = [("files", "\n".join(names))] if names else NO_FILES
    return outcomes.in_parts(parts, {"filenames": names, "durationMs": 0, **counts})


def grep(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    pattern = search.compiled(call.input["pattern"], bool(call.input.get("-i")))
    paths = _files(agent, call, call.input.get("glob", "*"))

    def lines(name: str) -> list[str]:
        numbered = enumerate(search.searchable(paths[name]).splitlines(), 1)
        return [f"{name}:{number}:{line}" for number, line in numbered if pattern.search(line)]

    hits = search.bounded(lambda: [[name, line] for name in paths for line in lines(name)])
    if call.input.get("output_mode") == "content":
        text = "\n".join(line for _, line in hits)
        result = {"mode": "content", "numFiles": 0, "filenames": [], "content": text}
        result |= {"numLines": len(hits), "totalLines": len(hits)}
        return outcomes.in_parts([("hits", text) if hits else ("empty", "No matches found")], result)
    names = list(dict.fromkeys(name for name, _ in hits))
    heading = f"Found {len(names)} {'file' if len(names) == 1 else 'files'}"
    parts = [("wording", heading), ("wording", "\n"), ("files", "\n".join(names))] if names else NO_FILES
    result = {"mode": "files_with_matches", "filenames": names, "numFiles": len(names), "totalFiles": len(names)}
    return outcomes.in_parts(parts, result)


def _files(agent: ClaudeAgent, call: Call, glob: str) -> dict[str, str]:
    """The files under the call's `path` that match and are not denied, by the names that they are shown by."""
    app = agent.app
    top = rules.path_of(app, call.name, call.input)
    glob = glob.removeprefix(f"{top}/")
    inside = []
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {".git"})
        inside += [os.path.relpath(os.path.join(folder, name), top) for name in sorted(names)]
    paths = [top] if os.path.isfile(top) else [os.path.join(top, path) for path in search.fitting(inside, glob)]
    visible = (path for path in paths if not patterns.path_rule(app.rules["deny"], "Read", path, app.workspace))
    return {path.removeprefix(f"{app.workspace.cwd}/"): path for path in visible}
