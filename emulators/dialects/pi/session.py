"""A pi conversation: the engine's events as pi's.

What the engine calls a turn is, in pi, one or more *runs* (`agent_start` to `agent_end`) and then `agent_settled`.
What pi calls a turn, one model request and its tool call, is a *round* here.
"""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.pi import frames, models
from emulators.dialects.pi.inbox import Inbox, Said
from emulators.dialects.pi.spec import SPEC
from emulators.dialects.pi.store import role_of
from emulators.dialects.pi.system import System
from emulators.dialects.pi.toolbox import Toolbox
from emulators.engine.events import Call, Usage
from emulators.engine.session import Session
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.app import App
    from emulators.dialects.pi.store import Store
    from emulators.dialects.pi.tools import Execution
    from emulators.engine.events import Block, Failure, Message, Outcome, Prompt, Turn
    from emulators.types import Json, Step

RESERVE_TOKENS = 16_384


class PiSession(Session):
    #: The tool call that is under way, or was last.
    execution: Execution

    def __init__(self, app: App, store: Store, cwd: str, model: Json, level: str) -> None:
        super().__init__(app.process, store.header["id"], cwd)
        self.app: App = app
        self.store: Store = store
        self.inbox: Inbox = Inbox(self)
        self.told = System(store.messages())
        self.toolbox: Toolbox = Toolbox(app.arguments, app.settings.texts("defaultTools"), self.told)
        self._select(model)
        self.effort = level
        self.prompts = sum(role_of(entry) == "user" for entry in store.branch())
        #: The latest assistant message, and its entry's id.
        self.assistant: Json = {}
        self.assistant_entry = ""
        #: The retries of the failing request so far, and whether it is waiting for the next.
        self.attempt = 0
        self.retrying = False
        #: Messages that came by the way during a round, and are added after it.
        self.asides: list[Json] = []
        self._run: list[Json] | None = None
        self._results: list[Json] | None = None
        self._unfinished: tuple[str, list[str]] | None = None
        self._settling = False
        self._level_recorded = not store.written

    @property
    def streaming(self) -> bool:
        return self.active and not self._settling

    def emit(self, kind: str, /, **fields: object) -> None:
        event = {"type": kind, **fields}
        if self.app.extensions:
            self.app.extensions.observe(event)
        if not self.app.quiet:
            self.wire.send(event)

    def show(self, kind: str, /, **fields: object) -> None:
        """An event that no extension is waited for."""
        if not self.app.quiet:
            self.wire.send({"type": kind, **fields})

    # For the client

    def interrupt(self) -> bool:
        running = super().interrupt()
        if running and self.app.extensions:
            self.app.extensions.abort()
        return running

    def abort(self) -> None:
        if self.interrupt():
            self.join()

    def set_model(self, model: Json, level: str | None = None) -> None:
        self._select(model)
        self.store.add("model_change", provider=model["provider"], modelId=model["id"])
        self.set_level(level or self.app.level_for(model) or self.effort)

    def set_level(self, wanted: object) -> None:
        previous, self.effort = self.effort, models.clamp(self.selected, wanted)
        if self.effort != previous:
            self.store.add("thinking_level_change", thinkingLevel=self.effort)
            self.show("thinking_level_changed", level=self.effort)
            if self.app.extensions:
                self.app.extensions.notify("thinking_level_select", level=self.effort, previousLevel=previous)

    def set_name(self, name: str) -> None:
        self.store.add("session_info", name=" ".join(name.strip().splitlines()))
        self.show("session_info_changed", **frames.present(name=self.store.name))
        if self.app.extensions:
            self.app.extensions.notify("session_info_changed", name=self.store.name)

    def add_aside(self, message: Json) -> None:
        """Adds a message that the model does not answer: a client's own command, or an extension's note."""
        with self.lock:
            self.asides.append(message)
            if not self.streaming:
                self._add_asides()

    # How pi takes steps

    def is_call(self, step: Step) -> bool:
        return step["do"] not in ("answer", *SPEC.skips)

    def call_for(self, step: Step) -> Call:
        from emulators.dialects.pi.calls import native

        name, given = native(step, self.cwd)
        registered = f"{step['server']}_{step['name']}" if "server" in step else name  # by an extension
        return Call(f"toolu_{self.ids.hex(24)}", registered if registered in self.toolbox.active else name, given, step)

    def permit(self, call: Call) -> Outcome | None:
        from emulators.dialects.pi.tools import Execution

        self.execution = Execution(self, call)
        return self.execution.permit()

    def execute(self, call: Call) -> Outcome:
        return self.execution.run()

    def pretend(self, call: Call, output: str, failed: bool) -> Outcome:
        return self.execution.pretend(output, failed)

    def take_steering(self, message: Message) -> list[Prompt]:
        return self.inbox.take_steering()

    def on_stop(self, turn: Turn) -> Prompt | None:
        if follow_up := self.inbox.take_follow_up():
            return follow_up
        self.end_run()
        limit = self.selected["contextWindow"] - self.app.settings.get("compaction.reserveTokens", RESERVE_TOKENS)
        if self.assistant["usage"]["totalTokens"] > limit:
            from emulators.dialects.pi.compaction import compact_by_itself

            compact_by_itself(self, "threshold")
        following = self.inbox.take_any()
        if self.app.extensions and not following:
            following = self.app.extensions.before_settling()
        if not following:
            self._settle(aborted=False)
        return following

    # How it shows events

    def on_turn_start(self, turn: Turn) -> None:
        app, said = self.app, turn.prompt
        self._run = self._results = None
        self.system = "\n\n".join(filter(None, (app.resources.preamble, app.resources.addendum)))
        if app.servers:
            app.servers.offer(self)
        if app.extensions and isinstance(said, Said):
            app.extensions.before_start(said)
        if not self._level_recorded:  # a flag may have overridden the level of a resumed session
            self._level_recorded = True
            levels = [e.get("thinkingLevel") for e in self.store.branch() if e["type"] == "thinking_level_change"]
            if models.clamp(self.selected, levels[-1]) != self.effort:
                self.store.add("thinking_level_change", thinkingLevel=self.effort)

    def on_prompt(self, prompt: Prompt) -> None:
        self.start_round()
        self.inbox.note_started(prompt)
        if isinstance(prompt, Said) and prompt.message:
            self.add(prompt.message)
        while prompt is self.turn.prompt and self.inbox.for_next_prompt:
            self.add(self.inbox.for_next_prompt.pop(0))

    def accept_prompt(self, prompt: Prompt) -> None:
        super().accept_prompt(prompt)
        for other in prompt.along if isinstance(prompt, Said) else ():
            super().accept_prompt(other)

    def on_request(self, message: Message | None) -> None:
        self.start_round()
        self.assistant = frames.request(self.selected, self.effort, self.ids.now())

    def on_open(self, message: Message) -> None:
        opening = Usage(**vars(message.usage) | {"output": min(message.usage.output, 1)})  # the full count comes last
        self.assistant |= {"usage": frames.usage(opening, self.selected), "responseId": f"msg_{self.ids.hex(24)}"}
        self.emit("message_start", message=self.assistant)

    def on_block_start(self, message: Message, block: Block) -> None:
        self._unfinished = block.kind, []
        self._update(f"{frames.BLOCK_NAMES[block.kind]}_start", block.index)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if self._unfinished:
            self._unfinished[1].append(piece)
        self._update(f"{frames.BLOCK_NAMES[block.kind]}_delta", block.index, delta=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        self._unfinished = None
        self._update(f"{frames.BLOCK_NAMES[block.kind]}_end", block.index, content=block.text)

    def on_call(self, message: Message, call: Call) -> None:
        index = len(message.blocks)
        self._update("toolcall_start", index, id=call.id, toolName=call.name)
        self._update("toolcall_delta", index, delta=jsontext.dumps(call.input))
        self._update("toolcall_end", index, toolCall=frames.tool_call(call))

    def on_close(self, message: Message) -> None:
        reason, raw = ("toolUse", "tool_use") if message.call else ("stop", "end_turn")
        self._finish(message, usage=frames.usage(message.usage, self.selected), stopReason=reason, rawStopReason=raw)

    def on_result(self, call: Call, outcome: Outcome) -> None:
        self._results = [self.execution.finish(outcome)]
        self.add(self._results[0])

    def on_message_end(self, message: Message | None) -> None:
        self.emit("turn_end", message=self.assistant, toolResults=self._results or [])
        self._results = None
        if self.asides:
            self._add_asides("custom")

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.pi import failures

        failures.retry(self, message, failure)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.pi import failures

        failures.fail(self, message, failure)
        if not (self.steering or self.inbox.follow_ups):
            self._settle(aborted=False)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        from emulators.dialects.pi import failures

        if self._run is not None:
            failures.abort(self, message, output)
        self.end_retries("Retry cancelled")
        self._settle(aborted=True)

    def on_turn_end(self, turn: Turn) -> None:
        self._settling = False
        aborted = turn.outcome == "interrupted"
        if not (aborted or self.active) and (waiting_prompt := self.inbox.take_any()):
            self.start(waiting_prompt)  # pi goes on with its queues, even after a failure
            return
        self._add_asides()
        self.show("agent_settled", aborted=aborted)
        self.app.on_settled()

    # Runs, rounds and messages

    def start_round(self) -> None:
        if self._run is None:
            self._run = []
            self.emit("agent_start")
        if self._results is None:
            self._results = []
            self.emit("turn_start")
            self.read_only = "edit" not in self.toolbox.active and "write" not in self.toolbox.active
            if update := self.told.update(self):
                self.add(update)

    def end_run(self, will_retry: bool = False) -> None:
        if self._run is not None:
            messages, self._run = self._run, None
            self.emit("agent_end", messages=messages, willRetry=will_retry)

    def end_retries(self, error: str | None) -> None:
        if self.attempt:
            attempt, self.attempt = self.attempt, 0
            self.show("auto_retry_end", **frames.present(success=error is None, attempt=attempt, finalError=error))

    def cancel_retry(self) -> None:
        """Hold the lock to answer the client before `agent_settled`."""
        if self.retrying:
            self.retrying = False
            self.end_retries("Retry cancelled")
            waiting.wake()

    def add(self, message: Json, started: bool = False) -> None:
        if not started:
            self.emit("message_start", message=message)
        if self.app.extensions:  # a handler may replace the message
            self.app.extensions.observe({"type": "message_end", "message": message})
        self._keep(message)  # before the client sees it, and perhaps kills the process
        if self._run is not None:
            self._run.append(message)
        self.show("message_end", message=message)

    def give_up(self, message: Message | None, reason: str, text: str) -> None:
        """Ends the round with an assistant message that failed. With no `message`, it is a new, empty one."""
        if message is None or not message.requested:
            self.on_request(None)
        self._finish(message, stopReason=reason, errorMessage=text)
        self.on_message_end(message)

    def _finish(self, message: Message | None, **fields: object) -> None:
        content = frames.content(message) if message else []
        if self._unfinished:
            content.append(frames.block(self._unfinished[0], "".join(self._unfinished[1])))
            self._unfinished = None
        took = self.ids.now() - self.assistant["timestamp"]
        self.assistant |= {"content": content, **fields, "durationMs": took, "thinkingLevel": self.effort}
        self.add(self.assistant, started=bool(message and message.opened))
        if fields["stopReason"] != "error":
            self.end_retries(None)

    def _keep(self, message: Json) -> None:
        if message["role"] == "custom":
            self.store.add("custom_message", **{k: v for k, v in message.items() if k not in ("role", "timestamp")})
        elif message is self.assistant:
            self.assistant_entry = self.store.add("message", message=message)["id"]
        else:
            self.store.add("message", message=message)

    def _add_asides(self, role: str | None = None) -> None:
        with self.lock:
            for message in [message for message in self.asides if role in (None, message["role"])]:
                self.asides.remove(message)
                self._keep(message)
                if message["role"] == "custom":
                    self.show("message_start", message=message)
                    self.show("message_end", message=message)

    def _update(self, kind: str, index: int, **fields: object) -> None:
        event = {"type": kind, "contentIndex": index, **fields}
        self.emit("message_update", usage=self.assistant["usage"], assistantMessageEvent=event)

    def _settle(self, aborted: bool) -> None:
        """Tells the extensions ahead of the client, since the final event is written under the lock."""
        if self.app.extensions and self.active:
            self._settling = True
            self.app.extensions.tell("agent_settled", aborted=aborted)

    def _select(self, model: Json) -> None:
        self.selected, self.model = model, model["id"]
        given = self.app.arguments.get("--model") if not self.aliases else None
        self.aliases = [f"{model['provider']}/{model['id']}", *([given] if given else [])]
