"""What reaches the model besides a prompt: instruction files and skills."""

from emulators.hints import Json
from emulators.toolkit.config import project_folders, skill_files, texts_of

INSTRUCTIONS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
SKILL_FOLDERS = (".github/skills", ".agents/skills", ".claude/skills")


def instructions(home: str, cwd: str) -> list[str]:
    paths = [f"{folder}/{name}" for folder in project_folders(cwd) for name in INSTRUCTIONS]
    return texts_of((f"{home}/copilot-instructions.md", *paths))


def skills(home: str, cwd: str) -> dict[str, Json]:
    """As `session.skills_loaded` lists them."""
    places = [(f"{folder}/{name}", "project") for folder in project_folders(cwd) for name in SKILL_FOLDERS]
    found: dict[str, Json] = {}
    for folder, source in (*places, (f"{home}/skills", "personal-copilot")):
        for entry, path in skill_files(folder):
            from emulators.toolkit import markdown

            fields = markdown.read(path)[0]
            name = str(fields.get("name", entry))
            about = {"name": name, "commandName": name, "description": str(fields.get("description", ""))}
            state = {"userInvocable": fields.get("user-invocable") is not False, "enabled": True}
            found.setdefault(name, about | {"source": source, **state, "path": path})
    return found
