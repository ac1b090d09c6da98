"""What reaches the agent besides a prompt's text: instructions, skills and attached resources."""

import os
from base64 import b64decode
from urllib.parse import unquote

from emulators.hints import Json
from emulators.toolkit.config import ancestors, git_root, read_text


def instructions(cwd: str) -> list[str]:
    return [text for folder in _folders(cwd) if (text := read_text(os.path.join(folder, "AGENTS.md")))]


def skill(cwd: str, name: str) -> str | None:
    paths = (os.path.join(folder, ".agents", "skills", name, "SKILL.md") for folder in _folders(cwd))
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


def _folders(cwd: str) -> list[str]:
    return ancestors(cwd, git_root(cwd) or cwd)
