"""claude's built-in tools: what input each takes, and which code runs it."""

from __future__ import annotations

import json
from importlib import import_module

from emulators.dialects.claude import calls, outcomes
from emulators.dialects.claude.app import TOOLS
from emulators.engine.events import is_pretended
from emulators.protocols import validation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json, Step

#: For each tool that really runs: its module and function, which takes the session and the call.
RUNNERS = {
    "Bash": ("shell", "run"),
    "Read": ("reading", "read"),
    "Write": ("writing", "write"),
    "Edit": ("writing", "edit"),
    "Glob": ("search", "glob"),
    "Grep": ("search", "grep"),
    "Agent": ("subagents", "run"),
    "AskUserQuestion": ("questions", "answered"),
    "StructuredOutput": ("others", "structured"),
    "EnterPlanMode": ("others", "enter_plan"),
    "ExitPlanMode": ("others", "exit_plan"),
}
#: These show a step's `output` in their own shape. For the rest it is just text.
SHAPED = ("Bash", "Read", "Write", "Edit", "Agent")


def _takes(required: Json, optional: Json, closed: bool = True) -> Json:
    properties = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in (required | optional).items()}
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": not closed}


_OPTIONS = {"type": "array", "minItems": 2, "maxItems": 4, "items": _takes({"label": "string"}, {}, closed=False)}
_QUESTION = _takes({"question": "string", "options": _OPTIONS}, {}, closed=False)
INPUTS = {
    "Bash": _takes(
        {"command": "string"},
        {"timeout": "number", "description": "string", "run_in_background": {}, "dangerouslyDisableSandbox": {}},
    ),
    "Read": _takes({"file_path": "string"}, {"offset": "integer", "limit": "integer", "pages": "string"}),
    "Write": _takes({"file_path": "string", "content": "string"}, {}),
    "Edit": _takes({"file_path": "string", "old_string": "string", "new_string": "string"}, {"replace_all": "boolean"}),
    "Glob": _takes({"pattern": "string"}, {"path": "string"}),
    "Grep": _takes({"pattern": "string"}, {"path": "string", "glob": "string", "output_mode": "string"}, closed=False),
    "Agent": _takes({"description": "string", "prompt": "string"}, {"subagent_type": "string"}, closed=False),
    "AskUserQuestion": _takes({"questions": {"type": "array", "minItems": 1, "items": _QUESTION}}, {}, closed=False),
}


def requested(step: Step, cwd: str) -> tuple[str, Json]:
    """The call as claude shows it, with the defaults that it fills in."""
    name, input = calls.native(step, cwd)
    if name == "Edit":
        input = {"replace_all": False} | input
    return "Agent" if name == "Task" else name, input


def malformed(session: Speaker, call: Call) -> Outcome | None:
    """The error for a tool that is not on offer, or for input that does not fit it."""
    name = call.name
    if name not in session.tools():
        why = f"No such tool available: {name}" + f". {name} is disabled for this session." * (name in TOOLS)
        return outcomes.refused(outcomes.invalid(f"Error: {why}", f"Error: {why}", call_ended="target_unavailable"))
    if not (problems := validation.mismatches(call.input, INPUTS.get(name, {"type": "object"}))):
        return None
    issues = [{"path": problem.path, "message": problem.message} for problem in problems]
    result = f"InputValidationError: {json.dumps(issues, indent=2)}"
    text = f"InputValidationError: {name} failed due to the following issue{'s' * (len(problems) > 1)}:\n"
    text += "\n".join(map(_issue, problems))
    if name == "AskUserQuestion":  # such as a question without two options, which nobody is then asked
        return outcomes.refused(outcomes.invalid(text, result))
    return outcomes.invalid(text, result, remedy={"kind": "advice_to_claude"}, input_invalid=True)


def _issue(problem: validation.Mismatch) -> str:
    if problem.keyword == "required":
        return f"The required parameter `{problem.detail}` is missing"
    if problem.keyword == "additionalProperties":
        return f"An unexpected parameter `{problem.detail}` was provided"
    named = f"The parameter `{'.'.join(map(str, problem.path))}`"
    if problem.keyword == "type":
        return f"{named} type is expected as `{problem.detail}` but provided as `{validation.kind_of(problem.value)}`"
    return f"{named} {problem.message}"


def impossible(session: Speaker, call: Call) -> Outcome | None:
    """The error for a change that the files do not allow. It is found before any hook hears of the call."""
    if call.name not in ("Write", "Edit") or is_pretended(call.step):
        return None
    from emulators.dialects.claude.tools import writing

    return writing.check(session, call)


def run(session: Speaker, call: Call) -> Outcome:
    session.running, began = True, session.ids.now()
    outcome = _outcome(session, call)
    session.running = False
    fields = {"tool_name": call.name, "tool_input": call.input, "tool_use_id": call.id}
    fields["duration_ms"] = session.ids.now() - began
    if outcome.native["error"]:
        session.hook("PostToolUseFailure", call.name, **fields, error=outcome.output, is_interrupt=False)
    elif said := session.hook("PostToolUse", call.name, **fields, tool_response=outcome.native["result"]):
        session.halted |= said.halt is not None
    return outcome


def _outcome(session: Speaker, call: Call) -> Outcome:
    name, servers, output = call.name, session.app.servers, call.step.get("output", "")
    if name.startswith("mcp__") and servers:
        if is_pretended(call.step):
            return servers.outcome(
                name, {"content": [{"type": "text", "text": output}], "isError": call.step.get("failed")}
            )
        return servers.call(name, call.input, call.id, session.wait)
    if call.step.get("failed") and name != "Bash":
        return outcomes.error(output)
    if is_pretended(call.step) and name not in SHAPED:
        return outcomes.success(output, output)
    if name not in RUNNERS:
        return outcomes.error(f"agentemu: {name} is not emulated; give its step an `output`")
    module, function = RUNNERS[name]
    outcome: Outcome = getattr(import_module(f"{__name__}.{module}"), function)(session, call)
    return outcome
