"""How codex reads a hook's exit status and output. Unsupported output fails the hook, and so blocks nothing."""

from emulators import jsontext
from emulators.dialects.codex.hook_config import CodexHook
from emulators.dialects.codex.settings_schema import EVENTS
from emulators.engine.events import HookDetails
from emulators.hints import Json
from emulators.protocols.notation import Schema, schema
from emulators.protocols.validation import mismatches, without_nulls
from emulators.toolkit.hooks import BLOCKING_STATUS, HookRun

STARTS = ("SessionStart", "SubagentStart")
STOPS = ("Stop", "SubagentStop")
COMPACTIONS = ("PreCompact", "PostCompact")
PERMISSIONS = ("PreToolUse", "PermissionRequest")
#: The events whose hooks may print plain text, as context for the model.
TAKE_TEXT = (*STARTS, "UserPromptSubmit")
#: The events that exit status 2 blocks, with what stderr then has to hold.
BLOCKED_BY_STATUS = {
    **dict.fromkeys(("PreToolUse", "UserPromptSubmit"), "a blocking reason"),
    **dict.fromkeys(STOPS, "a continuation prompt"),
    "PermissionRequest": "a denial reason",
    "PostToolUse": "feedback",
}


def _closed(fields: Json) -> Schema:
    """An object with no other keys. Each optional one may be null, but for the switches."""
    found = schema(fields, null_optionals=True, additionalProperties=False)
    for member in found["properties"].values():
        if member.get("type") == "boolean":
            del member["nullable"]
    return found


def _output(fields: Json, specific: Json | None = None) -> Schema:
    common: Json = {"continue?": bool, "stopReason?": str, "suppressOutput?": bool, "systemMessage?": str}
    if specific:
        names = tuple(event for event in EVENTS if event != "SessionEnd" and "Model" not in event)
        common["hookSpecificOutput?"] = _closed({"hookEventName": names, **specific})
    return _closed(common | fields)


_BLOCK = {"decision?": ("block",), "reason?": str}
_CONTEXT = {"additionalContext?": str}
_PERMISSION = {"permissionDecision?": ("allow", "deny", "ask"), "permissionDecisionReason?": str}
_ANSWER = {"behavior": ("allow", "deny"), "message?": str, "interrupt?": bool}
_REWRITE = {"updatedInput?": object}
#: For each event: how codex's error names its output, and what that output may be.
OUTPUTS = {
    "PreToolUse": (
        "pre-tool-use",
        _output(_BLOCK | {"decision?": ("approve", "block")}, _CONTEXT | _PERMISSION | _REWRITE),
    ),
    "PermissionRequest": (
        "permission-request",
        _output({}, {"decision?": _closed({**_ANSWER, **_REWRITE, "updatedPermissions?": object})}),
    ),
    "PostToolUse": ("post-tool-use", _output(_BLOCK, _CONTEXT | {"updatedMCPToolOutput?": object})),
    "PreCompact": ("PreCompact hook", _output({})),
    "PostCompact": ("PostCompact hook", _output({})),
    "SessionStart": ("session start", _output({}, _CONTEXT)),
    "SubagentStart": ("subagent start", _output({}, _CONTEXT)),
    "UserPromptSubmit": ("user prompt submit", _output(_BLOCK, _CONTEXT)),
    "Stop": ("stop hook", _output(_BLOCK)),
    "SubagentStop": ("subagent stop hook", _output(_BLOCK)),
    "Interrupt": ("interrupt hook", _closed({"systemMessage?": str})),
}


class CodexHookResult:
    """`status` is "completed", "blocked", "stopped" or "failed"."""

    def __init__(self, id: str, hook: CodexHook, run: HookRun) -> None:
        self.id, self._event, self._hook, self._run = id, hook.event, hook, run
        self.status = "completed"
        self.reason = ""
        self.entries: list[Json] = []
        #: Whether it allows the call, and the input that it gives it.
        self.allows = False
        self.updated_input: object = None
        if run.status is None:
            self._end("failed", f"hook timed out after {hook.handler['timeout']}s")
        elif run.status:
            self._read_failure(run.status, run.stderr.strip())
        elif text := run.stdout.strip():
            self._read_stdout(text)
        if self.status == "failed" and hook.handler.get("onFailure") == "block":
            self._end("blocked", f"{hook.event} hook failed. This hook is configured to block continuation on failure.")

    def details(self, payload: Json) -> HookDetails:
        run, problem = self._run, f"failed: {self.reason}" if self.status == "failed" else ""
        return HookDetails(self._hook.handler["command"], payload, run.status, run.stdout, run.stderr, problem)

    def _read_failure(self, status: int, stderr: str) -> None:
        event = self._event
        if status == BLOCKING_STATUS and event in BLOCKED_BY_STATUS:
            silent = f"{event} hook exited with code 2 but did not write {BLOCKED_BY_STATUS[event]} to stderr"
            self._end("blocked" if stderr else "failed", stderr or silent)
        elif status < 0:
            self._end("failed", "hook exited without a status code")
        else:
            self._end("failed", stderr if stderr and event in COMPACTIONS else f"hook exited with code {status}")

    def _read_stdout(self, text: str) -> None:
        label, allowed = OUTPUTS[self._event]
        try:
            output = jsontext.loads(text)
        except ValueError:
            output = None
        if isinstance(output, dict) and not mismatches(output, allowed):
            self._read_json(output)
        elif text[0] in "{[" or self._event in STOPS:
            self._end("failed", f"hook returned invalid {label} JSON output")
        elif self._event == "Interrupt":
            self._end("failed", "Interrupt hook returned non-JSON stdout")
        elif self._event in TAKE_TEXT:
            self._add_entry("context", text)

    def _read_json(self, given: Json) -> None:
        event, output = self._event, without_nulls(given)
        specific = output.get("hookSpecificOutput", {})
        self._add_entry("warning", output.get("systemMessage"))
        problem = _unsupported(event, output, specific)
        if not problem:
            self._add_entry("context", specific.get("additionalContext"))
        if output.get("continue") is False and event not in (*PERMISSIONS, "SubagentStart"):
            default = f"{event} hook stopped execution" if event in ("PostToolUse", *COMPACTIONS) else None
            self._end("stopped", output.get("stopReason", default))
            if event == "PostToolUse":
                self.reason = output.get("reason", "").strip() or self.reason
        elif problem:
            self._end("failed", f"{event} hook returned {problem}")
        elif event == "PermissionRequest":
            decision = specific.get("decision", {})
            self.allows = decision.get("behavior") == "allow"
            if decision.get("behavior") == "deny":
                self._end("blocked", decision.get("message", "").strip() or "PermissionRequest hook denied approval")
        elif specific.get("permissionDecision") == "allow":
            self.allows, self.updated_input = True, given["hookSpecificOutput"]["updatedInput"]
        elif specific.get("permissionDecision") == "deny":
            self._end("blocked", specific["permissionDecisionReason"].strip())
        elif output.get("decision") == "block":
            as_given = event in ("UserPromptSubmit", "PostToolUse")
            self._end("blocked", output["reason"] if as_given else output["reason"].strip())

    def _end(self, status: str, reason: str | None) -> None:
        self.status, self.reason = status, reason or ""
        self._add_entry({"blocked": "feedback", "stopped": "stop", "failed": "error"}[status], reason)

    def _add_entry(self, kind: str, text: str | None) -> None:
        if text is not None:
            self.entries.append({"kind": kind, "text": text})


def _unsupported(event: str, output: Json, specific: Json) -> str | None:
    """What is wrong with output that has the right types."""
    answer, refused = specific.get("decision", {}), {}
    if event in PERMISSIONS:
        refused = {"continue:false": output.get("continue") is False, "stopReason": "stopReason" in output}
    refused |= {
        "suppressOutput": output.get("suppressOutput", False) and event in (*PERMISSIONS, "PostToolUse"),
        "updatedMCPToolOutput": "updatedMCPToolOutput" in specific,
        "updatedInput": "updatedInput" in answer,
        "updatedPermissions": "updatedPermissions" in answer,
        "interrupt:true": answer.get("interrupt", False),
    }
    if field := next(filter(refused.get, refused), None):
        return f"unsupported {field}"
    if specific.keys() & {"permissionDecision", "permissionDecisionReason", "updatedInput"}:
        return _permission_problem(specific)
    if output.get("decision") == "approve":
        return "unsupported decision:approve"
    if output.get("decision") == "block":
        return None if output.get("reason", "").strip() else "decision:block without a non-empty reason"
    if "reason" in output and event in ("PreToolUse", "PostToolUse") and output.get("continue", True):
        return "reason without decision"
    return None


def _permission_problem(specific: Json) -> str | None:
    decision = specific.get("permissionDecision")
    if "updatedInput" in specific:
        return None if decision == "allow" else "updatedInput without permissionDecision:allow"
    if decision is None:
        return "permissionDecisionReason without permissionDecision"
    if decision != "deny":
        return f"unsupported permissionDecision:{decision}"
    if not specific.get("permissionDecisionReason", "").strip():
        return "permissionDecision:deny without a non-empty permissionDecisionReason"
    return None
