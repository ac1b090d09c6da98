"""A script's tool steps as calls of grok's own tools. The model stub uses this too."""

from emulators.dialects.grok.spec import SPEC
from emulators.hints import Json, Mapping, Step

SHELL = "run_terminal_command"


def is_call(step: Step) -> bool:
    return step["do"] != "answer" and step["do"] not in SPEC.skips and not step.get("background")


def as_read(skill: Step, paths: Mapping[str, str]) -> Step:
    """A model uses a skill by reading the file that it was told of. For any other skill it can only guess."""
    return {"do": "read", "path": paths.get(skill["name"], f".grok/skills/{skill['name']}/SKILL.md")}


def native(step: Step, cwd: str) -> tuple[str, Json]:
    match step["do"]:
        case "shell":
            return SHELL, {"command": step["command"], "description": "Run a command"}
        case "read":
            return "read_file", {"target_file": step["path"]}
        case "write":
            return "write", {"file_path": step["path"], "content": step["content"]}
        case "edit":
            return "search_replace", {"file_path": step["path"], "old_string": step["old"], "new_string": step["new"]}
        case "ask":
            options = [{"label": label, "description": label} for label in step.get("options", [])]
            return "ask_user_question", {"questions": [{"question": step["question"], "options": options}]}
        case "plan":
            items = enumerate(step["items"], 1)
            todos = [{"id": str(at), "content": item["text"], "status": item["status"]} for at, item in items]
            return "todo_write", {"merge": False, "todos": todos}
    if "server" in step:
        return "use_tool", {"tool_name": f"{step['server']}__{step['name']}", "tool_input": step["input"]}
    return step["name"], step["input"]
