"""A prompt that is more than one plain text: its images, and the skills that it names."""

import re

from emulators.dialects.codex import context, images, skills
from emulators.dialects.codex.thread import CodexThread
from emulators.hints import Json
from emulators.toolkit.config import read_text

LINK = re.compile(r"\[\$([\w:-]+)\]\s*\(\s*(?:skill://)?([^)]+?)\s*\)", re.A)
MENTION = re.compile(r"\$([\w:-]+)", re.A)


def for_model(content: list[Json]) -> list[str | Json]:
    parts: list[str | Json] = []
    number = 0
    for part in content:
        if part["type"] == "text":
            parts.append(part["text"])
        elif part["type"] == "image":
            number += 1
            parts.append(images.from_url(part.get("image_url", "")))
        elif part["type"] == "local_image":
            number += 1
            parts += images.attached(part["path"], number)
    return parts


def named_skills(thread: CodexThread, content: list[Json]) -> list[str]:
    """The text of each skill that the prompt has as an input, links to, or names after a `$` with no doubt."""
    text = "\n".join(part["text"] for part in content if part["type"] == "text")
    paths = [part["path"] for part in content if part["type"] == "skill"] + [path for _, path in LINK.findall(text)]
    names = MENTION.findall(LINK.sub("", text))
    if not (paths or names):
        return []
    usable = skills.usable(thread.settings.config, thread.settings.cwd, thread.client.settings.home)
    skills.report_bundled(thread.client.process, thread.settings.config, names, usable)
    all_names = [skill["name"] for skill in usable]
    chosen = [skill for path in dict.fromkeys(paths) for skill in usable if skill["path"] == path]
    names = [name for name in names if all_names.count(name) == 1]
    chosen += [skill for skill in usable if skill["name"] in names and skill not in chosen]
    return [
        f"{context.SKILL}\n<name>{one['name']}</name>\n<path>{one['path']}</path>\n{read_text(one['path'])}\n</skill>"
        for one in chosen
    ]
