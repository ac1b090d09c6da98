"""A step as a call of qwen's own tool. The model stub uses it too."""

import os

from emulators.dialects.qwen.spec import SPEC
from emulators.hints import Any, Json, Step

SHELL, STRUCTURED = "run_shell_command", "structured_output"


def is_call(step: Step, has_schema: bool) -> bool:
    if step["do"] == "answer":
        return has_schema
    return step["do"] not in SPEC.skips and not step.get("background")


def native(step: Step, cwd: str) -> tuple[str, Any]:
    path = os.path.normpath(os.path.join(cwd, step.get("path", "")))
    match step["do"]:
        case "shell":
            return SHELL, {"command": step["command"]}
        case "read":
            return "read_file", {"file_path": path}
        case "write":
            return "write_file", {"file_path": path, "content": step["content"]}
        case "edit":
            return "edit", {"file_path": path, "old_string": step["old"], "new_string": step["new"]}
        case "answer":
            return STRUCTURED, step["value"]
    return mcp_name(step["server"], step["name"]) if "server" in step else step["name"], step["input"]


def mcp_name(server: str, tool: str) -> str:
    return f"mcp__{server}__{tool}"


def edits_by_itself(command: str) -> bool:
    """Whether qwen may make this `sed -i` an edit of its own, and start no shell."""
    import re

    return bool(re.match(r"""\s*(\S*sh\s.*?['"]\s*)?sed\s(.*\s)?['"]?-(\w*i|-in-place)""", command, re.S))


def fits(value: object, schema: Json) -> bool:
    from emulators.protocols.validation import mismatches

    return isinstance(value, dict) and not mismatches(value, schema)
