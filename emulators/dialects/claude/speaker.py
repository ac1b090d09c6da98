"""Model messages and tool calls as claude's frames and rows: what a conversation and its subagents have in common."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.claude import frames, models
from emulators.dialects.claude.store import result_fields
from emulators.engine.events import Call, Prompt
from emulators.engine.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.app import App
    from emulators.dialects.claude.hooks import Said
    from emulators.dialects.claude.results import Ledger
    from emulators.dialects.claude.store import Store
    from emulators.engine.events import Block, Failure, Message, Outcome
    from emulators.engine.process import Process
    from emulators.types import Json, Step

SILENCE = "[Your previous response had no visible output. Please continue.]"
SHOWN: Json = {"thinking_display": "updates"}


class Speaker(Session):
    #: The conversation itself, whose id is on every frame.
    root: Speaker

    def __init__(
        self, process: Process, app: App, store: Store, ledger: Ledger, id: str, parent: Speaker | None = None
    ) -> None:
        super().__init__(process, id, app.cwd, parent)
        self.root = parent.root if parent else self
        self.app = app
        self.client = app.client
        self.store = store
        self.ledger = ledger
        self.partial = parent is None and "--include-partial-messages" in app.arguments
        #: What marks the frames, and the hook inputs, of a subagent.
        self.tags: Json = {"parent_tool_use_id": None}
        self.agent: Json = {}
        #: How the call under way came to be allowed, as its result will say; and whether it has started to run.
        self.allowance: Json = {}
        self.running = False
        #: Whether a hook has asked for the turn to end after the call under way.
        self.halted = False
        self.retries = 0
        self.request_id = ""
        self._request: Json = {}
        self._message: Json = {}
        self._rows: list[Json] = []
        self._block_began = 0
        self._nudged = False

    def tools(self) -> list[str]:
        return self.app.tools(self.model, self.schema is not None)

    def level(self) -> str | None:
        """The effort in force: none for a model that takes none."""
        usual = models.traits(self.model).effort
        return usual and (self.app.effort or usual)

    def set_mode(self, mode: str) -> None:
        if mode != self.app.mode:
            self.app.mode = mode
            self.notify("status", status=None, permissionMode=mode)

    def hook(self, event: str, subject: str | None = None, **fields: object) -> Said | None:
        """Runs an event's hooks, if it has any. `subject` is what their matchers look at."""
        if event not in self.app.hooks and event not in self.app.callbacks:
            return None
        from emulators.dialects.claude import hooks

        return hooks.fire(self, event, subject, fields, self.wait)

    # Frames

    def emit(self, frame: Json, dated: bool = False) -> None:
        frame["session_id"] = self.root.id
        if "uuid" not in frame:
            frame["uuid"] = self.ids.uuid4()
        self.client.send(frame, dated)

    def notify(self, subtype: str, **fields: object) -> None:
        self.emit({"type": "system", "subtype": subtype, **fields}, dated=True)

    def show_state(self, state: str) -> None:
        if self.app.tells_state and state != self.app.state:
            self.app.state = state
            self.notify("session_state_changed", state=state, sdk_host_only=True)

    def show(self, frame: Json) -> None:
        """Shows a line of the conversation."""
        self.emit(frame | self.tags)

    def tell(self, content: object, line: Json, row: Json) -> None:
        """Stores and shows something that the CLI says to the model as the user."""
        message = {"role": "user", "content": content}
        common = {"type": "user", "message": message, "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}
        self.store.add(common | row | {"promptId": self.ledger.round.prompt_id})
        self.show(common | line)

    def pronounce(self, text: str, line: Json, row: Json | None, failed: bool = False) -> None:
        """Shows something that the CLI says as the model, and stores it if it has a `row`."""
        message = frames.synthetic(self.ids.uuid4(), text, failed)
        common = {"type": "assistant", "message": message, "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}
        if row is not None:
            self.store.add(common | row)
        self.show(common | line)

    def nudge(self, message: Message) -> Prompt | None:
        """Once in a turn, a model that has said nothing is asked to."""
        if message.text or message.call or self._nudged:
            return None
        self._nudged = True
        return Prompt(SILENCE, "nudge")

    def begin_turn(self) -> None:
        self._nudged, self.halted, self.retries = False, False, 0

    # Steps

    def is_call(self, step: Step) -> bool:
        return step["do"] != "answer" or self.schema is not None

    def closes(self, step: Step) -> bool:
        if step["do"] != "answer" or self.schema is None:
            return False
        from emulators.protocols.validation import mismatches

        return not mismatches(step["value"], self.schema)

    def call_for(self, step: Step) -> Call:
        from emulators.dialects.claude import tools

        return Call(f"toolu_{self.ids.hex(24)}", *tools.requested(step, self.cwd), step)

    def permit(self, call: Call) -> Outcome | None:
        from emulators.dialects.claude import permissions

        return permissions.permit(self, call)

    def execute(self, call: Call) -> Outcome:
        from emulators.dialects.claude import tools

        return tools.run(self, call)

    def pretend(self, call: Call, output: str, failed: bool) -> Outcome:
        return self.execute(call)

    # Events

    def on_request(self, message: Message) -> None:
        self.request_id = f"req_{self.ids.hex(24)}"
        self._request = {
            "requestId": self.request_id,
            "requestRef": self.ids.uuid4(),
            "requestedModel": self.model,
            "promptCacheRequested": "5m",
            "madeBy": "model",
        }
        if self.agent:
            self._request["attributionAgent"] = self.agent["agent_type"]
        if level := self.level():
            self._request |= {"effort": level, "perTurnEffort": level if models.traits(self.model).per_turn else None}

    def on_open(self, message: Message) -> None:
        self._message = frames.message(f"msg_{self.ids.hex(24)}", self.model, message.usage)
        self.retries = 0

    def on_block_start(self, message: Message, block: Block) -> None:
        if block.kind == "reasoning":
            self._block_began = self.ids.now()
            empty = {"type": "thinking", "thinking": "", "signature": ""}
            self.stream("content_block_start", SHOWN, index=block.index, content_block=empty)
        elif self.partial:
            self.stream("content_block_start", index=block.index, content_block={"type": "text", "text": ""})

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if block.kind == "reasoning":
            self._delta(block.index, "thinking_delta", SHOWN, thinking=piece)
        elif self.partial:
            self._delta(block.index, "text_delta", text=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        if block.kind == "text":
            self._say(block.index, frames.block(block), {}, {})
            return
        self._delta(block.index, "signature_delta", signature=frames.SIGNATURE)
        took = self.ids.now() - self._block_began
        row = {"thinkingDurationMs": took, "thinkingDisplay": "updates" if self.client.streams else "omitted"}
        self._say(block.index, frames.block(block), {"thinking_duration_ms": took} | SHOWN, row)

    def on_call(self, message: Message, call: Call) -> None:
        index, servers = len(message.blocks), self.app.servers
        self.allowance, self.running = {}, False
        if self.partial:
            self.stream("content_block_start", index=index, content_block=frames.tool_use(call, {}))
            self._delta(index, "input_json_delta", partial_json=jsontext.dumps(call.input))
        line = servers.describe(call) if servers else {}
        self._say(index, frames.tool_use(call, call.input), line, {"toolInputStreamMs": 0})

    def on_close(self, message: Message) -> None:
        reason = "tool_use" if message.call else "end_turn"
        self.keep(reason, frames.usage(message.usage))
        self.ledger.add(self.model, message.usage)
        if self.partial:
            delta = {"stop_reason": reason, "stop_sequence": None}
            self.stream("message_delta", delta=delta, usage=frames.tokens(message.usage))
            self.stream("message_stop")

    def on_result(self, call: Call, outcome: Outcome) -> None:
        native = outcome.native
        block = {"tool_use_id": call.id, "type": "tool_result", "content": native["content"]}
        if native["error"] or call.name == "Bash":
            block["is_error"] = native["error"]
        meta = native["meta"] | self.allowance
        line: Json = {"tool_result_meta": [{"id": call.id, **meta}]} if meta else {}
        row = {"sourceToolAssistantUUID": self.store.leaf} | result_fields(meta)
        if call.name == "Bash" and outcome.allowed:
            row["sandboxed"] = False
        if self.parent is None and outcome.allowed:
            row["toolResultScreened"] = False
        if self.parent is None or native["error"]:
            line["tool_use_result"] = row["toolUseResult"] = native["result"]
        self.tell([block], line, row)

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.claude import failures

        self.keep()
        self.retries += 1
        failures.announce_retry(self, failure, message)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.claude import failures

        self.keep()
        failures.report(self, failure, message)

    def stream(self, kind: str, beside: Json | None = None, **fields: object) -> None:
        """Shows one event of the Messages API, if the client has asked for those."""
        if self.partial:
            frame = {"type": "stream_event", "event": {"type": kind, **fields}, "api_message_id": self._message["id"]}
            self.show(frame | beside if beside else frame)

    def keep(self, reason: str | None = None, usage: Json | None = None) -> None:
        """Stores the message's rows. Unlike its lines they have its final usage, so they wait for its end."""
        rows, self._rows = self._rows, []
        if rows:
            ending = {"stop_reason": reason, "stop_details": None} | ({"usage": usage} if usage else {})
            self.store.add(*[row | {"message": row["message"] | ending} for row in rows])

    def _delta(self, index: int, kind: str, beside: Json | None = None, **fields: object) -> None:
        self.stream("content_block_delta", beside, index=index, delta={"type": kind, **fields})

    def _say(self, index: int, block: Json, line: Json, row: Json) -> None:
        """Each block is a line of its own, which comes before the event that ends the block."""
        message = self._message | {"content": [block]}
        common = {"type": "assistant", "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}
        self._rows.append({"message": message, **common, **row, "apiBlockIndex": index, **self._request})
        self.show({**common, "message": message | {"context_management": None}, "request_id": self.request_id, **line})
        self.stream("content_block_stop", index=index)
