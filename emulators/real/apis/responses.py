"""Writes responses of OpenAI's Responses API."""

import time

from emulators import jsontext
from emulators.engine.events import Block, Call, Failure, Usage
from emulators.protocols.service_schemas import strict_error
from emulators.real.apis.reply import Reply, new_id
from emulators.toolkit import chat_service
from emulators.types import Json

#: Status, code and message. Without a status it comes as an event.
REFUSALS: dict[str, tuple[int | None, str, str]] = {
    **chat_service.REFUSALS,
    "context_length": (None, "context_length_exceeded", "Your input exceeds the context window of this model."),
    "usage_limit": (429, "usage_limit_reached", "The usage limit has been reached."),
    "refusal": (400, "cyber_policy", "This request was refused under the usage policies."),
}


def text_of(content: str | list[Json] | None, glue: str = "\n") -> str:
    return content if isinstance(content, str) else glue.join(part["text"] for part in content or [] if "text" in part)


class ResponsesReply(Reply):
    call_prefix = "call"

    def open(self, usage: Usage) -> None:
        if not self.opened:
            self._response = {"id": new_id("resp"), "model": self.model}
            self._items = 0
            self._event("response.created", response=self._response)

    def hold(self) -> None:
        self.open(Usage())  # steering cuts only a response that has begun

    def begin(self, block: Block) -> None:
        self._item: Json
        if block.kind == "reasoning":
            self._item = {"type": "reasoning", "id": new_id("rs"), "summary": []}
        else:
            phase = "final_answer" if block.final else "commentary"
            self._item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": [], "phase": phase}
        self._event("response.output_item.added", output_index=self._items, item=self._item)
        if block.kind == "reasoning":
            self._of_item("reasoning_summary_part.added", summary_index=0, part={"type": "summary_text", "text": ""})

    def add(self, block: Block, piece: str) -> None:
        if block.kind == "reasoning":
            self._of_item("reasoning_summary_text.delta", summary_index=0, delta=piece)
        else:
            self._of_item("output_text.delta", content_index=0, delta=piece)

    def end(self, block: Block) -> None:
        if block.kind == "reasoning":
            self._of_item("reasoning_summary_text.done", summary_index=0, text=block.text)
            summary = [{"type": "summary_text", "text": block.text}]
            self._done(self._item | {"summary": summary, "encrypted_content": "opaque"})
        else:
            self._done(self._item | {"content": [{"type": "output_text", "text": block.text}]})

    def call(self, call: Call) -> None:
        """A name may be `NAMESPACE/NAME`. A tool whose input is text, and not a mapping, is a custom one."""
        namespace, _, name = call.name.rpartition("/")
        item: Json = {"id": new_id("fc"), "call_id": call.id, "name": name, "status": "completed"}
        if namespace:
            item["namespace"] = namespace
        if isinstance(call.input, str):
            self._done(item | {"type": "custom_tool_call", "input": call.input})
        else:
            self._done(item | {"type": "function_call", "arguments": jsontext.dumps(call.input)})

    def close(self, usage: Usage) -> None:
        self._complete(usage, usage.total)

    def close_full(self, usage: Usage, window: int) -> None:
        self._complete(usage, window, end_turn=False)

    def _complete(self, usage: Usage, total: int, **more: object) -> None:
        tokens = {
            "input_tokens": usage.total - usage.output,
            "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": total,
        }
        self._event("response.completed", response={**self._response, "status": "completed", "usage": tokens, **more})
        self.finish()

    def schema_error(self, schema: Json) -> str | None:
        wanted = self.body["text"]["format"]
        return strict_error(schema, wanted["name"]) if wanted.get("strict") else None

    def refuse(self, failure: Failure, retry: bool) -> None:
        if failure.kind == "max_tokens":
            self.open(Usage())
            cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
            self._event("response.incomplete", response=self._response | cut)
            return self.finish()
        status, code, message = REFUSALS[failure.kind]
        message = failure.message or message.replace("{model}", self.model)
        if status and not self.opened:
            kind = "server_error" if status >= 500 else "invalid_request_error"
            param = "text.format.schema" if failure.kind == "invalid_schema" else None
            error: Json = {"message": message, "type": kind, "param": param, "code": code}
            if failure.kind == "usage_limit":
                error["type"] = code
                if failure.resets_in is not None:
                    error["resets_at"] = int(time.time() + failure.resets_in)
            return self._whole(status, jsontext.dumps({"error": error}))
        self.open(Usage())
        failed = {"status": "failed", "error": {"code": code, "message": message}}
        self._event("response.failed", response=self._response | failed)
        return self.finish()

    def _of_item(self, kind: str, /, **fields: object) -> None:
        self._event(f"response.{kind}", item_id=self._item["id"], output_index=self._items, **fields)

    def _done(self, item: Json) -> None:
        self._event("response.output_item.done", output_index=self._items, item=item)
        self._items += 1
