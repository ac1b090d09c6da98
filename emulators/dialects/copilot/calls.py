"""A step as a call of one of copilot's tools."""

import os

from emulators.hints import Json, Step


def is_call(step: Step, may_ask: bool) -> bool:
    return step["do"] not in ("answer", "plan") and not step.get("background") and (may_ask or step["do"] != "ask")


def native(step: Step, cwd: str) -> tuple[str, Json]:
    path = os.path.normpath(os.path.join(cwd, step.get("path", "")))
    match step["do"]:
        case "shell":
            return "bash", {"command": step["command"], "description": "Run a command"}
        case "read":
            return "view", {"path": path}
        case "write":
            from emulators.toolkit import edits

            if os.path.isfile(path):  # `create` refuses a file that exists
                return "edit", {"path": path, "old_str": edits.existing(path), "new_str": step["content"]}
            return "create", {"path": path, "file_text": step["content"]}
        case "edit":
            return "edit", {"path": path, "old_str": step["old"], "new_str": step["new"]}
        case "ask":
            return "ask_user", {"question": step["question"]} | (
                {"choices": step["options"]} if step.get("options") else {}
            )
        case "skill":
            return "skill", {"skill": step["name"]}
        case "subagent":
            given = {"name": step["name"], "description": step["name"], "prompt": step["task"]}
            return "task", given | {"agent_type": step.get("type", "general-purpose")}
    return f"{step['server']}-{step['name']}" if "server" in step else step["name"], dict(step["input"])
