"""The schemas of tool input and of hook settings, and claude's wording of validation errors."""

import json

from emulators import jsontext
from emulators.hints import Json
from emulators.protocols.notation import Schema, schema, tagged
from emulators.protocols.validation import Mismatch, kind_of, mismatches


def _closed(notation: Json) -> Schema:
    return schema(notation, additionalProperties=False)


_QUESTION = {"question": str, "options": schema([{"label": str}], minItems=2, maxItems=4)}
_BASH_OPTIONS = {"description?": str, "run_in_background?": object, "dangerouslyDisableSandbox?": object}
TOOL_INPUTS = {
    "Bash": _closed({"command": str, "timeout?": float, **_BASH_OPTIONS}),
    "Read": _closed({"file_path": str, "offset?": int, "limit?": int, "pages?": str}),
    "Write": _closed({"file_path": str, "content": str}),
    "Edit": _closed({"file_path": str, "old_string": str, "new_string": str, "replace_all?": bool}),
    "Glob": _closed({"pattern": str, "path?": str}),
    "Grep": schema({"pattern": str, "path?": str, "glob?": str, "output_mode?": str}),
    "Agent": schema({"description": str, "prompt": str, "subagent_type?": str}),
    "AskUserQuestion": schema({"questions": schema([_QUESTION], minItems=1)}),
}
_COMMAND_HOOK = {
    "command": str,
    "args?": [str],
    "shell?": ("bash", "powershell"),
    "timeout?": schema(float, exclusiveMinimum=0),
    "onFailure?": ("continue", "block"),
    **dict.fromkeys(("if?", "statusMessage?"), str),
    **dict.fromkeys(("once?", "async?", "asyncRewake?"), bool),
}
#: The hook events that decide whether a call runs.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
_HOOK = tagged(command=_COMMAND_HOOK, prompt=dict, agent=dict, http=dict, mcp_tool=dict)
HOOKS = schema({"*": [{"matcher?": str, "hooks": [_HOOK]}]})


def check_hooks(layer: Json, name: str) -> tuple[Json, str]:
    """Returns the settings without their invalid hooks, and a warning. An invalid guard voids all of the settings."""
    if not isinstance(layer["hooks"], dict) or not (problems := mismatches(layer["hooks"], HOOKS)):
        return layer, ""
    lines = "".join(f"  {name} (hooks.{'.'.join(map(str, it.path))}): {it.message}\n" for it in problems)
    if any(problem.path[0] in GUARD_EVENTS for problem in problems):
        return {}, f"These settings did not load:\n{lines}"
    # A path is EVENT, GROUP, "hooks", HOOK and so on. The innermost of those three entries is dropped.
    invalid = {problem.path[: 4 if len(problem.path) >= 4 else 2] for problem in problems}
    for path in sorted(invalid, key=lambda path: (len(path), path), reverse=True):
        holder = layer["hooks"]
        for key in path[:-1]:
            holder = holder[key]
        del holder[path[-1]]
    return layer, f"These settings entries were skipped:\n{lines}"


def input_error(tool: str, input: object) -> tuple[str, str] | None:
    """If a tool's input is invalid: the text for the model, and the text for the client."""
    if not (problems := mismatches(input, TOOL_INPUTS.get(tool, {"type": "object"}))):
        return None
    issues = json.dumps([{"path": problem.path, "message": problem.message} for problem in problems], indent=2)
    heading = f"{tool} failed due to the following {'issues' if len(problems) > 1 else 'issue'}:\n"
    listed = "\n".join(map(_input_issue, problems))
    return f"InputValidationError: {heading}{listed}", f"InputValidationError: {issues}"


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
    return f"{text}: {jsontext.dumps(problem.detail)}" if problem.keyword == "enum" else text
