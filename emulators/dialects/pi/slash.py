"""Prompts that start with a slash: skills and prompt templates, and the list that `get_commands` gives."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.app import App
    from emulators.dialects.pi.resources import Resources
    from emulators.types import Json

#: The commands of the extensions that pi ships: each one's description and extension.
BUILT_IN = {"llama": ("Manages llama.cpp models", "llama.cpp"), "mcp": ("Manages MCP servers", "mcp")}
PLACEHOLDER = re.compile(r"\$\{(\d+|ARGUMENTS|@):-([^}]*)\}|\$\{@:(\d+)(?::(\d+))?\}|\$(ARGUMENTS|@|\d+)")
DESCRIPTION_LENGTH = 60


def commands(app: App) -> list[Json]:
    def command(name: str, description: str, kind: str, source: Json) -> Json:
        return {"name": name, "description": description, "source": kind, "sourceInfo": source}

    found = list(app.extensions.commands.values()) if app.extensions else []
    for name, (description, extension) in BUILT_IN.items():
        if "--no-extensions" not in app.arguments and f"--no-{name}" not in app.arguments:
            source = {"path": f"builtin:{extension}", "source": "builtin", "scope": "temporary", "origin": "top-level"}
            found.append(command(name, description, "extension", source))
    for name, template in app.resources.templates.items():
        first = next((line for line in template.body.split("\n") if line.strip()), "")
        first = first[:DESCRIPTION_LENGTH] + "..." * (len(first) > DESCRIPTION_LENGTH)
        found.append(command(name, template.fields.get("description") or first, "prompt", template.source))
    for name, skill in app.resources.skills.items():
        found.append(command(f"skill:{name}", skill.fields["description"], "skill", skill.source))
    return found


def expand(resources: Resources, text: str) -> str:
    word, *more = text.split(None, 1)
    rest = "".join(more).strip()
    if word.startswith("/skill:") and (skill := resources.skills.get(name := word.removeprefix("/skill:"))):
        path = skill.source["path"]
        inside = f"References are relative to {os.path.dirname(path)}.\n\n{skill.body.strip()}"
        return f'<skill name="{name}" location="{path}">\n{inside}\n</skill>' + (rest and f"\n\n{rest}")
    if template := resources.templates.get(word[1:]):
        words = ["".join(forms) for forms in re.findall(r""""([^"]*)"|'([^']*)'|(\S+)""", rest)]
        return PLACEHOLDER.sub(lambda found: _filled(found, words), template.body)
    return text


def _filled(placeholder: re.Match[str], words: list[str]) -> str:
    defaulted, default, start, length, plain = placeholder.groups()
    if start:
        return " ".join(words[max(int(start) - 1, 0) :][: int(length) if length else None])
    name = defaulted or plain
    return " ".join(words[int(name) - 1 : int(name)] if name.isdigit() else words) or default or ""
