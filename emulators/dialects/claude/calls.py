"""A script's tool steps as calls of claude's own tools. The model stub uses this too."""

import os

from emulators.hints import Json, Step


def native(step: Step, cwd: str) -> tuple[str, Json]:
    """An `answer` is a call only where the client has given a schema."""
    path = os.path.normpath(os.path.join(cwd, step.get("path", "")))
    match step["do"]:
        case "shell":
            background = {"run_in_background": True} if step.get("background") else {}
            return "Bash", {"command": step["command"], **background}
        case "read":
            return "Read", {"file_path": path}
        case "write":
            return "Write", {"file_path": path, "content": step["content"]}
        case "edit":
            return "Edit", {"file_path": path, "old_string": step["old"], "new_string": step["new"]}
        case "answer":
            return "StructuredOutput", step["value"]
        case "ask":
            options = [{"label": option, "description": option} for option in step.get("options", ())]
            question = {"question": step["question"], "header": "Question", "options": options, "multiSelect": False}
            return "AskUserQuestion", {"questions": [question]}
        case "subagent":
            task = {"description": step["name"], "prompt": step["task"]}
            kind = step.get("type", "general-purpose")
            return "Agent", task | {"subagent_type": kind, "run_in_background": step.get("background", False)}
        case "skill":
            return "Skill", {"skill": step["name"]}
    return (mcp_name(step["server"], step["name"]) if "server" in step else step["name"]), step.get("input", {})


def mcp_name(server: str, tool: str) -> str:
    return "".join(c if c.isascii() and (c.isalnum() or c == "-") else "_" for c in f"mcp__{server}__{tool}")
