"""Instruction files, such as `AGENTS.md`, and what else the model is given beside a prompt."""

import glob
import os
import re

from emulators import files
from emulators.dialects.opencode import compaction, documents, permissions
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.settings import is_set
from emulators.toolkit.config import ancestors, read_text
from emulators.types import Json


def context(conversation: Conversation) -> list[str]:
    """All that has reached the model from files and skills, and the system prompt."""
    plugins, stored = conversation.project.plugins, conversation.context.store.messages(conversation.id)
    has_files = plugins and plugins.has("experimental.chat.system.transform")  # that hook is given them
    found = [conversation.session.system, *_in_history(compaction.visible(stored))]
    return found if has_files else found + system(conversation)


def system(conversation: Conversation) -> list[str]:
    """The instruction files and the list of skills, as they are in the system prompt."""
    project, process = conversation.project, conversation.context.process
    found = list(_texts(_paths(project)).values())
    rules = project.agents[conversation.user["agent"]]["permission"]
    for name, skill in documents.skills(process, project.skill_files).items():
        if skill["description"] and permissions.deciding("skill", name, rules)["action"] != "deny":
            found.append(f"<name>{name}</name>\n<description>{skill['description']}</description>")
    return found


def _in_history(messages: list[Json]) -> list[str]:
    """What attached files, skills and the instruction files of reads have brought into these messages."""
    found = []
    for part in (part for message in messages for part in message["parts"]):
        state = part.get("state", {})
        if part.get("synthetic") and part["type"] == "text" and not part.get("ignored"):
            found.append(part["text"])
        elif part.get("tool") == "skill":
            found.append(state.get("output", ""))
        elif state.get("metadata", {}).get("loaded"):
            found.append(state.get("output", "").rpartition("<system-reminder>")[2])
    return found


def above(project: Project, path: str, history: list[Json]) -> dict[str, str]:
    """The files between a file and the working folder that neither the system prompt nor an earlier read has."""
    found = []
    for folder in ancestors(os.path.dirname(path)):
        if folder.startswith(project.directory) and folder != project.directory:
            found += [one for name in _names() if os.path.exists(one := os.path.join(folder, name))][:1]
    if not found:
        return {}
    states = (part.get("state", {}) for message in history for part in message["parts"])
    known = {path, *_paths(project), *(one for state in states for one in state.get("metadata", {}).get("loaded", ()))}
    return _texts([one for one in found if one not in known])


def _texts(paths: list[str]) -> dict[str, str]:
    return {path: f"Instructions from: {path}\n{text}" for path in paths if (text := read_text(path))}


def _names() -> list[str]:
    if is_set("OPENCODE_DISABLE_CLAUDE_CODE") or is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        return ["AGENTS.md", "CONTEXT.md"]
    return ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]


def _paths(project: Project) -> list[str]:
    """One global file, the project's files of the first name that it has, and those of the `instructions` setting."""
    home = os.environ.get("OPENCODE_CONFIG_DIR") or project.context.config_home
    found = list(filter(os.path.exists, [os.path.join(home, "AGENTS.md")]))
    if not found and "CLAUDE.md" in _names():
        found = _in_home(project, ".claude/CLAUDE.md")
    searched = [] if is_set("OPENCODE_DISABLE_PROJECT_CONFIG") else project.ancestors
    named = ([path for folder in searched if os.path.exists(path := os.path.join(folder, name))] for name in _names())
    found += next(filter(None, named), [])
    for pattern in project.config.get("instructions", ()):
        if pattern.startswith(("http://", "https://")):
            project.context.process.unemulated("instructions from a URL", pattern)
        elif pattern.startswith("~/"):
            found += _in_home(project, pattern[2:])
        elif os.path.isabs(pattern):
            found += _matching(*os.path.split(pattern))
        else:
            found += [path for folder in searched or [home] for path in _matching(folder, pattern)]
    return list(dict.fromkeys(found))


def _in_home(project: Project, pattern: str) -> list[str]:
    """The files of the user's own home are left out."""
    if home := os.environ.get("OPENCODE_TEST_HOME"):
        return _matching(*os.path.split(os.path.join(home, pattern)))
    for path in _matching(*os.path.split(files.expand_home(f"~/{pattern}"))):
        project.context.process.unemulated(f"file ~/{pattern}", path)
    return []


def _matching(folder: str, pattern: str) -> list[str]:
    if choice := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        patterns = (pattern[: choice.start()] + one + pattern[choice.end() :] for one in choice[1].split(","))
        return [path for one in patterns for path in _matching(folder, one)]
    if "\0" in folder + pattern:
        return []
    names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)
    return sorted(filter(os.path.isfile, (os.path.normpath(os.path.join(folder, name)) for name in names)))
