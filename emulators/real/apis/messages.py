"""Reads requests and writes responses of Anthropic's Messages API."""

from collections.abc import Callable

from emulators import jsontext
from emulators.engine.events import Block, Call, Failure, Usage
from emulators.protocols.service_schemas import messages_error
from emulators.real.apis.reply import Reply, new_id
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.toolkit.service import STOP_REASONS, ServiceError, limit_headers
from emulators.types import Json

#: For each kind of block: its type, which is also the key of its text.
TYPES = {"text": "text", "reasoning": "thinking"}
SIGNATURE = "c2ln"


def blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content: str | list[Json] | None) -> str:
    return "\n".join(block["text"] for block in blocks(content) if block["type"] == "text")


def read(body: Json, session: str, prompts_in: Callable[[Json], list[HistoryPrompt]]) -> ModelRequest:
    """What every CLI's request says. `prompts_in` finds the prompts in one message that is not the model's."""
    request = ModelRequest(session, body["model"], system=text_of(body.get("system")))
    request.tools = {tool["name"]: tool for tool in body.get("tools", []) if "name" in tool}
    request.effort = body.get("output_config", {}).get("effort")
    request.schema = request.tools.get("StructuredOutput", {}).get("input_schema")
    for message in body["messages"]:
        if message["role"] == "assistant":
            request.answered = len(request.prompts)
            continue
        request.effort = message.get("output_config", {}).get("effort", request.effort)
        request.prompts += prompts_in(message)
        for block in blocks(message["content"]):
            if block["type"] == "tool_result":
                result = ModelToolResult(text_of(block.get("content")), bool(block.get("is_error")))
                request.results[block["tool_use_id"]] = result
    return request


def _tokens(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input,
        "output_tokens": usage.output,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write,
    }


class MessagesReply(Reply):
    call_prefix = "toolu"

    def open(self, usage: Usage) -> None:
        if self.opened:
            return
        self._content: list[Json] = []
        self._stop = "end_turn"
        self._details: Json = {}
        self._message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": self.model}
        so_far = _tokens(usage) | {"output_tokens": min(1, usage.output)}
        empty: Json = {"content": [], "stop_reason": None, "stop_sequence": None, "usage": so_far}
        self._event("message_start", message=self._message | empty)

    def begin(self, block: Block) -> None:
        kind = TYPES[block.kind]
        self._start({"type": kind, kind: ""} | ({"signature": ""} if kind == "thinking" else {}))

    def add(self, block: Block, piece: str) -> None:
        kind = TYPES[block.kind]
        self._delta({"type": f"{kind}_delta", kind: piece})

    def end(self, block: Block) -> None:
        kind = TYPES[block.kind]
        whole = {"type": kind, kind: block.text}
        if kind == "thinking":
            self._delta({"type": "signature_delta", "signature": SIGNATURE})
            whole["signature"] = SIGNATURE
        self._finish_block(whole)

    def call(self, call: Call) -> None:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        self._start(block)
        self._delta({"type": "input_json_delta", "partial_json": jsontext.dumps(call.input)})
        self._finish_block(block | {"input": call.input})
        self._stop = "tool_use"

    def close(self, usage: Usage) -> None:
        stop: Json = {"stop_reason": self._stop, "stop_sequence": None, **self._details}
        if self.body.get("safeguards"):  # the service's check of each call finds nothing
            calls = (block["id"] for block in self._content if block["type"] == "tool_use")
            checked = {id: {"type": "evaluated", "outcome": "not_flagged"} for id in calls}
            stop["safeguard_results"] = [
                {"type": "dangerous_tool_use", "status": {"type": "available", "tool_uses": checked}}
            ]
        if not self.body.get("stream"):
            whole: Json = {**self._message, **stop, "content": self._content, "usage": _tokens(usage)}
            return self._whole(200, jsontext.dumps(whole))
        self._event("message_delta", delta=stop, usage=_tokens(usage))
        self._event("message_stop")
        return self.finish()

    def schema_error(self, schema: Json) -> str | None:
        return messages_error(schema)

    def refuse(self, failure: Failure, retry: bool) -> None:
        if failure.kind in STOP_REASONS:
            return self._stop_early(failure)
        error = ServiceError(failure, self.model)
        if self.opened:
            self._event("error", error={"type": error.type, "message": error.message})
            return self.finish()
        # The first cuts a client's waits short, and the second makes a client retry whatever the status.
        headers = {"retry-after-ms": "1"} if error.retryable else {}
        headers |= limit_headers(failure) | ({"x-should-retry": "true"} if retry else {})
        return self._whole(error.status, error.body, headers)

    def _stop_early(self, failure: Failure) -> None:
        self.open(Usage())
        self._stop = failure.kind
        if failure.kind == "refusal" and failure.message:
            self._details = {"stop_details": {"type": "refusal", "category": None, "explanation": failure.message}}
        self.close(Usage())

    def _event(self, kind: str, /, **fields: object) -> None:
        if self.body.get("stream"):
            super()._event(kind, **fields)

    def _start(self, block: Json) -> None:
        self._event("content_block_start", index=len(self._content), content_block=block)

    def _delta(self, delta: Json) -> None:
        self._event("content_block_delta", index=len(self._content), delta=delta)

    def _finish_block(self, block: Json) -> None:
        self._event("content_block_stop", index=len(self._content))
        self._content.append(block)
