"""What every tool does with a call: validate it, run its hooks, get approval, and store it."""

from emulators.dialects.codex import records, settings
from emulators.dialects.codex.permissions import rules
from emulators.dialects.codex.tools import BUILT_IN_TOOLS, FEATURE_OF_TOOL
from emulators.dialects.codex.tools.state import CodexToolState
from emulators.dialects.codex.validation import first_error, struct
from emulators.engine.events import Call, HookDetails, ToolOutcome
from emulators.engine.tools import ToolRun
from emulators.hints import TYPE_CHECKING, Callable, Json
from emulators.protocols.notation import Schema
from emulators.runtime.waiting import Interrupted

if TYPE_CHECKING:
    from emulators.dialects.codex.hook_output import CodexHookResult

DECISIONS = ("accept", "acceptForSession", "decline", "cancel")
AMENDMENT = "acceptWithExecpolicyAmendment"
RETRY = "command failed; retry without sandbox?"
#: What the model is told of each decision but "accept".
REFUSALS = {"decline": "rejected by user", "cancel": "aborted by user", "error": "approval request failed"}


def refused(why: str) -> ToolOutcome:
    return ToolOutcome(why, failed=True, allowed=False)


class CodexToolRun(ToolRun):
    """One call. `validate`, the PreToolUse hooks and `authorize` may each end it, with an outcome, before it runs."""

    namespace: str | None = None
    #: Whether the newer models call it themselves, and not from a program.
    direct = False
    arguments = struct("Arguments", {})
    #: Its name for hooks, and the others that their matchers may use, if not the call's own name.
    hook_names: tuple[str, ...] = ()
    #: The argument that hooks see as `command`, in place of the whole input.
    command_key: str | None = None
    #: Whether a run that fails triggers the PostToolUse hooks too.
    hooks_see_failures = False

    def __init__(self, state: CodexToolState, call: Call) -> None:
        super().__init__(call)
        self.state, self.session, self.thread = state, state.session, state.session.thread
        self.settings, self.policy = self.thread.settings, self.thread.settings.policy
        #: The id of the model's item that holds the call.
        self.item_id = f"fc_{self.thread.ids.hex(24)}"
        #: Whether its command still runs, so that no PostToolUse hook does.
        self.in_background = False
        #: The outcome that has kept it from running, or from a second try.
        self._refusal: ToolOutcome | None = None

    def runs_beside_others(self) -> bool:
        return self.call.name in ("exec_command", "view_image")

    def announce(self) -> None:
        if self.settings.model_info.agents and not (self.direct or self.call.is_parallel):
            self.call.id = f"exec-{self.thread.ids.uuid4()}"
        self.thread.add_to_history(records.tool_call(self.item_id, self.call, self.namespace))
        self.thread.rollout.flush()

    def permit(self) -> ToolOutcome | None:
        if self.is_offered():
            self._refusal = self.validate() or self._run_pre_hooks() or self.authorize()
        else:
            self.call.rule = "the settings switch the tool off"
            self._refusal = refused(f"unsupported call: {self.namespace or ''}{self.call.name}")
        return self._refusal

    def finish(self, outcome: ToolOutcome) -> None:
        for_model = outcome.native or outcome.output
        if len(outcome.output) > 4 * self.settings.config.get("tool_output_token_limit", float("inf")):
            self.thread.record_use("tool_output_token_limit")
        if not (self._refusal or self.in_background) and (self.hooks_see_failures or not outcome.failed):
            results = self._run_hooks(
                "PostToolUse", tool_response=self.hook_response(outcome), tool_use_id=self.call.id
            )
            feedback = [one.reason for one in results if one.status in ("blocked", "stopped")]
            for_model = "\n\n".join(feedback) or for_model
        self.state.outputs[self.call] = for_model
        self.state.store_outputs()

    def is_offered(self) -> bool:
        """Whether the settings leave the model this tool."""
        config, name = self.settings.config, self.call.name
        if name == "request_user_input":
            return bool(config.get("tools", {}).get("experimental_request_user_input", {}).get("enabled", True))
        return name not in FEATURE_OF_TOOL or settings.feature(config, FEATURE_OF_TOOL[name])

    def validate(self) -> ToolOutcome | None:
        return self.check_input(self.arguments)

    def check_input(self, arguments: Schema) -> ToolOutcome | None:
        error = first_error(self.call.input, arguments)
        return ToolOutcome(f"failed to parse function arguments: {error}", failed=True) if error else None

    def authorize(self) -> ToolOutcome | None:
        """Applies the approval policy and the sandbox. Returns the outcome if the call must not run."""
        return None

    def hook_fields(self, event: str) -> Json:
        return {"tool_input": {"command": self.call.input[self.command_key]} if self.command_key else self.call.input}

    def hook_response(self, outcome: ToolOutcome) -> object:
        return outcome.native or outcome.output

    def approve(self, ask: Callable[[], ToolOutcome | None]) -> ToolOutcome | None:
        """Returns the refusal, if any, of the PermissionRequest hooks. If they do not decide, `ask` does."""
        results = self._run_hooks("PermissionRequest")
        if blocked := [one for one in results if one.status == "blocked"]:
            return refused(blocked[0].reason)
        if any(one.allows for one in results):
            return None
        if self.policy.reviewer != "user":
            self.session.process.unemulated("automatic review of a request for approval", "approvalsReviewer")
        return ask()

    def ask_client(self, method: str, key: object, params: Json) -> str:
        """Asks for approval, which `key` remembers for the session. Returns "accept" or a key of REFUSALS."""
        session, about = self.session, {"itemId": self.call.id, "startedAtMs": self.thread.ids.now()}
        try:
            answer = self.thread.ask(method, about | params, session.wait)
        except Interrupted:
            return "cancel"
        decision = "error" if answer is None else answer.get("decision")
        if isinstance(decision, dict) and isinstance(decision.get(AMENDMENT), dict):
            if isinstance(prefix := decision[AMENDMENT].get("execpolicy_amendment"), list) and prefix:
                self._allow_always([str(word) for word in prefix])
            decision = "accept"
        elif isinstance(decision, dict) and isinstance(rule := decision.get("applyNetworkPolicyAmendment"), dict):
            session.process.unemulated("amendment of the network policy", method)
            change = rule.get("network_policy_amendment")
            decision = "accept" if isinstance(change, dict) and change.get("action") == "allow" else "decline"
        elif answer is not None and decision not in DECISIONS:
            session.process.violation(f"the answer to {method} has no valid decision")
            decision = "error"
        elif decision == "acceptForSession":
            self.state.approved.add(key)
            decision = "accept"
        accepted, asked = decision == "accept", HookDetails(method, about | params)
        session.record_hook(method, "allow" if accepted else "deny", "" if accepted else str(decision), asked)
        if decision == "cancel":
            session.interrupt()
        return str(decision)

    def _allow_always(self, prefix: list[str]) -> None:
        self.policy.rules = (self.policy.rules or rules.CommandRules([], {})).allowing(prefix)
        try:
            rules.save_allowed(self.thread.client.home, prefix)
        except OSError as error:
            self.thread.warn(f"Failed to apply execpolicy amendment: {error}")

    def _run_pre_hooks(self) -> ToolOutcome | None:
        results = self._run_hooks("PreToolUse", tool_use_id=self.call.id)
        if blocked := [one for one in results if one.status == "blocked"]:
            why = f"blocked by PreToolUse hook: {blocked[0].reason.rstrip('.')}"
            name = (self.hook_names or (self.call.name,))[0]
            return refused(f"Command {why}" if self.command_key else f"Tool call {why}. Tool: {name}")
        updated = next((one.updated_input for one in results if one.updated_input is not None), None)
        if updated is None:
            return None
        if not isinstance(updated, dict) or (self.command_key and not isinstance(updated.get("command"), str)):
            return ToolOutcome("hook returned updatedInput without string field `command`", failed=True)
        self.call.input = self.call.input | {self.command_key: updated["command"]} if self.command_key else updated
        return self.validate()

    def _run_hooks(self, event: str, **more: object) -> "list[CodexHookResult]":
        names, hooks = self.hook_names or (self.call.name,), self.session.hooks
        fields = {"tool_name": names[0], **self.hook_fields(event), **more}
        return hooks.run(event, fields, names, f":{self.call.id}") if hooks else []


class UnsupportedCall(CodexToolRun):
    def validate(self) -> ToolOutcome | None:
        """Refuses the call, unless its step gives the `output` of a tool that is not emulated."""
        if "output" in self.call.step:
            return None
        if self.call.name in BUILT_IN_TOOLS.names:
            self.session.process.check_surface(BUILT_IN_TOOLS, [self.call.name], "the script")
        return refused(f"unsupported call: {self.call.name}")
