"""The schemas of tool input, and claude's wording of validation errors."""

import json
import re

from emulators import jsontext
from emulators.dialects.claude.settings import NO_BACKGROUND, env_flag
from emulators.hints import Json
from emulators.protocols.notation import Schema, schema
from emulators.protocols.validation import Mismatch, kind_of, mismatches


def _closed(notation: Json) -> Schema:
    return schema(notation, additionalProperties=False)


_QUESTION = {"question": str, "options": schema([{"label": str}], minItems=2, maxItems=4)}
_BASH_OPTIONS = {"description?": str, "run_in_background?": object, "dangerouslyDisableSandbox?": object}
_GREP_OPTIONS: Json = {"output_mode?": ("content", "files_with_matches", "count")}
_GREP_OPTIONS |= dict.fromkeys(("-B?", "-A?", "-C?", "context?", "head_limit?", "offset?"), float)
_GREP_OPTIONS |= dict.fromkeys(("-n?", "-i?", "-o?", "multiline?"), bool)
_STATES = ("pending", "in_progress", "completed")
_TASK = {"activeForm?": str, "metadata?": dict}
_TASK_CHANGES: Json = {"status?": (*_STATES, "deleted"), "addBlocks?": [str], "addBlockedBy?": [str]}
_TASK_CHANGES |= dict.fromkeys(("subject?", "description?", "owner?"), str)
_IN_FOREGROUND = _closed({"command": str, "timeout?": float, "description?": str, "dangerouslyDisableSandbox?": object})
TOOL_INPUTS = {
    "Bash": _closed({"command": str, "timeout?": float, **_BASH_OPTIONS}),
    "Read": _closed({"file_path": str, "offset?": int, "limit?": int, "pages?": str}),
    "Write": _closed({"file_path": str, "content": str}),
    "Edit": _closed({"file_path": str, "old_string": str, "new_string": str, "replace_all?": bool}),
    "Glob": _closed({"pattern": str, "path?": str}),
    "Grep": _closed({"pattern": str, "path?": str, "glob?": str, "type?": str, **_GREP_OPTIONS}),
    "Agent": schema({"description": str, "prompt": str, "subagent_type?": str}),
    "EnterWorktree": _closed({"name?": str, "path?": str}),
    "ExitWorktree": _closed({"action": ("keep", "remove"), "discard_changes?": bool}),
    "TaskStop": _closed({"task_id?": str, "shell_id?": str}),
    "TaskCreate": _closed({"subject": str, "description": str, **_TASK}),
    "TaskGet": _closed({"taskId": str}),
    "TaskUpdate": _closed({"taskId": str, **_TASK, **_TASK_CHANGES}),
    "TodoWrite": _closed({"todos": [{"content": str, "status": _STATES, "activeForm": str}]}),
    "ListMcpResourcesTool": schema({"server?": str}),
    "ReadMcpResourceTool": schema({"server": str, "uri": str}),
    "Skill": schema({"skill": str, "args?": str}),
    "AskUserQuestion": schema({"questions": schema([_QUESTION], minItems=1)}),
}


def input_error(tool: str, input: object) -> tuple[str, str] | None:
    """If a tool's input is invalid: the text for the model, and the text for the client."""
    shape = _IN_FOREGROUND if tool == "Bash" and env_flag(NO_BACKGROUND) else TOOL_INPUTS.get(tool, {"type": "object"})
    if not (problems := mismatches(coerced(tool, input) if isinstance(input, dict) else input, shape)):
        return None
    issues = json.dumps([{"path": problem.path, "message": problem.message} for problem in problems], indent=2)
    heading = f"{tool} failed due to the following {'issues' if len(problems) > 1 else 'issue'}:\n"
    listed = "\n".join(map(_input_issue, problems))
    return f"InputValidationError: {heading}{listed}", f"InputValidationError: {issues}"


def coerced(tool: str, input: Json) -> Json:
    """Grep takes its numbers and booleans as text too."""
    if tool != "Grep":
        return input
    texts = {key: value for key, value in input.items() if f"{key}?" in _GREP_OPTIONS and isinstance(value, str)}
    scalar = re.compile(r"true|false|-?(0|[1-9][0-9]{0,15})(\.[0-9]+)?")
    return input | {key: json.loads(text) for key, text in texts.items() if scalar.fullmatch(text)}


def known_input(tool: str, input: Json) -> Json:
    """The input without the keys that the tool does not take, which a hook may add."""
    shape: Json = TOOL_INPUTS.get(tool, {})
    is_closed = shape.get("additionalProperties") is False
    return {key: value for key, value in input.items() if not is_closed or key in shape["properties"]}


def rewrite_error(tool: str, input: Json) -> str | None:
    """Why the input that a hook has given a call is invalid, if it is."""
    texts = input_error(tool, known_input(tool, input))
    return texts and texts[0].removeprefix("InputValidationError: ")


def _input_issue(problem: Mismatch) -> str:
    if problem.keyword == "required":
        return f"The required parameter `{problem.detail}` is missing"
    if problem.keyword == "additionalProperties":
        return f"An unexpected parameter `{problem.detail}` was provided"
    named = f"The parameter `{'.'.join(map(str, problem.path))}`"
    if problem.keyword == "type":
        return f"{named} type is expected as `{problem.detail}` but provided as `{kind_of(problem.value)}`"
    return f"{named} {problem.message}"


def answer_issue(problem: Mismatch) -> str:
    """Words one reason why a structured answer does not match the client's schema."""
    text = f"{problem.pointer or 'root'}: {problem.message}"
    if problem.keyword == "additionalProperties":
        return f"{text} ('{problem.detail}' is not allowed)"
    if problem.keyword.startswith(("min", "max")) and kind_of(problem.value) != "number":
        return f"{text} (got {len(problem.value)})"
    return f"{text}: {jsontext.dumps(problem.detail)}" if problem.keyword in ("enum", "const") else text
