"""Finds the instruction files that claude gives its model, such as `CLAUDE.md`."""

import os
import re
from fnmatch import fnmatchcase

from emulators import files
from emulators.dialects.claude import settings
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import rules
from emulators.hints import Iterator, Json
from emulators.toolkit import markdown
from emulators.toolkit.config import ancestors

SOURCES = {"User": "user", "Project": "project", "Local": "local"}
CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
INCLUDE = re.compile(r"(?<!\S)@([^\s#]+)")
#: A comment that starts a line, outside a code block.
COMMENT = re.compile(r"(?sm)(^```.*?^```)|^ {0,3}<!--.*?-->")
MAX_INCLUDE_DEPTH = 5
#: A file's path, and what InstructionsLoaded hooks are told of it.
LoadedFile = tuple[str, Json]


def load_at_start(agent: ClaudeAgent, reason: str) -> None:
    """Runs the InstructionsLoaded hooks. `reason` is "session_start" or "compact"."""
    agent.instructions.clear()
    _run_hooks(agent, at_start(agent.app, reason, agent.instructions))


def load_for(agent: ClaudeAgent, used: str) -> None:
    _run_hooks(agent, for_file(agent.app, used, agent.instructions))


def at_start(app: ClaudeApp, reason: str, seen: set[str]) -> Iterator[LoadedFile]:
    found = list(_always_considered(app))
    if not any(kind != "User" and os.path.isfile(path) and "/rules/" not in path for kind, path in found):
        found += [("Project", f"{folder}/AGENTS.md") for folder in reversed(ancestors(app.workspace.root))]
    for kind, path in found:
        if not _globs(path):
            yield from _load(app, seen, path, {"memory_type": kind, "load_reason": reason})


def for_file(app: ClaudeApp, used: str, seen: set[str]) -> Iterator[LoadedFile]:
    """What applies to a file that a tool has used: the files of its folders, and the rules that name it."""
    root = app.workspace.root
    if not used.startswith(f"{root}/"):
        return
    nested = [found for folder in reversed(ancestors(os.path.dirname(used), root)[:-1]) for found in _of_folder(folder)]
    for kind, path in [*nested, *_always_considered(app)]:
        about = {"memory_type": kind, "trigger_file_path": used}
        if globs := _globs(path):
            if rules.matches(app, [f"Read({glob})" for glob in globs], "Read", {"file_path": used}):
                yield from _load(app, seen, path, about | {"load_reason": "path_glob_match", "globs": globs})
        elif (kind, path) in nested:
            yield from _load(app, seen, path, about | {"load_reason": "nested_traversal"})


def text_of(path: str) -> str:
    """What the model is given of a file."""
    return COMMENT.sub(lambda found: found[1] or "", markdown.read(path)[1])


def _run_hooks(agent: ClaudeAgent, found: Iterator[LoadedFile]) -> None:
    for path, fields in found:
        agent.run_hooks("InstructionsLoaded", fields["load_reason"], {"file_path": path, **fields})


def _always_considered(app: ClaudeApp) -> Iterator[tuple[str, str]]:
    yield from (("User", path) for path in [f"{app.home}/CLAUDE.md", *_rules(f"{app.home}/rules")])
    added = app.workspace.listed if settings.env_flag("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD") else []
    main, is_nested, _ = app.workspace.root.partition("/.claude/worktrees/")
    for folder in [*reversed(ancestors(app.workspace.root)), *added]:
        for kind, path in _of_folder(folder.rstrip("/")):
            if not (is_nested and folder == main and kind == "Project"):  # a work tree has its own copy
                yield kind, path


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


def _load(app: ClaudeApp, seen: set[str], path: str, fields: Json, depth: int = 0) -> Iterator[LoadedFile]:
    """A file, unless it is empty or has been seen, and then those that it includes."""
    body = text_of(path)
    if path in seen or not body.strip() or settings.env_flag("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return
    is_excluded = any(fnmatchcase(path, glob) for glob in settings.texts(app.settings.get("claudeMdExcludes")))
    if is_excluded or SOURCES[fields["memory_type"]] not in settings.sources(app.arguments):
        return
    seen.add(path)
    yield path, fields
    fields = {key: value for key, value in fields.items() if key != "globs"}
    for name in INCLUDE.findall(CODE.sub("", body)) if depth < MAX_INCLUDE_DEPTH else ():
        included = os.path.normpath(os.path.join(os.path.dirname(path), files.expand_home(name.replace("\0", ""))))
        if fields["memory_type"] == "User" or app.workspace.contains(included):
            yield from _load(
                app, seen, included, fields | {"load_reason": "include", "parent_file_path": path}, depth + 1
            )
