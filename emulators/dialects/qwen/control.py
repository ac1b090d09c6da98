"""The two-way protocol of `--input-format stream-json`."""

from __future__ import annotations

import os

from emulators import jsontext
from emulators.dialects.qwen import catalogue, flags, surface
from emulators.dialects.qwen.calls import SHELL
from emulators.dialects.qwen.results import QwenResult, refused
from emulators.dialects.qwen.stream import StreamSession
from emulators.engine.events import Call, Prompt
from emulators.errors import EmulatorError, Refusal
from emulators.hints import TYPE_CHECKING, Json
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.qwen.tools import QwenToolRun

EFFORTS = ("low", "medium", "high", "xhigh", "max")
ABILITIES = """handle_can_use_tool set_permission_mode set_model set_effort get_context_usage get_available_models
    get_usage_info handle_mcp_message"""
NEVER_ASKS = "for which qwen waits for ever unless `initialize` came first"


class ControlError(Exception):
    """Answers a control request with an error."""


class QwenControl:
    def __init__(self, session: StreamSession) -> None:
        self.session, self.chat, self.process = session, session.chat, session.process
        #: Control requests work only if the first line was one. None until that has come.
        self._controlled: bool | None = None
        self._begun = False
        self._answers: dict[str, Json] = {}
        self._answer_seconds = 60.0
        session.asks = self._ask

    def serve(self, prompt: str) -> int:
        if prompt:
            self._receive({"type": "user", "message": {"content": prompt}})
        for lines in self.process.batches():
            frames = [self._parse(line) for line in lines if line.strip()]
            if self._controlled is None and frames[1:] and frames[0]["type"] == frames[1]["type"] == "user":
                self.process.unemulated("the late turn of a first prompt that others follow at once", "stdin")
            for frame in frames:
                self._receive(frame)
        self.session.join()
        return 0

    def _parse(self, line: str) -> Json:
        try:
            frame = jsontext.loads(line)
            if isinstance(frame, dict) and isinstance(frame.get("type"), str):
                return frame
            problem = 'Missing required "type" field' if isinstance(frame, dict) else "Parsed value is not an object"
        except ValueError:
            problem = "Failed to parse stream-json line"
        self.process.violation(f"{problem}: {line[:200]}")
        raise Refusal(f"An unexpected critical error occurred:\nError: {problem}")

    def _receive(self, frame: Json) -> None:
        kind = frame["type"]
        body = frame.get({"user": "message", "control_request": "request"}.get(kind, "response"))
        if kind == "control_cancel_request":
            return
        if kind not in ("user", "control_request", "control_response") or not isinstance(body, dict):
            self.process.violation(f"a frame that qwen ignores: {jsontext.dumps(frame)[:200]}")
        elif kind == "control_response":
            self._answers[str(body.get("request_id"))] = body
            waiting.wake()
        elif kind == "user":
            self._controlled = bool(self._controlled)
            self._begin()
            if text := _text(body.get("content")):
                self.session.start(Prompt(text))
        elif self._controlled or (self._controlled is None and body.get("subtype") == "initialize"):
            self._controlled = True
            self._answer(frame.get("request_id"), body)
        else:
            self.process.violation("qwen answers no control request unless the first line is `initialize`")

    def _begin(self) -> None:
        if not self._begun:
            self._begun = True
            self.session.begin()

    def _answer(self, id: object, request: Json) -> None:
        subtype = str(request.get("subtype"))
        try:
            response = {"subtype": "success", "request_id": id, "response": self._result(subtype, request)}
        except ControlError as error:
            response = {"subtype": "error", "request_id": id, "error": str(error)}
        self.process.wire.send({"type": "control_response", "response": response})
        if subtype == "interrupt":
            self.session.interrupt()
        self._begin()

    def _result(self, subtype: str, request: Json) -> Json:
        chat = self.chat
        result: Json = {"subtype": subtype}
        match subtype:
            case "initialize":
                return result | self._initialize(request)
            case "interrupt":
                return result
            case "supported_commands":
                return result | {"commands": catalogue.COMMANDS}
            case "mcp_server_status":
                return result | {"status": {}}  # it lists only the servers inside the client
            case "set_effort":
                return result | self._set_effort(request.get("effort"))
            case "set_model":
                if not isinstance(model := request.get("model"), str) or not model.strip():
                    raise ControlError("Invalid model specified for set_model request")
                chat.model = model
                return result | {"model": model}
            case "set_permission_mode":
                if (mode := request.get("mode")) not in flags.MODES:
                    raise ControlError(f"Invalid permission mode: {mode}. Valid values are: {', '.join(flags.MODES)}")
                chat.mode = str(mode)
                return {"status": "updated", "mode": mode}
        if subtype in surface.REQUESTS.names:
            self.process.check_surface(surface.REQUESTS, [subtype])
            raise ControlError(f"agentemu: {subtype} is not emulated")
        self.process.violation(f"unknown control request {subtype}")
        raise ControlError(f"Unknown control request subtype: {subtype}")

    def _initialize(self, request: Json) -> Json:
        given = [f"initialize.{key}" for key, value in request.items() if value and key != "subtype"]
        self.process.check_surface(surface.REQUESTS, given)
        self.chat.absent, self.chat.agents = ["enter_plan_mode", "exit_plan_mode", "record_artifact"], []
        match request:
            case {"timeout": {"canUseTool": int(limit) | float(limit)}} if limit > 0:
                self._answer_seconds = limit / 1000
        if isinstance(request.get("mcpServers"), dict):
            self.chat.given_servers = request["mcpServers"]
        abilities = {f"can_{name}": True for name in ABILITIES.split()} | {"can_handle_hook_callback": False}
        effort = {"effort_status": self._set_effort(request["effort"])} if request.get("effort") else {}
        return {"session_id": self.session.id, "capabilities": abilities, **effort}

    def _set_effort(self, effort: object) -> Json:
        if effort not in EFFORTS:
            raise ControlError(f"Invalid effort value. Supported: {', '.join(EFFORTS)}")
        self.chat.effort = str(effort)
        return {"effort": effort, "applied": True, "override": None}

    def _ask(self, tool: QwenToolRun) -> QwenResult | None:
        """As on qwen, the answer's `updatedInput` does not change what runs."""
        call, id = tool.call, self.session.ids.uuid4()
        if not self._controlled:
            raise EmulatorError(f"{call.name} needs approval, {NEVER_ASKS}")
        request = {"subtype": "can_use_tool", "tool_name": call.name, "tool_use_id": call.id, "input": call.input}
        request |= {"permission_suggestions": _suggestions(call), "blocked_path": None}
        self.process.wire.send({"type": "control_request", "request_id": id, "request": request})
        try:
            with waiting.WaitingFor("an answer to its request can_use_tool"):
                self.session.wait(lambda: id in self._answers or self.process.input_ended, self._answer_seconds)
        except waiting.Interrupted:
            self._answers[id] = {"subtype": "error", "error": "Request aborted"}
        match self._answers.pop(id, None):
            case {"subtype": "success", "response": {"behavior": "allow"}}:
                return None
            case {"subtype": "success", "response": {"message": str(reason)}} if reason:
                pass
            case {"subtype": "error", "error": error}:
                reason = f"Error: {error}"
            case None:
                reason = "Error: Input closed" if self.process.input_ended else "Error: Control request timeout"
            case _:
                reason = "User did not allow tool call"
        return refused(f"[Operation Cancelled] Reason: {reason}", is_denial=False)


def _text(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = (block for block in content if isinstance(block, dict))
    texts = (block.get("text") if block.get("type") == "text" else jsontext.dumps(block) for block in blocks)
    return "\n".join(text for text in texts if text and isinstance(text, str))


def _suggestions(call: Call) -> list[Json]:
    if call.name == SHELL:
        label, about, noun = "Command", f"Execute: {call.input['command']}", "command execution"
    elif call.name in ("write_file", "edit"):
        label, about, noun = "Edit", f"Edit file: {os.path.basename(call.input['file_path'])}", "file edit"
    elif call.name.startswith("mcp__"):
        label, about, noun = "MCP Call", call.name[5:].replace("__", ": ", 1), "MCP server call"
    else:
        label, about, noun = "Info Request", f"Confirm {catalogue.names_of(call.name)[2]}", "information request"
    found = [("allow", f"Allow {label}", about), ("deny", "Deny", f"Block this {noun}")]
    if label == "Edit":
        found.append(("modify", "Review Changes", "Review the proposed changes"))
    return [dict(zip(("type", "label", "description"), one, strict=True)) for one in found]
