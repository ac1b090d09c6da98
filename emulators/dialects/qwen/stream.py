"""Shows turns as text, as one JSON document, or as a stream of JSON."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.qwen import catalogue, store
from emulators.dialects.qwen.chat import Chat
from emulators.dialects.qwen.session import EMPTY_REPLY, QwenSession
from emulators.dialects.qwen.spec import SPEC
from emulators.engine.events import Block, Failure, Message, Turn
from emulators.engine.process import Process
from emulators.hints import TYPE_CHECKING, Callable, Json, Step

if TYPE_CHECKING:
    from emulators.dialects.qwen.results import QwenResult
    from emulators.dialects.qwen.tools import QwenToolRun

NO_USAGE = {"input_tokens": 0, "output_tokens": 0}
UNSHAPED = "Model produced plain text instead of calling the structured_output tool as required by --json-schema"


class StreamSession(QwenSession):
    def __init__(self, process: Process, chat: Chat) -> None:
        super().__init__(process, chat)
        self.format = chat.args.get("--output-format") or "text"
        self.failed = False
        #: Set in the two-way mode.
        self.asks: Callable[[QwenToolRun], QwenResult | None] | None = None
        self._partial = "--include-partial-messages" in chat.args
        self._document: list[Json] = []
        self._denials: list[Json] = []
        #: The next assistant frame, whose blocks are all of one type, and whether its last block is still open.
        self._id, self._usage, self._open = "", NO_USAGE, False
        self._blocks: list[Json] = []
        #: The text of the last such frame, through all turns.
        self._said = ""
        self._totals = dict.fromkeys(("prompt", "candidates", "cached", "total"), 0)
        self._counted = self._rounds = 0
        self._began, self._error, self._greeted = self.ids.now(), "", False

    def emit(self, kind: str, **fields: object) -> None:
        frame = {"type": kind, "uuid": self.ids.uuid4(), "session_id": self.id} | fields
        if self.format == "stream-json":
            self.wire.send(frame)
        elif self.format == "json":
            self._document.append(frame)

    def begin(self) -> list[str]:
        if failed := super().begin():
            self.wire.error(f"Warning: MCP server(s) failed to start: {', '.join(failed)}. Continuing without them.\n")
        return failed

    def refuse(self, message: str) -> int:
        self._finish(message, usage=NO_USAGE)
        return 1

    def ask(self, tool: QwenToolRun) -> QwenResult | None:
        assert self.asks
        return self.asks(tool)

    def play_fault(self, step: Step) -> None:
        if step["do"] == "exit" and self.wire.allowance:  # else a `cut` would have no line to cut
            self._end_message()
        super().play_fault(step)

    # Assistant frames

    def _event(self, kind: str, **fields: object) -> None:
        if self._partial:
            self.emit("stream_event", parent_tool_use_id=None, event={"type": kind, **fields})

    def _add_block(self, block: Json, shown: Json) -> None:
        if not self._blocks or self._blocks[0]["type"] != block["type"]:
            opens = not self._blocks
            self._flush()
            self._id = self.ids.uuid4()
            if opens:
                self._event("message_start", message=self._message())
        self._event("content_block_start", index=len(self._blocks), content_block=shown)
        self._blocks.append(block)
        self._open = True

    def _add_text(self, kind: str, piece: str) -> None:
        if not self._blocks or self._blocks[-1]["type"] != kind:
            block = {"type": kind, kind: ""} | ({"signature": ""} if kind == "thinking" else {})
            self._add_block(dict(block), block)
        self._blocks[-1][kind] += piece
        self._event("content_block_delta", index=0, delta={"type": f"{kind}_delta", kind: piece})

    def _close_block(self) -> None:
        if self._open:
            self._open = False
            self._event("content_block_stop", index=len(self._blocks) - 1)

    def _message(self) -> Json:
        return {"id": self._id, "role": "assistant", "model": self.model, "content": self._blocks}

    def _flush(self) -> None:
        if self._blocks:
            self._close_block()
            stop = "tool_use" if self._blocks[0]["type"] == "tool_use" else None
            message = self._message() | {"type": "message", "stop_reason": stop, "usage": self._usage}
            self.emit("assistant", uuid=self._id, parent_tool_use_id=None, message=message)
            self._said = self._blocks[0].get("text", "")
        self._blocks, self._usage = [], NO_USAGE

    def _end_message(self) -> None:
        if self._blocks:
            self._flush()
            self._event("message_stop")

    # Events of a turn

    def on_turn_start(self, turn: Turn) -> None:
        super().on_turn_start(turn)
        self._began, self._error, self._rounds = self.ids.now(), "", 1
        chat = self.chat
        servers = [{"name": name, "status": it} for name, it in (chat.servers.states() if chat.servers else {}).items()]
        about = {"cwd": self.cwd, "tools": chat.tools(), "mcp_servers": servers, "model": self.model}
        about |= {"permission_mode": chat.mode, "slash_commands": sorted(catalogue.COMMANDS + catalogue.SKILLS)}
        self.emit("system", subtype="init", uuid=self.id, **about, qwen_code_version=SPEC.version, agents=chat.agents)

    def on_request(self, message: Message) -> None:
        if not self._greeted and self.format == "stream-json":
            self._greeted = True
            state = {"type": "goal_state", "goal_state": {"v": 2, "goal": None, "activity": "idle"}}
            self.emit("stream_event", parent_tool_use_id=None, event=state)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self._add_text("text" if block.kind == "text" else "thinking", piece)

    def show_call(self, tool: QwenToolRun) -> None:
        block = {"type": "tool_use", "id": tool.call.id, "name": tool.call.name}
        self._add_block(block | {"input": tool.call.input}, block | {"input": {}})
        delta = {"type": "input_json_delta", "partial_json": jsontext.dumps(tool.call.input)}
        self._event("content_block_delta", index=len(self._blocks) - 1, delta=delta)
        self._close_block()

    def on_close(self, message: Message) -> None:
        """A last text is held back, since what follows a Stop hook's feedback joins it."""
        super().on_close(message)
        self._usage = _usage(store.tokens(self.chat.store.rows[-1]))
        self._close_block()
        if message.tools or not self.active:
            self._end_message()

    def on_message_end(self, message: Message) -> None:
        if message.outcome and not message.outcome.final:
            self.check()
            self._rounds += 1
            self.submit(prompt="")

    def show_result(self, tool: QwenToolRun, result: QwenResult) -> None:
        call = tool.call
        if result.is_denial:
            self._denials.append({"tool_name": call.name, "tool_use_id": call.id, "tool_input": call.input})
        if result.is_denial and self.format == "text":
            why = f"was not run: {result.content}"
            if result.needed_approval:
                why = "requires user approval but cannot execute in non-interactive mode.\nAllow it with a rule or -y."
            self.wire.error(f'Warning: Tool "{call.name}" {why}\n\n')
        shown = result.content if result.is_error or not result.text.strip() else result.text
        block = {"type": "tool_result", "tool_use_id": call.id, "is_error": result.is_error, "content": shown}
        self.emit("user", parent_tool_use_id=None, message={"role": "user", "content": [block]})

    def show_retry(self, notice: str = "", **about: int) -> None:
        self.wire.error(f"{notice or 'Retrying provider attempt (0 buffered tool call(s) discarded).'}\n")
        data = {"reason": "retry", **about, "discardedToolCalls": 0, "preserveText": False}
        self.emit("system", subtype="retry", parent_tool_use_id=None, data=data)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.qwen import failures

        if error := failures.retry(self, message, failure):
            self._error = f"[API Error: {error[1]}]"
            if error[0] == 429:
                self._error += "\nPossible quota limitations in place"
            self._add_text("text", self._error)
        if not error or failure.message == EMPTY_REPLY:
            self._usage = _usage(store.tokens({}))

    def on_interrupt(self, message: Message | None, output: str) -> None:
        self._error = "Operation cancelled."
        self._rounds += bool(message and message.tools)
        super().on_interrupt(message, output)

    def on_turn_end(self, turn: Turn) -> None:
        self._end_message()
        last = turn.messages[-1] if turn.messages else Message()
        if last.call and last.outcome and last.outcome.final:
            self._said = jsontext.dumps(last.call.input)
            return self._finish("", structured_result=last.call.input)
        if self.schema is not None and not self._error:
            said = "".join(message.text for message in turn.messages).strip()[:200]
            preview = f" Output preview ({len(said)} chars): {jsontext.dumps(said)}." if said else ""
            return self._finish(f"{UNSHAPED} after {self._rounds} turn(s).{preview}")
        self._finish(self._error)
        if self._error and self.format == "json":
            report = {"type": "AlreadyReportedError", "message": self._error, "code": 1}
            self.wire.error(jsontext.line({"error": report}))
        return None

    def _finish(self, error: str, **more: object) -> None:
        self.failed, rows = bool(error), self.chat.store.rows
        for counts in map(store.tokens, rows[self._counted :]):
            self._totals = {name: total + counts[name] for name, total in self._totals.items()}
        self._counted, usage = len(rows), _usage(self._totals)
        if not usage["total_tokens"]:
            del usage["total_tokens"]
        took = self.ids.now() - self._began
        result: Json = {"subtype": "error_during_execution" if error else "success", "is_error": bool(error)}
        result |= {"duration_ms": took, "duration_api_ms": took, "num_turns": self._rounds}
        result |= {"usage": usage, "permission_denials": self._denials}
        result |= {"error": {"message": error}} if error else {"result": self._said}
        if self.format == "json" and not error:
            from emulators.dialects.qwen.stats import stats

            result["stats"] = stats(rows)
        self.emit("result", **result | more)
        if self.format == "json":
            self.wire.write(jsontext.line(self._document))
        elif self.format == "text":
            (self.wire.error if error else self.wire.write)(f"{error or self._said}\n")


def _usage(counts: dict[str, int]) -> dict[str, int]:
    names = {"input": "prompt", "output": "candidates", "cache_read_input": "cached", "total": "total"}
    return {f"{name}_tokens": counts[key] for name, key in names.items()}
