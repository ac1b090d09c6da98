"""Slash commands and skills: named prompts from the config and from Markdown files."""

import os
import re

from emulators import files
from emulators.dialects.opencode import models, settings
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.project import Project
from emulators.types import Json

#: opencode's own commands, with templates that are ours.
BUILT_IN = {
    "init": {"description": "write AGENTS.md", "template": "Create or update AGENTS.md. $ARGUMENTS"},
    "review": {"description": "review changes", "template": "Review the changes. $ARGUMENTS"},
}
BUILT_IN_SKILL = {
    "name": "customize-opencode",
    "description": "configure opencode",
    "location": "<built-in>",
    "content": "Change opencode's configuration.",
}
PLACEHOLDER = re.compile(r"\$(\d{1,6}|ARGUMENTS)")
WORD = re.compile(r""""[^"]*"|'[^']*'|[^\s"']+""")


def skills(project: Project) -> dict[str, Json]:
    home = files.expand_home("~")
    folders = [f"{up}/{name}/skills" for up in project.ancestors if up != home for name in (".claude", ".agents")]
    folders += [os.path.join(folder, name) for folder in project.folders for name in ("skill", "skills")]
    folders += [os.path.join(project.directory, path) for path in project.config.get("skills", {}).get("paths", ())]
    found = {BUILT_IN_SKILL["name"]: BUILT_IN_SKILL}
    for folder in filter(os.path.isdir, folders):
        for path, fields, text in settings.documents(folder, "SKILL.md"):
            if isinstance(name := fields.get("name"), str):
                description = str(fields.get("description", ""))
                found[name] = {"name": name, "description": description, "location": path, "content": text}
    return found


def commands(project: Project) -> dict[str, Json]:
    configured = BUILT_IN | project.config.get("command", {})
    found = {name: given | {"source": "command"} for name, given in configured.items()}
    for name, skill in skills(project).items():
        found.setdefault(name, {"description": skill["description"], "source": "skill", "template": skill["content"]})
    return {
        name: {"name": name, **given, "hints": sorted({f"${hint}" for hint in PLACEHOLDER.findall(given["template"])})}
        for name, given in found.items()
    }


def expand(conversation: Conversation, name: str, arguments: str, body: Json) -> Json:
    """The request that a command stands for. Raises `PromptError`."""
    known = commands(conversation.project)
    if name not in known:
        raise conversation.refuse(f'Command not found: "{name}". Available commands: {", ".join(known)}')
    command = known[name]
    chosen = {"agent": command.get("agent"), "model": models.parse(command["model"]) if "model" in command else None}
    parts = [{"type": "text", "text": _filled(command["template"], arguments).strip()}, *body.get("parts", ())]
    return body | {key: value for key, value in chosen.items() if value} | {"parts": parts}


def _filled(template: str, arguments: str) -> str:
    """Fills in a template. The last `$N` takes all that is left. With no placeholder, the arguments are appended."""
    places = PLACEHOLDER.findall(template)
    words = [word.strip("\"'") for word in WORD.findall(arguments)]
    last = max((int(place) for place in places if place.isdecimal()), default=0)

    def value(found: re.Match[str]) -> str:
        if not found[1].isdecimal():
            return arguments
        number = int(found[1])
        return " ".join(words[number - 1 : None if number == last else number])

    return PLACEHOLDER.sub(value, template) if places else f"{template}\n\n{arguments}"
