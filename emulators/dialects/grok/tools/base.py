"""What all of grok's calls share: their updates, their hooks and the permission request."""

from emulators import jsontext
from emulators.dialects.grok import client, surface
from emulators.dialects.grok.hooks import GrokHookResult
from emulators.dialects.grok.permissions import GrokPermissions
from emulators.dialects.grok.session import GrokSession
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.tools import ToolRun
from emulators.hints import Json, Mapping, Step
from emulators.protocols import acp, validation
from emulators.protocols.jsonrpc import RpcError
from emulators.protocols.notation import schema
from emulators.runtime import waiting
from emulators.toolkit.rust import os_error

OPTION_KINDS = {"always-allow": "allow_always", "allow-edits-session": "allow_always", "allow-once": "allow_once"}
OPTION_KINDS |= {"reject-once": "reject_once", "reject-always": "reject_always"}
#: Each tool's input.
INPUTS: Mapping[str, Json] = {
    "run_terminal_command": {"command": str, "description": str},
    "read_file": {"target_file": str, "offset?": int, "limit?": int},
    "write": {"file_path": str, "content": str},
    "search_replace": {"file_path": str, "old_string": str, "new_string": str, "replace_all?": bool},
    "todo_write": {"merge?": bool, "todos": [{"id": str, "content?": str, "status?": str}]},
    "ask_user_question": {"questions": [{"question": str, "options": [{"label": str, "description": str}]}]},
    "use_tool": {"tool_name": str, "tool_input": dict},
}


class GrokToolRun(ToolRun):
    """As it is, a call of a tool that grok does not offer. An outcome's `native` has the last update's fields."""

    #: Its kind, its label and whether it only reads; the `variant` of its input.
    about = ("", "", False)
    variant = ""
    options: tuple[str, ...] = ("always-allow", "allow-once", "reject-once")

    def __init__(self, session: GrokSession, name: str, given: Json, step: Step) -> None:
        super().__init__(Call(f"call_{session.ids.hex(24)}", name, given, step))
        self.session, self.conversation = session, session.conversation
        self.view = self.conversation.client.view
        self._began = 0

    def describe(self) -> Json:
        """The fields that show the call once its input is known to be valid."""
        raise NotImplementedError

    def access(self) -> tuple[str, str]:
        """The kind of rule that applies, and what its pattern is tried on."""
        return "read", ""

    def execute(self) -> ToolOutcome:
        raise NotImplementedError

    def announce(self) -> None:
        call, index = self.call, len(self.session.turn.messages[-1].tools) - 1
        about = {"tool_call_id": call.id, "tool_index": index, "name": call.name}
        self.conversation.notice("tool_call_delta_chunk", **about, arguments_delta=jsontext.dumps(call.input))

    def permit(self) -> ToolOutcome | None:
        conversation, call = self.conversation, self.call
        if conversation.ending:
            return ToolOutcome("Tool execution cancelled due to an earlier call", allowed=False, native=False)
        shown = {"toolCallId": call.id, "title": call.name}
        fields = shown | {"rawInput": call.input} | self._meta({})
        conversation.update("tool_call", fields, shown | {"kind": "Other", "status": "Pending"})
        if problem := self._problem():
            text = f"Failed to parse arguments for tool `{call.name}`: {problem}\n\nYour original arguments:\n"
            return ToolOutcome(text + jsontext.dumps(call.input), failed=True, allowed=bool(self.variant))
        results = self._hook("PreToolUse")
        if results and results[-1].blocks:
            source, reason = results[-1].source, results[-1].reason
            message = f"`{self._hook_name}` blocked by {source}: {reason}"
            conversation.kept_notice("hook_annotation", {"message": message, "kind": "tool_outcome"})
            return ToolOutcome(f"Hook denied: {reason}", allowed=False)
        call.input = next((result.input for result in reversed(results) if result.input is not None), call.input)
        if problem := self._problem():
            return ToolOutcome(f"Hook denied: its updatedInput is not valid: {problem}", allowed=False)
        self.session.added_context += [result.context for result in results]
        asking = next(({"hookName": one.name, "reason": one.reason} for one in results if one.decision == "ask"), None)
        return self._decide(asking)

    def _problem(self) -> str:
        name, given = self.call.name, self.call.input
        if not self.variant:
            self.session.process.check_surface(surface.TOOLS, {name} & set(self.conversation.tools), "the script")
            return f"Tool not found: {name}"
        for one in validation.mismatches(given, schema(INPUTS[name], null_optionals=True)):
            return validation.serde_text(one)
        for key in given.keys() - {key.removesuffix("?") for key in INPUTS[name]}:
            self.session.process.unemulated(f"the input {key} of {name}", "the script")
        return ""

    def _decide(self, asking: Json | None) -> ToolOutcome | None:
        conversation, call = self.conversation, self.call
        fields = {"toolCallId": call.id, "locations": [], **self.describe()}
        fields["rawInput"] = {"variant": self.variant, **call.input, **fields.get("rawInput", {})}
        fields |= self._meta(fields.pop("input", {}))
        conversation.notice("pending_interaction", tool_call_id=call.id, kind="permission")
        conversation.update("tool_call_update", fields, {"toolCallId": call.id, "status": None})
        verdict = GrokPermissions(conversation).verdict(*self.access(), asking is not None)
        call.rule, call.rule_source = verdict.rule, verdict.source
        choice = self._ask(fields, asking) if verdict.action == "ask" else verdict.action
        conversation.notice("interaction_resolved", tool_call_id=call.id)
        if choice == "allow":
            return None
        if choice == "deny":
            self._hook("PermissionDenied")
            return ToolOutcome(f"Tool `{call.name}` was not executed: {verdict.denial}", allowed=False)
        why = f"User {choice} the execution"
        if choice == "cancelled":
            conversation.ending = client.cancelled("PermissionCancelled", "permission_cancelled", "user")
        else:
            self._hook("PermissionDenied")
            about, details = {"tool_name": call.name, "reason": why}, f"{call.name}: {why}"
            conversation.ending = client.cancelled("PermissionRejected", "permission_rejected", "user", details, about)
        return ToolOutcome(f"{why} for tool `{call.name}`", allowed=False)

    def _ask(self, fields: Json, asking: Json | None) -> str:
        """Returns "allow", "rejected" or "cancelled"."""
        prompt = {"notificationType": "permission_prompt", "message": "Tool permission requested", "level": "info"}
        self.session.hook("Notification", prompt, "permission_prompt")
        if not self.view:  # the one-shot modes answer for the user
            return "allow" if self.conversation.always_approves else "cancelled"
        shown = {key: value for key, value in fields.items() if key not in ("content", "locations")}
        if asking:
            shown["title"] += f" — hook '{asking['hookName']}' asks: {asking['reason']}".removesuffix(": ")
        options = [{"optionId": id, "name": id.replace("-", " "), "kind": OPTION_KINDS[id]} for id in self.options]
        try:
            option = self.view.ask_permission(shown, options, self.session.wait, asking and {"hookAsk": asking})
        except RpcError:
            return "rejected"
        except waiting.Interrupted:
            self.session.check()
            return "cancelled"
        if option["optionId"] == "allow-edits-session":
            self.conversation.allows_edits = True
        elif option["kind"].endswith("always"):
            self.session.process.unemulated(f"remembering the answer {option['optionId']}", "a permission request")
        return "allow" if option["kind"].startswith("allow") else "rejected"

    def run(self) -> ToolOutcome:
        self._began = self.session.ids.now()
        try:
            outcome = self.execute()
        except OSError as error:
            outcome = self.broken(f"IO Error: {os_error(error)}")
        except RpcError as error:
            outcome = self.broken("Terminal error: " * (self.variant == "Bash") + f"IO Error: {error}")
        return self._after(outcome)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        self._began = self.session.ids.now()
        return self._after(self.scripted(output, failed))

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        return self.broken(output) if failed else result(output, {"type": "Text", "text": output})

    def broken(self, message: str) -> ToolOutcome:
        raw = {"error": "tool_execution_failed", "message": message}
        return result(f"Tool `{self.call.name}` failed: {message}", raw, failed=True)

    def _after(self, outcome: ToolOutcome) -> ToolOutcome:
        raw, about = outcome.native["rawOutput"], {"durationMs": self.session.ids.now() - self._began}
        if "error" in raw or raw.get("is_error"):
            error = raw.get("message") or f"Failed to call {raw['tool_name']}: {outcome.output}"
            results = self._hook("PostToolUseFailure", error=error, isInterrupt=False, **about)
        else:
            about |= {"toolResultTruncated": False, "isBackgrounded": False}
            results = self._hook("PostToolUse", toolResult=raw, **about)
        self.session.added_context += [text for one in results for text in (one.reason, one.context)]
        return outcome

    def finish(self, outcome: ToolOutcome) -> None:
        if outcome.native is not False:
            fields = outcome.native or {"status": "failed", "content": [acp.tool_text(outcome.output)]}
            about = {"toolCallId": self.call.id, "status": fields["status"].capitalize()}
            self.conversation.update("tool_call_update", {"toolCallId": self.call.id, **fields}, about)

    @property
    def _hook_name(self) -> str:
        return str(self.call.input["tool_name"]) if self.call.name == "use_tool" else self.call.name

    def _hook(self, event: str, **more: object) -> list[GrokHookResult]:
        fields = {"toolName": self._hook_name, "toolUseId": self.call.id, "toolInput": self.call.input}
        return self.session.hook(event, fields | {"toolInputTruncated": False, **more}, self._hook_name)

    def _meta(self, given: Json) -> Json:
        kind, label, reads = self.about
        tool = {"version": 1, "name": self.call.name, "kind": kind, "label": label, "read_only": reads}
        tool["namespace"] = "opencode" if kind == "write" else "grok_build"
        return {"_meta": {"x.ai/tool": tool | ({"input": given} if given else {})}} if kind else {}


def result(text: str, raw: Json, *, failed: bool = False, content: list[Json] | None = None) -> ToolOutcome:
    """The content is the text unless it is given."""
    content = [acp.tool_text(text)] if content is None else content
    fields: Json = {"status": "failed" if failed else "completed", "rawOutput": raw}
    return ToolOutcome(text, failed=failed, native=fields | ({"content": content} if content else {}))
