"""Prompts that start with a slash: skills and prompt templates, and the list that `get_commands` gives."""

from __future__ import annotations

import os

from emulators.dialects.pi.frames import present
from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.surface import SLASH_COMMANDS
from emulators.hints import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from re import Match


#: The commands of the extensions that pi ships: each one's description and extension.
BUILT_IN = {"llama": ("Manages llama.cpp models", "llama.cpp"), "mcp": ("Manages MCP servers", "mcp")}
PLACEHOLDER = r"\$\{(\d+|ARGUMENTS|@):-([^}]*)\}|\$\{@:(\d+)(?::(\d+))?\}|\$(ARGUMENTS|@|\d+)"
DESCRIPTION_LENGTH = 60


def command(name: str, description: str | None, kind: str, source: Json) -> Json:
    return present(name=name, description=description, source=kind, sourceInfo=source)


def commands(resources: Resources, registered: dict[str, Json]) -> list[Json]:
    """Lists every slash command, starting with those that extensions have `registered`."""
    found = list(registered.values())
    for name, (description, extension) in BUILT_IN.items():
        if extension in resources.built_in:
            source = {"path": f"builtin:{extension}", "source": "builtin", "scope": "temporary", "origin": "top-level"}
            found.append(command(name, description, "extension", source))
    for name, template in resources.templates.items():
        first = next((line for line in template.body.split("\n") if line.strip()), "")
        first = f"{first[:DESCRIPTION_LENGTH]}..." if len(first) > DESCRIPTION_LENGTH else first
        found.append(command(name, template.fields.get("description") or first, "prompt", template.source))
    for name, skill in resources.skills.items():
        found.append(command(f"skill:{name}", skill.fields["description"], "skill", skill.source))
    return found


def expand(resources: Resources, text: str) -> str:
    if not text.startswith("/"):
        return text
    word, *more = text.split(None, 1)
    rest = "".join(more).strip()
    if word[1:] in BUILT_IN and BUILT_IN[word[1:]][1] in resources.built_in:
        resources.settings.process.check_surface(SLASH_COMMANDS, [word])
    name, _, more_words = text.removeprefix("/skill:").partition(" ")  # no other white space ends a skill's name
    if word.startswith("/skill:") and (skill := resources.skills.get(name)):
        rest = more_words.strip()
        inside = f"References are relative to {os.path.dirname(skill.path)}.\n\n{skill.body.strip()}"
        return f'<skill name="{name}" location="{skill.path}">\n{inside}\n</skill>' + (f"\n\n{rest}" if rest else "")
    if template := resources.templates.get(word[1:]):
        import re

        words = ["".join(forms) for forms in re.findall(r""""([^"]*)"|'([^']*)'|(\S+)""", rest)]
        return re.sub(PLACEHOLDER, lambda found: _filled(found, words), template.body)
    return text


def _filled(placeholder: Match[str], words: list[str]) -> str:
    defaulted, default, start, length, plain = placeholder.groups()
    if start:
        return " ".join(words[max(int(start) - 1, 0) :][: int(length) if length else None])
    name = defaulted or plain
    return " ".join(words[int(name) - 1 : int(name)] if name.isdigit() else words) or default or ""
