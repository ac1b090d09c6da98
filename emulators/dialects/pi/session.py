"""A pi conversation: the engine's events as pi's."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.pi import ABOUT, frames
from emulators.engine.events import Call, Outcome, Usage
from emulators.engine.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.store import Store
    from emulators.engine.events import Block, Failure, Message, Prompt, Turn
    from emulators.engine.process import Process
    from emulators.types import Json, Step


class PiSession(Session):
    def __init__(self, process: Process, store: Store, cwd: str, tools: list[str], quiet: bool) -> None:
        super().__init__(process, store.header["id"], cwd)
        self.store = store
        self.tools = tools
        self.provider = ""
        self.read_only = not {"bash", "edit", "write"} & set(tools)
        self.prompts = sum(message["role"] == "user" for message in store.messages())
        #: The latest assistant message.
        self.assistant: Json = {}
        self._quiet = quiet
        self._run: list[Json] = []
        self._results: list[Json] = []
        self._in_round = False
        self._tool_started = 0

    def emit(self, kind: str, **fields: object) -> None:
        if not self._quiet:
            self.wire.send({"type": kind, **fields})

    def is_call(self, step: Step) -> bool:
        return step["do"] not in ("answer", *ABOUT.skips)

    def call_for(self, step: Step) -> Call:
        from emulators.dialects.pi.calls import native

        return Call(f"toolu_{self.ids.hex(24)}", *native(step, self.cwd), step)

    def permit(self, call: Call) -> Outcome | None:
        self._tool_started = self.ids.now()
        self.emit("tool_execution_start", toolCallId=call.id, toolName=call.name, args=call.input)
        if call.name not in self.tools:
            return Outcome(f"Tool {call.name} not found", failed=True, allowed=False, native={"details": {}})
        return None

    def execute(self, call: Call) -> Outcome:
        from emulators.dialects.pi import tools

        return tools.execute(self, call)

    def show_progress(self, call: Call, partial: Json) -> None:
        self.emit(
            "tool_execution_update", toolCallId=call.id, toolName=call.name, args=call.input, partialResult=partial
        )

    def on_turn_start(self, turn: Turn) -> None:
        self._run = []
        self.emit("agent_start")

    def on_prompt(self, prompt: Prompt) -> None:
        self._start_round()
        if prompt.kind == "steer":
            self.show_queues()
        self._add({"role": "user", "content": frames.text(prompt.text), "timestamp": self.ids.now()})

    def show_queues(self) -> None:
        self.emit("queue_update", steering=[prompt.text for prompt in self.steering], followUp=[])

    def on_request(self, message: Message) -> None:
        self._start_round()
        self.assistant = {
            "role": "assistant",
            "content": [],
            "api": "anthropic-messages",
            "provider": self.provider,
            "model": self.model,
            "usage": frames.usage(Usage(), self.model, answered=False),
            "stopReason": "pending",
            "timestamp": self.ids.now(),
        }

    def on_open(self, message: Message) -> None:
        self.assistant |= {"usage": frames.usage(message.usage, self.model), "responseId": f"msg_{self.ids.hex(24)}"}
        self.emit("message_start", message=self.assistant)

    def on_block_start(self, message: Message, block: Block) -> None:
        self._update(f"{frames.BLOCK_NAMES[block.kind]}_start", block.index)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self._update(f"{frames.BLOCK_NAMES[block.kind]}_delta", block.index, delta=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        self._update(f"{frames.BLOCK_NAMES[block.kind]}_end", block.index, content=block.text)

    def on_call(self, message: Message, call: Call) -> None:
        index = len(message.blocks)
        self._update("toolcall_start", index, id=call.id, toolName=call.name)
        self._update("toolcall_delta", index, delta=jsontext.dumps(call.input))
        self._update("toolcall_end", index, toolCall=frames.tool_call(call))

    def on_close(self, message: Message) -> None:
        reason, raw = ("toolUse", "tool_use") if message.call else ("stop", "end_turn")
        self._finish(message, usage=frames.usage(message.usage, self.model), stopReason=reason, rawStopReason=raw)

    def on_result(self, call: Call, outcome: Outcome) -> None:
        named = {"toolCallId": call.id, "toolName": call.name}
        result = {"content": frames.text(outcome.output), **(outcome.native or {})}
        timed = {"durationMs": self.ids.now() - self._tool_started} if outcome.allowed else {}
        self.emit("tool_execution_end", **named, result=result, isError=outcome.failed, **timed)
        kept = {key: result[key] for key in ("content", "details") if key in result}
        self._results = [
            {"role": "toolResult", **named, **kept, "isError": outcome.failed, **timed, "timestamp": self.ids.now()}
        ]
        self._add(self._results[0])

    def on_message_end(self, message: Message) -> None:
        self.emit("turn_end", message=self.assistant, toolResults=self._results)
        self._in_round, self._results = False, []

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.engine.service import ServiceError

        error = ServiceError(failure, self.model)
        self._give_up(message, "error", error.body if message.opened else f"{error.status} {error.body}")

    def on_interrupt(self, message: Message | None, output: str) -> None:
        if message and message.requested and not message.closed:
            self._give_up(message, "aborted", "Request aborted")

    def on_turn_end(self, turn: Turn) -> None:
        self.emit("agent_end", messages=self._run, willRetry=False)
        self.emit("agent_settled", aborted=turn.outcome == "interrupted")

    def _start_round(self) -> None:
        """What pi calls a turn is one model request and its tool calls."""
        if not self._in_round:
            self._in_round = True
            self.emit("turn_start")

    def _update(self, kind: str, index: int, **fields: object) -> None:
        event = {"type": kind, "contentIndex": index, **fields}
        self.emit("message_update", usage=self.assistant["usage"], assistantMessageEvent=event)

    def _add(self, message: Json, started: bool = False) -> None:
        self.store.add("message", message=message)
        self._run.append(message)
        if not started:
            self.emit("message_start", message=message)
        self.emit("message_end", message=message)

    def _finish(self, message: Message, **fields: object) -> None:
        took = self.ids.now() - self.assistant["timestamp"]
        self.assistant |= {
            "content": frames.content(message),
            **fields,
            "durationMs": took,
            "thinkingLevel": self.effort,
        }
        self._add(self.assistant, started=message.opened)

    def _give_up(self, message: Message, reason: str, text: str) -> None:
        self._finish(message, stopReason=reason, errorMessage=text)
        self.on_message_end(message)
