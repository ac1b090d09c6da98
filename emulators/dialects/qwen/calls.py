"""A step as a call of qwen's own tool. The model stub uses it too."""

from emulators.dialects.qwen.spec import SPEC
from emulators.hints import Any, Json, Step
from emulators.toolkit.tool_names import ToolNames

SHELL, STRUCTURED = "run_shell_command", "structured_output"
NAMES = ToolNames(
    "mcp__{}__{}",
    absolute=True,
    shell=f"{SHELL} command",
    read="read_file file_path",
    write="write_file file_path content",
    edit="edit file_path old_string new_string",
)


def is_call(step: Step, has_schema: bool) -> bool:
    return has_schema if step["do"] == "answer" else SPEC.has_tool_for(step)


def native(step: Step, cwd: str) -> tuple[str, Any]:
    return (STRUCTURED, step["value"]) if step["do"] == "answer" else NAMES.call(step, cwd)


def edits_by_itself(command: str) -> bool:
    """Whether qwen may make this `sed -i` an edit of its own, and start no shell."""
    import re

    return bool(re.match(r"""\s*(\S*sh\s.*?['"]\s*)?sed\s(.*\s)?['"]?-(\w*i|-in-place)""", command, re.S))


def fits(value: object, schema: Json) -> bool:
    from emulators.protocols.validation import mismatches

    return isinstance(value, dict) and not mismatches(value, schema)
