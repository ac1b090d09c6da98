"""Finds the instruction files that claude gives its model, such as `CLAUDE.md`, for InstructionsLoaded hooks."""

import os
import re
from fnmatch import fnmatchcase

from emulators import files
from emulators.dialects.claude import settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import rules
from emulators.hints import Iterator, Json
from emulators.toolkit import markdown
from emulators.toolkit.config import ancestors

SOURCES = {"User": "user", "Project": "project", "Local": "local"}
CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
INCLUDE = re.compile(r"(?<!\S)@([^\s#]+)")
MAX_INCLUDE_DEPTH = 5


def load_at_start(agent: ClaudeAgent, reason: str) -> None:
    """`reason` is "session_start" or "compact"."""
    agent.instructions.clear()
    found = list(_always_considered(agent))
    if not any(kind != "User" and os.path.isfile(path) and "/rules/" not in path for kind, path in found):
        found += [("Project", f"{folder}/AGENTS.md") for folder in reversed(ancestors(agent.app.workspace.root))]
    for kind, path in found:
        if not _globs(path):
            _load(agent, path, {"memory_type": kind, "load_reason": reason})


def load_for(agent: ClaudeAgent, used: str) -> None:
    """Loads what applies to a file that a tool has used: the files of its folders, and the rules that name it."""
    app, root = agent.app, agent.app.workspace.root
    if not used.startswith(f"{root}/"):
        return
    nested = [found for folder in reversed(ancestors(os.path.dirname(used), root)[:-1]) for found in _of_folder(folder)]
    for kind, path in [*nested, *_always_considered(agent)]:
        about = {"memory_type": kind, "trigger_file_path": used}
        if globs := _globs(path):
            if rules.matches(app, [f"Read({glob})" for glob in globs], "Read", {"file_path": used}):
                _load(agent, path, about | {"load_reason": "path_glob_match", "globs": globs})
        elif (kind, path) in nested:
            _load(agent, path, about | {"load_reason": "nested_traversal"})


def _always_considered(agent: ClaudeAgent) -> Iterator[tuple[str, str]]:
    home = agent.app.home
    yield from (("User", path) for path in [f"{home}/CLAUDE.md", *_rules(f"{home}/rules")])
    for folder in reversed(ancestors(agent.app.workspace.root)):
        yield from _of_folder(folder.rstrip("/"))


def _of_folder(folder: str) -> Iterator[tuple[str, str]]:
    paths = [f"{folder}/CLAUDE.md", f"{folder}/.claude/CLAUDE.md", *_rules(f"{folder}/.claude/rules")]
    yield from (("Project", path) for path in paths)
    yield "Local", f"{folder}/CLAUDE.local.md"


def _rules(top: str) -> list[str]:
    return sorted(f"{parent}/{name}" for parent, _, names in os.walk(top) for name in names if name.endswith(".md"))


def _globs(path: str) -> list[str]:
    """The files that a rule is limited to."""
    given = settings.texts(markdown.read(path)[0].get("paths")) if "/rules/" in path else []
    return [glob.strip() for text in given for glob in text.split(",")]


def _load(agent: ClaudeAgent, path: str, fields: Json, depth: int = 0) -> None:
    """Runs the hooks for a file, unless it is empty or already loaded, and then for those that it includes."""
    app, body = agent.app, markdown.read(path)[1]
    if path in agent.instructions or not body.strip() or settings.env_flag("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return
    is_excluded = any(fnmatchcase(path, glob) for glob in settings.texts(app.settings.get("claudeMdExcludes")))
    if is_excluded or SOURCES[fields["memory_type"]] not in settings.sources(app.arguments):
        return
    agent.instructions.add(path)
    agent.run_hooks("InstructionsLoaded", fields["load_reason"], {"file_path": path, **fields})
    fields = {key: value for key, value in fields.items() if key != "globs"}
    for name in INCLUDE.findall(CODE.sub("", body)) if depth < MAX_INCLUDE_DEPTH else ():
        included = os.path.normpath(os.path.join(os.path.dirname(path), files.expand_home(name.replace("\0", ""))))
        if fields["memory_type"] == "User" or app.workspace.contains(included):
            _load(agent, included, fields | {"load_reason": "include", "parent_file_path": path}, depth + 1)
