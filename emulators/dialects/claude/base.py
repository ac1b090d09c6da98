"""What the main agent and subagents both do: write their messages as frames to the client and as session rows."""

from __future__ import annotations

import os

from emulators import jsontext
from emulators.dialects.claude import frames, models
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.store import ClaudeStore
from emulators.engine.events import Block, Call, Failure, Message, Turn
from emulators.hints import TYPE_CHECKING, Json, Step

if TYPE_CHECKING:
    from emulators.dialects.claude.tools.run import ClaudeToolRun

#: A Stop or SubagentStop hook that blocks this often in one turn is overruled.
MAX_STOP_BLOCKS = 9
SIGNATURE = "c2NyaXB0ZWQ="
THINKING: Json = {"thinking_display": "updates"}


def stop_hook_input(turn: Turn, active: bool) -> Json:
    last = {"last_assistant_message": turn.last_text} if turn.last_text else {}
    return {"stop_hook_active": active, **last, "background_tasks": [], "session_crons": []}


class ClaudeBaseSession(ClaudeAgent):
    def __init__(self, app: ClaudeApp, store: ClaudeStore, id: str, parent: ClaudeAgent | None = None) -> None:
        super().__init__(app, store, id, parent)
        self.last_tool: ClaudeToolRun | None = None
        self.retries = 0
        self.partial = not self.depth and "--include-partial-messages" in self.app.arguments
        #: The fields that mark a subagent's frames.
        self.tags: Json = {"parent_tool_use_id": None}
        #: Whether the next assistant frame names the prompts that it answers.
        self.names_prompts = False
        #: A prompt's replay, which is sent with the next request.
        self.replay: Json | None = None
        #: The row fields of the current request, and the message that answers it.
        self.request: Json = {}
        self.message: Json = {}
        self._blocks = self._block_began = 0

    def is_call(self, step: Step) -> bool:
        return step["do"] != "answer" or self.schema is not None

    def closes(self, step: Step) -> bool:
        if step["do"] != "answer" or self.schema is None:
            return False
        from emulators.protocols.validation import mismatches

        return not mismatches(step["value"], self.schema)

    def start_tool(self, step: Step) -> ClaudeToolRun:
        from emulators.dialects.claude.tools.run import ClaudeToolRun

        self.last_tool = ClaudeToolRun(self, step)
        return self.last_tool

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.claude import failures

        failures.report_retry(self, failure, message)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.claude import failures

        failures.report(self, failure, message)

    def show(self, frame: Json) -> None:
        if self.names_prompts and frame["type"] == "assistant":
            self.names_prompts = False
            frame |= self.app.turn.prompt_ids()
        self.client.emit(frame | self.tags)

    def show_init(self) -> None:
        init = frames.init(self.app, self.model, self.tools(), os.path.dirname(self.store.path))
        self.client.notify("init", **init, **self._waiting_prompts())

    def entry(self, role: str, message: Json) -> Json:
        """The fields that a message's frame and its row have in common."""
        return {"type": role, "message": message, "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}

    def add_user_message(self, content: object, frame: Json, row: Json) -> None:
        """Stores and shows a user message from the CLI itself. `frame` and `row` are further fields for each."""
        entry = self.entry("user", {"role": "user", "content": content})
        self.store.add(entry | row | {"promptId": self.app.turn.prompt_id})
        self.show(entry | frame)

    def add_synthetic_message(self, text: str, frame: Json, row: Json | None, failed: bool = False) -> None:
        """Shows an assistant message from the CLI itself, and stores it if it has a `row`."""
        entry = self.entry("assistant", frames.synthetic(self.ids.uuid4(), text, failed))
        if row is not None:
            self.store.add(entry | row)
        self.show(entry | frame)

    def on_request(self, message: Message) -> None:
        self.request = {"requestId": f"req_{self.ids.hex(24)}", "requestRef": self.ids.uuid4()}
        self.request |= {"requestedModel": self.model, "promptCacheRequested": "5m", "madeBy": "model"}
        if self.depth:
            self.request["attributionAgent"] = self.identity["agent_type"]
        if effort := self.effort_in_force():
            self.request |= {"effort": effort, "perTurnEffort": effort if models.traits(self.model).per_turn else None}
        if self.partial and not self.retries:
            self.client.notify("status", status="requesting", **self._waiting_prompts())
        if self.replay:
            self.show(self.replay)
            self.replay = None

    def on_open(self, message: Message) -> None:
        self.message = frames.message(f"msg_{self.ids.hex(24)}", self.model, message.usage)
        self._blocks = self.retries = 0
        prompts = self.app.turn.prompt_ids()
        opening: Json = prompts | {"owed_rows": []} if prompts and not self.app.turn.first_message else {}
        self._stream("message_start", {"ttft_ms": 0} | THINKING | opening, message=self.message)

    def on_block_start(self, message: Message, block: Block) -> None:
        if block.kind == "text":
            self._stream("content_block_start", index=self._blocks, content_block={"type": "text", "text": ""})
            return
        self._block_began = self.ids.now()
        empty = {"type": "thinking", "thinking": "", "signature": ""}
        self._stream("content_block_start", THINKING, index=self._blocks, content_block=empty)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if block.kind == "text":
            self._delta("text_delta", text=piece)
            return
        if not self.depth:
            counts = dict.fromkeys(("estimated_tokens", "estimated_tokens_delta"), 1 + len(piece) // 4)
            uuids = self.app.turn.opening_uuids
            prompt = {"user_message_uuid": uuids[-1]} if uuids else {}
            self.client.emit({"type": "system", "subtype": "thinking_tokens", **counts, **prompt})
        self._delta("thinking_delta", THINKING, thinking=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        if block.kind == "text":
            self._add_block({"type": "text", "text": block.text}, {}, {})
            return
        self._delta("signature_delta", signature=SIGNATURE)
        took = self.ids.now() - self._block_began
        row = {"thinkingDurationMs": took, "thinkingDisplay": "updates" if self.client.streams else "omitted"}
        thought = {"type": "thinking", "thinking": block.text, "signature": SIGNATURE}
        self._add_block(thought, {"thinking_duration_ms": took} | THINKING, row)

    def add_call(self, call: Call) -> None:
        empty = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        self._stream("content_block_start", index=self._blocks, content_block=empty)
        self._delta("input_json_delta", partial_json=jsontext.dumps(call.input))
        frame = self.app.mcp.call_fields(call) if self.app.mcp else {}
        self._add_block(empty | {"input": call.input}, frame, {"toolInputStreamMs": 0})

    def on_close(self, message: Message) -> None:
        reason = "tool_use" if message.call else "end_turn"
        self.app.totals.add(self.model, message.usage)
        self.store.commit_message(stop_reason=reason, usage=frames.usage(message.usage))
        delta = {"stop_reason": reason, "stop_sequence": None}
        self._stream("message_delta", delta=delta, usage=frames.tokens(message.usage))
        self._stream("message_stop")

    def _add_block(self, block: Json, frame: Json, row: Json) -> None:
        """Each block is a frame of its own, which comes before the event that ends the block."""
        entry = self.entry("assistant", self.message | {"content": [block]})
        self.store.message_rows.append({**entry, **row, "apiBlockIndex": self._blocks, **self.request})
        shown = entry["message"] | {"context_management": None}
        self.show({**entry, "message": shown, "request_id": self.request["requestId"], **frame})
        self._stream("content_block_stop", index=self._blocks)
        self._blocks += 1

    def _stream(self, kind: str, frame: Json | None = None, **fields: object) -> None:
        """Shows one event of the Messages API, if the client has asked for those."""
        if self.partial:
            event = {"type": kind, **fields}
            self.show({"type": "stream_event", "event": event, "api_message_id": self.message["id"], **(frame or {})})

    def _delta(self, kind: str, frame: Json | None = None, **fields: object) -> None:
        self._stream("content_block_delta", frame, index=self._blocks, delta={"type": kind, **fields})

    def _waiting_prompts(self) -> Json:
        return {key: value for key, value in self.app.turn.prompt_ids().items() if key == "user_message_uuids"}
