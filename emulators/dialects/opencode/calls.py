"""A script's tool steps as calls of opencode's own tools. The model stub uses this too."""

import os
import re

from emulators.hints import Json, Step

STRUCTURED_OUTPUT = "StructuredOutput"


def native(step: Step, cwd: str) -> tuple[str, Json]:
    """The tool's name and input. An `answer` is a call only where the client gave a `format`."""
    path = os.path.normpath(os.path.join(cwd, step.get("path", "")))
    match step["do"]:
        case "shell":
            return "bash", {"command": step["command"]}
        case "read":
            return "read", {"filePath": path}
        case "write":
            return "write", {"filePath": path, "content": step["content"]}
        case "edit":
            return "edit", {"filePath": path, "oldString": step["old"], "newString": step["new"]}
        case "ask":
            options = [{"label": option, "description": option} for option in step.get("options", ())]
            return "question", {"questions": [{"question": step["question"], "header": "Question", "options": options}]}
        case "subagent":
            task = step.get("task", "")
            input: Json = {"description": task, "prompt": task}
            input["subagent_type"] = step.get("type") or step.get("name") or "general"
            return "task", input | ({"background": True} if step.get("background") else {})
        case "skill":
            return "skill", {"name": step["name"]}
        case "plan":
            todos = [{"content": one["text"], "status": one["status"], "priority": "medium"} for one in step["items"]]
            return "todowrite", {"todos": todos}
        case "answer":
            return STRUCTURED_OUTPUT, step["value"]
    return (mcp_tool_name(step["server"], step["name"]) if "server" in step else step["name"]), step["input"]


def with_plain_path(step: Step, cwd: str) -> tuple[str, Json]:
    """The call in a turn under `/api`, whose file tools name their file `path`."""
    name, input = native(step, cwd)
    if step["do"] in ("read", "write", "edit"):
        input = {"path": input.pop("filePath"), **input}
    return name, input


def mcp_tool_name(server: str, tool: str) -> str:
    """The name under which an MCP server's tool is offered."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", f"{server}_{tool}")
