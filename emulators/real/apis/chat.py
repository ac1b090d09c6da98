"""Reads requests and writes responses of OpenAI's Chat Completions API."""

import time
from collections.abc import Callable

from emulators import jsontext
from emulators.engine.events import Block, Call, Failure, Usage
from emulators.protocols.service_schemas import strict_error
from emulators.real.apis.reply import Reply, new_id
from emulators.real.apis.responses import text_of
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.toolkit.chat_service import FINISH_REASONS, ChatError
from emulators.types import Json

#: For each kind of block: the key of its text in a delta.
KEYS = {"text": "content", "reasoning": "reasoning_content"}


def read(body: Json, session: str, prompts_in: Callable[[Json], list[HistoryPrompt]]) -> ModelRequest:
    """What every CLI's request says. `prompts_in` finds the prompts in one message of the user's."""
    request = ModelRequest(session, body["model"], effort=body.get("reasoning_effort"))
    request.tools = {tool["function"]["name"]: tool["function"] for tool in body.get("tools", []) if "function" in tool}
    request.schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    for message in body["messages"]:
        if message["role"] == "assistant":
            request.answered = len(request.prompts)
        elif message["role"] == "tool":
            request.results[message["tool_call_id"]] = ModelToolResult(text_of(message["content"]))
        elif message["role"] == "user":
            request.prompts += prompts_in(message)
        else:
            request.system += text_of(message["content"])
    return request


class ChatReply(Reply):
    call_prefix = "call"
    _head_fields: Json | None = None

    def open(self, usage: Usage) -> None:
        if self._head_fields is None:
            self._head_fields = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": self.model}
            self._message: Json = {"role": "assistant", "content": ""}
            self._finish_reason = "stop"
            self._delta(dict(self._message))

    def hold(self) -> None:
        self.open(Usage())

    def begin(self, block: Block) -> None:
        """This API does not mark where a block begins."""

    def add(self, block: Block, piece: str) -> None:
        key = KEYS[block.kind]
        self._message[key] = self._message.get(key, "") + piece
        self._delta({key: piece})

    def end(self, block: Block) -> None:
        """Nor where it ends."""

    def call(self, call: Call) -> None:
        calls = self._message.setdefault("tool_calls", [])
        function = {"name": call.name, "arguments": jsontext.dumps(call.input)}
        calls.append({"index": len(calls), "id": call.id, "type": "function", "function": function})
        self._delta({"tool_calls": calls[-1:]})
        self._finish_reason = "tool_calls"

    def close(self, usage: Usage) -> None:
        tokens = {
            "prompt_tokens": usage.total - usage.output,
            "completion_tokens": usage.output,
            "total_tokens": usage.total,
            "prompt_tokens_details": {"cached_tokens": usage.cache_read},
        }
        if not self.body.get("stream"):
            choice = {"index": 0, "message": self._message, "finish_reason": self._finish_reason}
            whole = {**(self._head_fields or {}), "object": "chat.completion", "choices": [choice], "usage": tokens}
            return self._whole(200, jsontext.dumps(whole))
        self._delta({}, self._finish_reason)
        self._chunk(choices=[], usage=tokens)
        self._data("[DONE]")
        return self.finish()

    def schema_error(self, schema: Json) -> str | None:
        wanted = self.body.get("response_format", {}).get("json_schema", {})
        return strict_error(schema, wanted["name"]) if wanted.get("strict") else None

    def refuse(self, failure: Failure, retry: bool) -> None:
        if failure.kind in FINISH_REASONS:
            self.open(Usage())
            self._finish_reason = FINISH_REASONS[failure.kind]
            return self.close(Usage())
        error = ChatError(failure, self.model)
        if self.opened:
            self._data(error.body)
            return self.finish()
        # The first cuts a client's waits short, and the second makes a client retry whatever the status.
        headers = {"retry-after-ms": "1"} if error.retryable else {}
        return self._whole(error.status, error.body, headers | ({"x-should-retry": "true"} if retry else {}))

    def _delta(self, delta: Json, finish_reason: str | None = None) -> None:
        self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _chunk(self, **fields: object) -> None:
        if self.body.get("stream"):
            self._data(jsontext.dumps({**(self._head_fields or {}), "object": "chat.completion.chunk", **fields}))

    def _data(self, text: str) -> None:
        self._stream(f"data: {text}\n\n")
