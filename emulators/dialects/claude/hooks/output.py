"""What a hook prints: whether it is JSON, whether that is valid, and claude's wording if it is not."""

import json

from emulators import jsontext
from emulators.dialects.claude.settings import table
from emulators.hints import Json
from emulators.protocols.notation import Schema, schema, tagged
from emulators.protocols.validation import Mismatch, kind_of, mismatches

_CONTEXT = {"additionalContext?": str}
_DECISION = {"permissionDecision?": ("allow", "deny", "ask", "defer"), "permissionDecisionReason?": str}
_WATCH = {"watchPaths?": [str]}
_ELICITED = {"action?": ("accept", "decline", "cancel"), "content?": dict}
#: The fields of `hookSpecificOutput`, for each `hookEventName`.
SPECIFIC: dict[str, Json] = {
    "PreToolUse": _DECISION | _CONTEXT | {"updatedInput?": dict},
    "UserPromptSubmit": _CONTEXT | {"sessionTitle?": str, "suppressOriginalPrompt?": bool},
    "UserPromptExpansion": _CONTEXT | {"suppressOriginalPrompt?": bool},
    "SessionStart": _CONTEXT | _WATCH | {"initialUserMessage?": str, "sessionTitle?": str, "reloadSkills?": bool},
    **dict.fromkeys(("Setup", "PostModelSwitch", "SubagentStart", "PostToolUse", "PostToolUseFailure"), _CONTEXT),
    **dict.fromkeys(("PostToolBatch", "Stop", "SubagentStop", "Notification"), _CONTEXT),
    "PreModelSwitch": _DECISION | {"permissionDecision?": ("allow", "deny", "ask")},
    "PreSkillShellCommand": _DECISION | {"updatedInput?": dict},
    "PermissionDenied": {"retry?": bool},
    "PermissionRequest": {"decision": {"behavior": ("allow", "deny")}},
    **dict.fromkeys(("Elicitation", "ElicitationResult"), _ELICITED),
    **dict.fromkeys(("CwdChanged", "FileChanged"), _WATCH),
    "WorktreeCreate": {"worktreePath": str},
    "MessageDisplay": {"displayContent?": str},
}
_COMMON = {"continue?": bool, "suppressOutput?": bool, "stopReason?": str, "decision?": ("approve", "block")}
_COMMON |= dict.fromkeys(("reason?", "systemMessage?", "terminalSequence?"), str)
_PLACE = {"destination": ("userSettings", "projectSettings", "localSettings", "session", "cliArg")}
_RULES = _PLACE | {"rules": [{"toolName": str, "ruleContent?": str}], "behavior": ("allow", "deny", "ask")}
_FOLDERS = _PLACE | {"directories": [str]}
_UPDATE = tagged(
    addRules=_RULES,
    replaceRules=_RULES,
    removeRules=_RULES,
    setMode=_PLACE | {"mode": str},
    addDirectories=_FOLDERS,
    removeDirectories=_FOLDERS,
)
_PERMISSIONS = {
    "allow": {"updatedInput?": dict, "updatedPermissions?": [_UPDATE]},
    "deny": {"message?": str, "interrupt?": bool},
}
INVALID = "Hook JSON output validation failed — "
NOT_JSON = "Hook output looks like a JSON object but is not valid JSON — JSON Parse error: "


class InvalidHookOutput(Exception):
    """A hook's output was meant as JSON, and is not valid. The argument is the message."""


def trimmed(text: str) -> str:
    return text.strip().removeprefix("\ufeff").strip()


def parse(text: str) -> Json | None:
    """The object that a hook has printed. None for plain text, which is all that does not stand in braces."""
    text = trimmed(text)
    if not (text.startswith("{") and text.endswith("}")):
        return None
    try:
        return validated(jsontext.loads(text))
    except ValueError as error:
        raise InvalidHookOutput(f"{NOT_JSON}{error}") from None


def validated(output: Json) -> Json:
    """Returns the output, or an empty one if it only says that the hook goes on in the background."""
    if output.get("async") is True:
        return {}
    if problems := mismatches(output, _schema_of(output)):
        shown = json.dumps(output, indent=2, ensure_ascii=False)
        raise InvalidHookOutput(f"{INVALID}{_issue(problems[0])}\n\nThe hook's output was: {shown}")
    return output


def other_event(output: Json, event: str) -> str | None:
    """The message for a valid output that names another event."""
    if (named := table(output, "hookSpecificOutput").get("hookEventName", event)) == event:
        return None
    known = {key[:-1]: output[key[:-1]] for key in _COMMON if key[:-1] in output}
    shown = json.dumps(known | {"hookSpecificOutput": {"hookEventName": named}}, indent=2, ensure_ascii=False)
    return f"Hook returned incorrect event name: expected '{event}' but got '{named}'. Full stdout: {shown}"


def _schema_of(output: Json) -> Schema:
    specific = table(output, "hookSpecificOutput")
    fields = SPECIFIC.get(str(specific.get("hookEventName")), {})
    if "decision" in fields:
        fields = {
            "decision": fields["decision"] | _PERMISSIONS.get(str(table(specific, "decision").get("behavior")), {})
        }
    return schema(_COMMON | {"hookSpecificOutput?": {"hookEventName": tuple(SPECIFIC), **fields}})


def _issue(problem: Mismatch) -> str:
    path = ".".join(map(str, problem.path))
    if problem.keyword == "required" and problem.detail != "hookEventName":
        return f"{path}.{problem.detail}: expected a value, received undefined"
    if problem.keyword == "required":
        return f'{path} is missing required field "{problem.detail}"'
    if problem.keyword == "type":
        return f"{path}: expected {problem.detail}, received {kind_of(problem.value)}"
    return f"{path}: Invalid option: expected one of " + "|".join(f'"{option}"' for option in problem.detail)
