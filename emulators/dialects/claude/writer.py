"""Writes one agent's messages as frames to the client, and as rows to its session file."""

from emulators import jsontext
from emulators.dialects.claude import frames, models, settings, store
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.engine.events import Block, Call, Message, Usage
from emulators.hints import Json

SIGNATURE = "c2NyaXB0ZWQ="
THINKING: Json = {"thinking_display": "updates"}


class MessageWriter:
    def __init__(self, agent: ClaudeAgent) -> None:
        self.agent, self.app, self.client, self.ids = agent, agent.app, agent.app.client, agent.session.ids
        self.partial = not agent.depth and "--include-partial-messages" in self.app.arguments
        #: The fields that mark a subagent's frames.
        self.tags: Json = {"parent_tool_use_id": None}
        #: Whether the next assistant frame names the prompts that it answers.
        self.names_prompts = False
        #: A prompt's replay, which is sent with the next request.
        self.replay: Json | None = None
        #: The row fields of the current request, and the message that answers it.
        self.request: Json = {}
        self.message: Json = {}
        #: The uuid of the prompt that opened the turn.
        self.prompt_uuid: str | None = None
        #: Whether the service refused that prompt, which the next request then leaves out.
        self.was_refused = False
        self._blocks = self._block_began = 0
        self._projects: dict[str, str] = {}

    def show(self, frame: Json) -> None:
        if self.names_prompts and frame["type"] == "assistant":
            self.names_prompts = False
            frame |= self.app.turn.prompt_ids()
        self.client.emit(frame | self.tags)

    def show_init(self) -> None:
        agent = self.agent
        if (root := self.app.workspace.root) not in self._projects:  # finding it is a third of a turn
            self._projects[root] = store.project(self.app.writable_home(), settings.project_root(root))
        init = frames.init(self.app, agent.session.model, agent.tools(), self._projects[root])
        self.client.notify("init", **init, **self._waiting_prompts())

    def entry(self, role: str, message: Json) -> Json:
        """The fields that a message's frame and its row have in common."""
        return {"type": role, "message": message, "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}

    def add_user_message(self, content: object, frame: Json, row: Json) -> None:
        """Stores and shows a user message from the CLI itself. `frame` and `row` are further fields for each."""
        entry = self.entry("user", {"role": "user", "content": content})
        self.agent.store.add(entry | row | {"promptId": self.app.turn.prompt_id})
        self.show(entry | frame)

    def add_synthetic_message(self, text: str, frame: Json, row: Json | None, ending: Json | None = None) -> None:
        """Shows an assistant message from the CLI itself, and stores it if it has a `row`."""
        entry = self.entry("assistant", frames.synthetic(self.ids.uuid4(), text) | (ending or {}))
        if row is not None:
            self.agent.store.add(entry | row)
        self.show(entry | frame)

    def start_request(self, is_retry: bool) -> None:
        model = self.agent.session.model
        self.request = {"requestId": f"req_{self.ids.hex(24)}", "requestRef": self.ids.uuid4()}
        self.request |= {"requestedModel": model, "promptCacheRequested": "5m", "madeBy": "model"}
        if self.agent.depth:
            self.request["attributionAgent"] = self.agent.identity["agent_type"]
        if effort := self.agent.effort():
            self.request |= {"effort": effort, "perTurnEffort": effort if models.traits(model).per_turn else None}
        if self.partial and not is_retry:
            self.client.notify("status", status="requesting", **self._waiting_prompts())
        if self.was_refused:
            self.was_refused, text = False, "Claude no longer sees what you sent that got the error."
            self.client.notify("informational", content=text, level="warning", tag="blocked_prompt_withdrawn")
        if self.replay:
            self.show(self.replay)
            self.replay = None

    def start_message(self, message: Message) -> None:
        self.message = frames.message(f"msg_{self.ids.hex(24)}", self.agent.session.model, message.usage)
        self.app.totals.requests += not self.agent.depth
        self._blocks, prompts = 0, self.app.turn.prompt_ids()
        opening: Json = prompts | {"owed_rows": []} if prompts and not self.app.turn.first_message else {}
        self._stream("message_start", {"ttft_ms": 0} | THINKING | opening, message=self.message)

    def start_block(self, block: Block) -> None:
        if block.kind == "text":
            self._stream("content_block_start", index=self._blocks, content_block={"type": "text", "text": ""})
            return
        self._block_began = self.ids.now()
        empty = {"type": "thinking", "thinking": "", "signature": ""}
        self._stream("content_block_start", THINKING, index=self._blocks, content_block=empty)

    def add_piece(self, block: Block, piece: str) -> None:
        if block.kind == "text":
            self._delta("text_delta", text=piece)
            return
        if not self.agent.depth:
            counts = dict.fromkeys(("estimated_tokens", "estimated_tokens_delta"), 1 + len(piece) // 4)
            uuids = self.app.turn.opening_uuids
            prompt = {"user_message_uuid": uuids[-1]} if uuids else {}
            self.client.emit({"type": "system", "subtype": "thinking_tokens", **counts, **prompt})
        self._delta("thinking_delta", THINKING, thinking=piece)

    def end_block(self, block: Block, shown: str | None = None) -> None:
        """`shown` is what the client gets in place of a text."""
        if block.kind == "text":
            changed = {"content": frames.text(shown or ""), "context_management": None}
            frame = {} if shown is None else {"message": self.message | changed}
            self._add_block({"type": "text", "text": block.text}, frame, {})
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

    def end_message(self, message: Message, **ending: object) -> None:
        self.agent.store.commit_message(**ending, usage=frames.usage(message.usage))
        delta = {**ending, "stop_sequence": None}
        self._stream("message_delta", delta=delta, usage=frames.tokens(message.usage))
        self._stream("message_stop")

    def abandon_message(self, with_usage: bool = False) -> None:
        """Ends the stream of a message that an error has cut short."""
        if with_usage:
            delta = dict.fromkeys(("container", "stop_details", "stop_reason", "stop_sequence"))
            unsent = ("service_tier", "cache_creation", "inference_geo", "speed")
            usage = {key: value for key, value in frames.usage(Usage()).items() if key not in unsent}
            self._stream("message_delta", context_management=None, delta=delta, usage=usage)
        lost = {"api_message_id": self.message["id"], "from_block_index": self._blocks}
        self._stream("message_stop", {"abandoned_blocks": lost})

    def _add_block(self, block: Json, frame: Json, row: Json) -> None:
        """Each block is a frame of its own, which comes before the event that ends the block."""
        entry = self.entry("assistant", self.message | {"content": [block]})
        self.agent.store.message_rows.append({**entry, **row, "apiBlockIndex": self._blocks, **self.request})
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
