"""A step as a call of one of copilot's tools."""

import os

from emulators.dialects.copilot.spec import SPEC
from emulators.hints import Json, Step
from emulators.toolkit.tool_names import ToolNames

NAMES = ToolNames(
    "{}-{}",
    absolute=True,
    shell="bash command",
    read="view path",
    write="create path file_text",
    edit="edit path old_str new_str",
    skill="skill skill",
)


def is_call(step: Step, may_ask: bool) -> bool:
    return SPEC.has_tool_for(step) and (may_ask or step["do"] != "ask")


def native(step: Step, cwd: str) -> tuple[str, Json]:
    path = os.path.normpath(os.path.join(cwd, step.get("path", "")))
    match step["do"]:
        case "shell":
            return "bash", {"command": step["command"], "description": "Run a command"}
        case "write" if os.path.isfile(path):  # `create` refuses a file that exists
            from emulators.toolkit import edits

            return "edit", {"path": path, "old_str": edits.existing(path), "new_str": step["content"]}
        case "ask":
            choices = {"choices": step["options"]} if step.get("options") else {}
            return "ask_user", {"question": step["question"], **choices}
        case "subagent":
            given = {"name": step["name"], "description": step["name"], "prompt": step["task"]}
            return "task", given | {"agent_type": step.get("type", "general-purpose")}
    return NAMES.call(step, cwd)
