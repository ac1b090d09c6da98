"""A script's tool steps as calls of pi's own tools. The model stub uses this too."""

from emulators.hints import Json, Mapping, Step


def as_read(skill: Step, paths: Mapping[str, str]) -> Step:
    """A model uses a skill by reading the file that it was told of. For any other skill it can only guess."""
    return {"do": "read", "path": paths.get(skill["name"], f"{skill['name']}/SKILL.md")}


def native(step: Step, cwd: str) -> tuple[str, Json]:
    match step["do"]:
        case "shell":
            return "bash", {"command": step["command"]}
        case "read":
            return "read", {"path": step["path"]}
        case "write":
            return "write", {"path": step["path"], "content": step["content"]}
        case "edit":
            return "edit", {"path": step["path"], "edits": [{"oldText": step["old"], "newText": step["new"]}]}
    return (mcp_name(step["server"], step["name"]) if "server" in step else step["name"]), step["input"]


def mcp_name(server: str, tool: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in f"mcp__{server}__{tool}")
