"""What reaches the model besides a prompt: instruction files and skills."""

import os

from emulators.hints import Json
from emulators.toolkit.config import ancestors, git_root, listing, read_text

INSTRUCTIONS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")


def instructions(home: str, cwd: str) -> list[str]:
    paths = [f"{folder}/{name}" for folder in _folders(cwd) for name in INSTRUCTIONS]
    return [text for path in (f"{home}/copilot-instructions.md", *paths) if (text := read_text(path))]


def skills(home: str, cwd: str) -> dict[str, Json]:
    """As `session.skills_loaded` lists them."""
    places = [
        (f"{folder}/{name}/skills", "project") for folder in _folders(cwd) for name in (".github", ".agents", ".claude")
    ]
    found: dict[str, Json] = {}
    for folder, source in (*places, (f"{home}/skills", "personal-copilot")):
        for entry in listing(folder):
            if os.path.isfile(path := f"{folder}/{entry}/SKILL.md"):
                from emulators.toolkit import markdown

                fields = markdown.read(path)[0]
                name = str(fields.get("name", entry))
                about = {"name": name, "commandName": name, "description": str(fields.get("description", ""))}
                state = {"userInvocable": fields.get("user-invocable") is not False, "enabled": True}
                found.setdefault(name, about | {"source": source, **state, "path": path})
    return found


def _folders(cwd: str) -> list[str]:
    return ancestors(cwd, git_root(cwd) or cwd)
