"""The output format streaming-messages-json, which has the shapes of the Messages API."""

from emulators import jsontext
from emulators.dialects.grok import models
from emulators.dialects.grok.client import TurnEnding
from emulators.dialects.grok.printer import GrokPrinter, spent
from emulators.engine.process import Process
from emulators.hints import Json

TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class GrokMessagePrinter(GrokPrinter):
    def __init__(self, process: Process, form: str, schema: Json | None) -> None:
        super().__init__(process, form, schema)
        #: The blocks of the model's message and the results of its calls, until they are printed.
        self._blocks: list[Json] = []
        self._results: list[Json] = []
        self._usage: Json = {}
        self._messages = 0
        self._begun = False

    def show(self, frame: Json) -> None:
        kind = frame["type"]
        if kind in ("text", "thought", "usage") and (self._usage or self._results):
            self._flush("end_turn")
        if kind in ("text", "thought"):
            key = "text" if kind == "text" else "thinking"
            if not self._blocks or self._blocks[-1]["type"] != key:
                self._blocks.append({"type": key, key: ""} | ({} if kind == "text" else {"signature": ""}))
            self._blocks[-1][key] += frame["data"]
        elif kind == "usage":
            self._usage = frame["usage"]
        elif kind == "tool_call":
            call = {"id": frame["toolCallId"], "name": frame["toolName"], "input": frame["rawInput"]}
            self._blocks.append({"type": "tool_use", **call})
        elif kind == "tool_call_update" and frame["status"] in ("completed", "failed"):
            self._flush_message("tool_use")
            content = jsontext.dumps(frame["rawOutput"] or frame["content"])
            result = {"tool_use_id": frame["toolCallId"], "content": content}
            self._results.append({"type": "tool_result", **result, "is_error": frame["status"] == "failed"})

    def show_end(self, end: TurnEnding, limited: bool) -> None:
        self._flush(end.reason)
        answer = self.answer()
        if limited:
            self._result(end, "error_max_turns", errors=["Reached the maximum number of turns"])
        elif end.reason != "end_turn":
            self._result(end, "error_during_execution", errors=[end.reason])
        elif "structuredOutputError" in answer:
            self._result(end, "error_max_structured_output_retries", errors=[answer["structuredOutputError"]])
        else:
            structured = {"structured_output": answer["structuredOutput"]} if answer else {}
            self._result(end, "success", result=self.last_text, **structured)

    def show_error(self, message: str, end: TurnEnding | None = None) -> None:
        self._flush(None)
        self._result(end or TurnEnding(), "error_during_execution", errors=[message], stop_reason=None)

    def _flush_message(self, reason: str | None) -> None:
        if self._blocks and self.conversation:
            message: Json = {"id": f"msg_{self._messages}", "type": "message", "role": "assistant"}
            message |= {"content": self._blocks, "model": self.conversation.model}
            message |= {"stop_reason": reason, "stop_sequence": None}
            message["usage"] = {key: self._usage.get(key, 0) for key in TOKENS}
            self._line({"type": "assistant", "message": message, "parent_tool_use_id": None})
            self._messages += 1
        self._blocks, self._usage = [], {}

    def _flush(self, reason: str | None) -> None:
        self._flush_message(reason)
        if self._results:
            message = {"role": "user", "content": self._results}
            self._line({"type": "user", "message": message, "parent_tool_use_id": None})
        self._results = []

    def _result(self, end: TurnEnding, subtype: str, **fields: object) -> None:
        used = spent(end)
        usage = {key: used.get("usage", {}).get(key, 0) for key in TOKENS}
        more = {"webSearchRequests": 0, "costUSD": 0.0, "contextWindow": models.WINDOW}
        by_model = {
            model: {key: value for key, value in tokens.items() if key != "modelCalls"} | more
            for model, tokens in used.get("modelUsage", {}).items()
        }
        frame: Json = {"type": "result", "subtype": subtype, "is_error": subtype != "success"}
        frame |= {"duration_ms": end.elapsed, "duration_api_ms": end.elapsed, "num_turns": used.get("num_turns", 0)}
        frame |= {"stop_reason": end.reason, "total_cost_usd": 0.0, "modelUsage": by_model}
        self._line(frame | {"usage": usage | {"server_tool_use": {"web_search_requests": 0}}, **fields})

    def _line(self, frame: Json) -> None:
        if not self._begun:
            self._begun = True
            self._line({"type": "system", "subtype": "init", "apiKeySource": "user", **self._init()})
        session = self.conversation.id if self.conversation else self.about.setdefault("id", self.process.ids.uuid7())
        self.wire.send(frame | {"session_id": session, "uuid": self.process.ids.uuid4()})

    def _init(self) -> Json:
        if not (conversation := self.conversation):
            empty: Json = {key: [] for key in ("tools", "slash_commands", "mcp_servers", "skills")}
            return self.about | {"permissionMode": "default", **empty}
        mode = conversation.settings.arguments.get("--permission-mode") or "default"
        servers = conversation.servers.connections.values() if conversation.servers else ()
        return {
            "model": conversation.model,
            "cwd": conversation.cwd,
            "permissionMode": "bypassPermissions" if conversation.always_approves else mode,
            "tools": conversation.tools,
            "slash_commands": conversation.commands,
            "mcp_servers": [{"name": server.name, "status": server.status} for server in servers],
            "skills": list(conversation.skills),
        }
