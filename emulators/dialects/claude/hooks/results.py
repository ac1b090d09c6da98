"""One hook's answer, and what the answers of an event's hooks come to."""

from emulators.dialects.claude import settings
from emulators.dialects.claude.hooks.sources import HookOrigin
from emulators.hints import Any, HookDecision, Json

#: When several hooks decide, the one that is latest in this list wins.
DECISIONS = (None, "allow", "ask", "defer", "deny")
NO_REASON, NO_STDERR = "Blocked by hook", "No stderr output"


class HookAnswer:
    """An answer with nothing set lets the action go on."""

    def __init__(self, output: Json | None = None) -> None:
        #: The valid JSON that it gave.
        self.output = output or {}
        #: Set if it blocks in another way than by its output: its own words, and the message for the model.
        self.block: tuple[str, str] | None = None
        #: Set if it failed, which blocks only with `onFailure`.
        self.error: str | None = None
        self.timed_out = False
        #: What the user is told of a failure, if not its `error`.
        self.problem = ""
        #: Whether the client is warned that a call went unchecked.
        self.no_verdict = False
        #: Set if a callback's failure ends the action, with the message.
        self.abort: str | None = None
        self.origin = HookOrigin("")
        #: The fields of its `hook_response` frame.
        self.response: Json = {}

    def fail(self, error: str, timed_out: bool = False) -> "HookAnswer":
        self.error, self.timed_out, self.no_verdict = error, timed_out, True
        return self

    def shown_as(self, outcome: str, code: int | None, stdout: str = "", stderr: str = "", **more: str) -> "HookAnswer":
        self.response = {"output": stdout + stderr, "stdout": stdout, "stderr": stderr, "outcome": outcome, **more}
        if code is not None:
            self.response["exit_code"] = code
        return self


class HookResults:
    """Answers are added in the order in which the hooks end."""

    def __init__(self, name: str) -> None:
        #: The event with its subject, as in `PreToolUse:Bash`.
        self.name = name
        #: For each hook that blocked, the message for the model.
        self.blocks: list[str] = []
        self.decision: HookDecision | None = None
        #: The reason for the decision, in the hook's own words.
        self.reason = ""
        self.updated_input: Json | None = None
        #: A PermissionRequest hook's answer, which has the same form as the client's.
        self.permission: Json = {}
        #: Set if a hook's output has `continue: false`.
        self.stop_reason: str | None = None
        #: Whether a hook ended with an error that blocks nothing.
        self.failed = False
        #: The answer of a callback whose failure ends the action.
        self.aborted: HookAnswer | None = None
        #: Every `hookSpecificOutput`, merged; and every `systemMessage` that is still to be shown.
        self.specific: Json = {}
        self.messages: list[str] = []
        #: For each hook, a line that says how it went.
        self.reports: list[str] = []
        #: What each hook that succeeded has printed, if not JSON; and each one that failed, with its stderr.
        self.printed: list[str] = []
        self.failures: list[str] = []
        #: Every `additionalContext`.
        self.context: list[str] = []
        #: The answer that `verdict` comes from.
        self.decider: HookAnswer | None = None

    @property
    def verdict(self) -> tuple[HookDecision, str]:
        """The decision and its reason, as the journal has them."""
        refuses_call = self.name.startswith(("PreToolUse", "PermissionRequest"))
        if self.stop_reason is not None or (self.blocked and not refuses_call):
            return "block", self.reason
        return ("deny", self.aborted.abort or "") if self.aborted else (self.decision or "none", self.reason)

    @property
    def blocked(self) -> bool:
        return bool(self.blocks or self.aborted) or self.stop_reason is not None

    def asker(self) -> Json:
        """What a permission request says of the hook that has asked for it."""
        origin = self.decider.origin if self.decider else HookOrigin("")
        fields = {"event": "PreToolUse", "source": "skill" if origin.is_skill else "settings"}
        if origin.plugin:
            fields |= {"source": f"plugin:{origin.plugin.partition('@')[0]}", "plugin_id": origin.plugin}
        return {f"decision_reason_hook_{key}": value for key, value in fields.items()}

    def add(self, answer: HookAnswer) -> None:
        output, specific = answer.output, settings.table(answer.output, "hookSpecificOutput")
        before = self.verdict
        self.specific |= specific
        self.context += settings.texts(specific.get("additionalContext"))
        self.failed |= answer.error is not None and not answer.timed_out
        if answer.error is None and not answer.block and not output and answer.response.get("stdout"):
            self.printed.append(answer.response["stdout"])
        if answer.abort:
            self.aborted = answer
        if output.get("systemMessage"):
            self.messages.append(output["systemMessage"])
        if output.get("continue") is False:
            self.stop_reason = output.get("stopReason", "")
        if self.name.startswith("PermissionRequest"):
            self._add_permission(answer, settings.table(specific, "decision"))
        elif (reason := _reason_to_block(output)) is not None:
            self._block(reason or NO_REASON, reason or NO_REASON)
        elif answer.block:
            self._block(*answer.block)
        elif self.name.startswith("Pre"):
            self._add_decision(output, specific)
        self.reason = self.reason or self.stop_reason or ""
        if self.decider is None or self.verdict != before:
            self.decider = answer

    def _block(self, reason: str, message: str) -> None:
        self.blocks.append(message)
        self.decision, self.reason = "deny", reason

    def _add_decision(self, output: Json, specific: Json) -> None:
        decision: Any = specific.get("permissionDecision")
        reason = specific.get("permissionDecisionReason", "")
        if decision is None and output.get("decision") == "approve":
            decision, reason = "allow", output.get("reason", "")
        if DECISIONS.index(decision) > DECISIONS.index(self.decision):
            self.decision, self.reason = decision, reason
        if "updatedInput" in specific and decision != "defer":
            self.updated_input = specific["updatedInput"]

    def _add_permission(self, answer: HookAnswer, decision: Json) -> None:
        """Only a `decision` counts here, and a failure that is to block. Exit status 2 does not."""
        if answer.block and answer.error is not None and decision.get("behavior") != "deny":
            decision = {"behavior": "deny", "message": answer.block[1]}
        if decision:
            self.permission = decision
            self.decision, self.reason = decision["behavior"], decision.get("message", "")


def _reason_to_block(output: Json) -> str | None:
    """None unless the output blocks."""
    specific = settings.table(output, "hookSpecificOutput")
    if specific.get("hookEventName", "").startswith("Pre") and specific.get("permissionDecision") == "deny":
        return str(specific.get("permissionDecisionReason") or output.get("reason", ""))
    return output.get("reason", "") if output.get("decision") == "block" else None
