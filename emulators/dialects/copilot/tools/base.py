"""What every call goes through: its hooks, its permission, and its events."""

import os

from emulators import jsontext
from emulators.dialects.copilot import permissions
from emulators.dialects.copilot.client import UNAVAILABLE
from emulators.dialects.copilot.session import REJECTED, CopilotSession
from emulators.engine.events import Call, StopTurn, ToolOutcome
from emulators.engine.tools import ToolRun
from emulators.hints import Json

NO_USER = "Permission denied because no interactive user response was available."
NO_ANSWER = "Permission denied and could not request permission from user."
TYPE_NAMES: dict[type, str] = {str: "string", list: "array"}


class CopilotToolError(Exception):
    """The call fails with this message."""


class CopilotToolRun(ToolRun):
    """An outcome's `native` has more fields for its last event."""

    title = ""
    #: Whether the model has this tool.
    exists = False
    #: The type of each key of its input. An optional one ends in `?`.
    takes: tuple[tuple[str, type], ...] = ()

    def __init__(self, session: CopilotSession, call: Call) -> None:
        super().__init__(call)
        self.session, self.conversation, self.client = session, session.conversation, session.conversation.client

    # For a tool to override

    def intention(self) -> str | None:
        return None

    def about(self, started: bool) -> Json:
        """More fields for the model's request, or for the start of the call."""
        return {"toolTitle": self.title} if self.title else {}

    def request(self) -> Json | None:
        """What it needs permission for. It may raise CopilotToolError."""
        return None

    def paths(self) -> list[str]:
        """The paths that must be in a folder that it may use."""
        return []

    def act(self) -> ToolOutcome:
        raise NotImplementedError

    # Its events

    def invalid(self) -> str | None:
        for name, kind in self.takes:
            key = name.removesuffix("?")
            if key == name and key not in self.call.input:
                return f'"{key}": Required'
            if not isinstance(self.call.input.get(key, kind()), kind):
                return f'"{key}": Expected {TYPE_NAMES[kind]}'
        return None

    def announce(self) -> None:
        if self.session.options.streaming:
            data = {"toolCallId": self.call.id, "toolName": self.call.name, "toolType": "function"}
            self.session.count_streamed(text := jsontext.dumps(self.call.input))
            self.session.emit("assistant.tool_call_delta", data | {"inputDelta": text})

    def requested(self) -> Json:
        data = {"toolCallId": self.call.id, "name": self.call.name, "arguments": self.call.input, "type": "function"}
        intention = self.call.input.get("description") if self.invalid() else self.intention()
        data |= {"intentionSummary": intention} if intention else {}
        return data | (self.about(False) if self.exists else {})

    def started(self) -> Json:
        data = {"toolCallId": self.call.id, "toolName": self.call.name, "arguments": self.call.input}
        data |= {"turnId": self.session.place["turnId"], "model": self.session.model}
        return data | (self.about(True) if self.exists else {})

    def permit(self) -> ToolOutcome | None:
        session, call = self.session, self.call
        answer = session.hooks.fire(session, "preToolUse", {"toolName": call.name, "toolArgs": call.input}, call.id)
        call.input = answer.get("modifiedArgs", call.input)
        if "refusal" in answer:
            return _refused(answer["refusal"])
        if "ask" in answer:
            asked = {"kind": "hook", "toolName": call.name, "toolArgs": call.input, "hookMessage": answer["ask"]}
            unasked = f"Denied by preToolUse hook (unable to ask user for confirmation): {answer['ask']}"
            if refusal := _refused(unasked) if self.client.is_one_shot else self._ask(asked):
                return refusal
        if not self.exists:
            call.rule = "it is not among the tools"
            return _refused(f"Tool '{call.name}' does not exist.", "failure")
        try:
            if problem := self.invalid():
                raise CopilotToolError(problem)
            request = self.request()
        except CopilotToolError as error:
            return ToolOutcome(str(error), failed=True)
        approved = "allow" in answer or "ask" in answer  # then not even a rule that denies it counts
        return self._check(request) if request and not approved else None

    def _check(self, request: Json) -> ToolOutcome | None:
        session, options, call = self.session, self.session.options, self.call
        if request["kind"] != "read":
            answer = session.hooks.fire(session, "permissionRequest", _for_hooks(call, request))
            if "refusal" in answer or "allow" in answer:
                return _refused(answer["refusal"]) if "refusal" in answer else None
        if denying := permissions.rules_for(options.deny, request, session.cwd):
            call.rule, call.rule_source = denying[0], "--deny-tool"
            listed = ", ".join(f"`{rule}`" for rule in denying)
            return _refused(f"Permission to run this tool was denied due to the following rules: {listed}")
        if outside := permissions.outside(options, self.paths(), session.cwd):
            call.rule, prompt = "a path outside the allowed folders", {"kind": "path", "accessKind": request["kind"]}
            if request["kind"] == "read":
                prompt["readOnlyDirectories"] = [os.path.dirname(path) for path in outside]
            if refusal := self._ask(request, prompt | {"paths": outside}):
                return refusal
        if request["kind"] == "read" and not self.client.approves_reads:
            return None
        if permissions.is_allowed(options, request, session.cwd, self.client.is_one_shot):
            return None
        call.rule = "no rule allows it"
        return self._ask(request)

    def _ask(self, request: Json, prompt: Json | None = None) -> ToolOutcome | None:
        session, named = self.session, {"toolCallId": self.call.id}
        if request["kind"] == "shell" and not prompt:
            prompt = {key: request[key] for key in ("fullCommandText", "intention", "canOfferSessionApproval")}
            prompt |= {"kind": "commands", "commandIdentifiers": [request["fullCommandText"]]}
        asked = {"requestId": session.ids.uuid4(), "permissionRequest": request | named}
        asked |= {"promptRequest": (prompt or request) | named, "agentMode": "interactive", "permissionMode": "manual"}
        session.emit("permission.requested", asked | {"ownerSessionId": self.conversation.id})
        result = self.client.decide(asked, session.wait)
        session.emit("permission.completed", {"requestId": asked["requestId"], **named, "result": result})
        if result["kind"].startswith("approved"):
            self.call.rule = ""
            return None
        if result == UNAVAILABLE:
            return _refused(NO_USER if self.client.is_one_shot else NO_ANSWER)
        if feedback := result.get("feedback"):
            return _refused(f"The user rejected this tool call. User feedback: {feedback}")
        return _refused("The user rejected this tool call.", "rejected")

    def run(self) -> ToolOutcome:
        try:
            return self.act()
        except CopilotToolError as error:
            return ToolOutcome(str(error), failed=True)

    def finish(self, outcome: ToolOutcome) -> None:
        session, call, more = self.session, self.call, dict(outcome.native or {})
        good = more.pop("success", outcome.allowed and not outcome.failed)
        text, code = more.pop("content", outcome.output), more.pop("code", "failure")
        fields = {"toolName": call.name, "toolArgs": call.input}
        if good:
            more["result"] = {"content": text, "detailedContent": text} | more.get("result", {})
            result = {"resultType": "success", "textResultForLlm": text}
            answer = session.hooks.fire(session, "postToolUse", fields | {"toolResult": result})
            if added := answer.get("additionalContext"):
                heading = f'Tool "{call.name}" succeeded. Additional guidance from postToolUse hooks:'
                more["result"]["content"] += f"\n\n{heading}\n{added}"
        else:
            more["error"] = {"message": text, "code": code}
            if code == "failure":
                session.hooks.fire(session, "postToolUseFailure", fields | {"error": text})
        data = {"toolCallId": call.id, "model": session.model, **session.place, "rte": False, "success": good}
        session.emit("tool.execution_complete", data | more)
        if code == "rejected":
            raise StopTurn(REJECTED)


def _refused(message: str, code: str = "denied") -> ToolOutcome:
    return ToolOutcome(message, allowed=False, native={"code": code})


def _for_hooks(call: Call, request: Json) -> Json:
    name, given = call.name, call.input
    if request["kind"] == "shell":
        given = {"command": request["fullCommandText"]}
    elif request["kind"] == "write":
        name, given = "edit", {"file_path": request["fileName"], "diff": request["diff"]}
    return {"hookName": "permissionRequest", "toolName": name, "toolInput": given, "permissionSuggestions": []}
