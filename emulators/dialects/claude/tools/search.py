"""The Glob tool, and what it shares with Grep."""

import os

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import patterns, rules
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.toolkit.ignores import FileWalk
from emulators.toolkit.search import BadPattern, SlowSearch, undotted

#: More than the first number of files are cut to the second.
MAX_FILES, SHOWN_OF_MORE = 500, 100
NO_FILES = [("empty", "No files found")]
REJECTED = "Search failed — ripgrep rejected the pattern, glob, or file type without searching:"
#: What claude adds to those of ripgrep's messages that end so.
ADVICE = {
    "not allowed in a regex": "Set multiline: true to match across lines.",
    " not supported": "PCRE2 cannot be turned on here: write the pattern without backreferences and look-around.",
}


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Returns the error for a Glob whose relative pattern leads up, before its permission is checked."""
    folders = call.input["pattern"].split("/")
    if folders[0] and ".." in folders:
        return outcomes.invalid('A relative pattern with a ".." folder matches nothing.')
    return None


def glob(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    """Lists ignored files too, the oldest first."""
    if given := call.input.get("path"):
        if not os.path.exists(agent.app.workspace.absolute(given)):
            return missing(agent, f"Directory does not exist: {given}", "folder_not_found")
        if not os.path.isdir(agent.app.workspace.absolute(given)):
            return outcomes.error(f"Path is not a directory: {given}")
    top = rules.path_of(agent.app, call.name, call.input)
    paths = readable(agent, top, FileWalk(top, ()).files([undotted(call.input["pattern"]).removeprefix(f"{top}/")]))
    found = sorted(paths, key=lambda name: os.path.getmtime(paths[name]))
    names = found if len(found) <= MAX_FILES else found[:SHOWN_OF_MORE]
    parts = [("files", "\n".join(names))] if names else NO_FILES
    if left_out := len(found) - len(names):
        parts = [*parts, *wording("\n", "(Showing "), ("limit", str(len(names))), *wording(" of ")]
        parts += [("total_files", str(len(found))), *wording(" matching files; ", str(left_out))]
        parts += wording(" more are not listed. Narrow the pattern or path to see the rest.)")
    counts = {"numFiles": len(names), "truncated": names != found, "totalMatches": len(found), "countIsComplete": True}
    return outcomes.in_parts(parts, {"filenames": names, "durationMs": 0, **counts})


def readable(agent: ClaudeAgent, top: str, names: list[str]) -> dict[str, str]:
    """The paths of the files that no rule denies, by the names that they are shown by."""
    app = agent.app
    paths = (os.path.join(top, name) for name in names)
    visible = (path for path in paths if not patterns.path_rule(app.rules["deny"], "Read", path, app.workspace))
    return {path.removeprefix(f"{app.workspace.cwd}/"): path for path in visible}


def rejected(error: BadPattern) -> ToolOutcome:
    text = str(error)
    if isinstance(error, SlowSearch):
        return outcomes.error(text)
    text += "".join(f"\n\n{advice}" for end, advice in ADVICE.items() if text.endswith(end))
    return outcomes.error(f"{REJECTED}\nrg: {text}")


def missing(agent: ClaudeAgent, why: str, reason: str) -> ToolOutcome:
    text = f"{why}. Note: your current working directory is {agent.app.workspace.cwd}."
    return outcomes.error(text, file_refusal={"reason": reason})


def wording(*texts: str) -> list[tuple[str, str]]:
    return [("wording", text) for text in texts]
