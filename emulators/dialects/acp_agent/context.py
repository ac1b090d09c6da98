"""What reaches the agent besides a prompt's text: instructions, skills and attached resources."""

import os
from base64 import b64decode
from urllib.parse import unquote

from emulators.hints import Json
from emulators.toolkit.config import project_folders, read_text, texts_of


def instructions(cwd: str) -> list[str]:
    return texts_of(os.path.join(folder, "AGENTS.md") for folder in project_folders(cwd))


def skill(cwd: str, name: str) -> str | None:
    paths = (os.path.join(folder, ".agents", "skills", name, "SKILL.md") for folder in project_folders(cwd))
    return None if "/" in name else next((text for text in map(read_text, paths) if text is not None), None)


def attached(block: Json) -> str:
    """The text of an embedded resource, or of the file that a link names."""
    if block["type"] == "resource_link" and block["uri"].startswith("file:///"):
        return read_text(unquote(block["uri"].removeprefix("file://").partition("#")[0])) or ""
    resource = block["resource"] if block["type"] == "resource" else {}
    try:
        return str(resource.get("text") or b64decode(str(resource.get("blob", ""))).decode())
    except ValueError:  # it is no text
        return ""
