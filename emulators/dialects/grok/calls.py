"""A script's tool steps as calls of grok's own tools. The model stub uses this too."""

from emulators.hints import Json, Mapping, Step
from emulators.toolkit.tool_names import ToolNames

SHELL = "run_terminal_command"
NAMES = ToolNames(
    "{}__{}",
    absolute=False,
    shell=f"{SHELL} command",
    read="read_file target_file",
    write="write file_path content",
    edit="search_replace file_path old_string new_string",
)


def as_read(skill: Step, paths: Mapping[str, str]) -> Step:
    """A model uses a skill by reading the file that it was told of. For any other skill it can only guess."""
    return {"do": "read", "path": paths.get(skill["name"], f".grok/skills/{skill['name']}/SKILL.md")}


def native(step: Step, cwd: str) -> tuple[str, Json]:
    match step["do"]:
        case "shell":
            return SHELL, {"command": step["command"], "description": "Run a command"}
        case "ask":
            options = [{"label": label, "description": label} for label in step.get("options", [])]
            return "ask_user_question", {"questions": [{"question": step["question"], "options": options}]}
        case "plan":
            items = enumerate(step["items"], 1)
            todos = [{"id": str(at), "content": item["text"], "status": item["status"]} for at, item in items]
            return "todo_write", {"merge": False, "todos": todos}
    name, given = NAMES.call(step, cwd)
    return ("use_tool", {"tool_name": name, "tool_input": given}) if "server" in step else (name, given)
