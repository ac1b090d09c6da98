"""A claude conversation: how its turns begin, take more prompts, meet their limits and end."""

from __future__ import annotations

import os

from emulators.dialects.claude import flags, frames, models, results
from emulators.dialects.claude.speaker import SHOWN, Speaker
from emulators.dialects.claude.store import FEEDBACK
from emulators.engine.events import Prompt, Stop
from emulators.engine.process import SIGINT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.app import App
    from emulators.dialects.claude.store import Store
    from emulators.engine.events import Block, Call, Message, Outcome, Turn
    from emulators.engine.process import Process
    from emulators.types import Json, PromptKind

MOST_MISFITS = 5


def prompt_of(sent: list[Json], kind: PromptKind = "prompt") -> Prompt:
    """One prompt for the client's `user` frames, which it keeps as `native`."""
    text = "\n".join([frames.text_of(frame["message"]["content"]) for frame in sent])
    return Prompt(text, kind, sent)


class ClaudeSession(Speaker):
    def __init__(self, process: Process, app: App, store: Store) -> None:
        super().__init__(process, app, store, results.Ledger(process.ids.now()), store.id)
        #: The signal that is ending the process.
        self.signal = 0
        #: Whether the last result was an error, which decides the exit status.
        self.failed = False
        #: The Stop hooks that have blocked in this turn, and whether the CLI has asked for the structured answer.
        self.blocks = 0
        self.reminded = False
        self.most_turns = flags.number(app.arguments, "--max-turns")
        self.budget = flags.number(app.arguments, "--max-budget-usd")
        self.replays = "--replay-user-messages" in app.arguments
        self._echo: Json | None = None
        self._troubled = False
        self._unclaimed = False
        self._joined: list[str] = []
        self._opening: list[str] = []

    def choose_model(self, given: str | None) -> None:
        self.model, self.aliases = models.resolve(given), [given or "default"]

    def track(self, uuid: object, state: str, **fields: object) -> None:
        """Says where a prompt stands, if the client gave it a uuid."""
        if isinstance(uuid, str):
            self.emit({"type": "command_lifecycle", "command_uuid": uuid, "state": state, **fields}, dated=True)

    def show_init(self) -> None:
        init = frames.init(self.app, self.model, self.tools(), os.path.dirname(self.store.path))
        self.notify("init", **init, **self._awaited())

    def show(self, frame: Json) -> None:
        if self._unclaimed and frame["type"] == "assistant":  # a turn's first answer names the prompts that it is for
            self._unclaimed = False
            frame |= self.ledger.round.tracking
        super().show(frame)

    # Prompts

    def on_turn_start(self, turn: Turn) -> None:
        self.begin_turn()
        self.blocks, self.reminded, self._troubled, self._joined = 0, False, False, []
        round = self.ledger.round = results.Round(self.ids.now(), self.ids.uuid4())
        sent = turn.prompt.native
        self._opening = [frame["uuid"] for frame in sent if isinstance(frame.get("uuid"), str)]
        round.uuids += self._opening
        round.lead = self._opening[-1] if self._opening else None
        self._unclaimed = bool(self._opening)
        self.show_state("running")
        for frame in sent[:-1] if self.replays else ():
            self.show(self._replay(frame, frame["message"]["content"]))
        for uuid in self._opening:
            self.track(uuid, "started")
        if self.app.servers:
            self.app.servers.settle(self.wait)

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.kind in ("nudge", "feedback"):
            self.feed_back(prompt)
        elif prompt is not self.turn.prompt:
            self._join(prompt)
        else:
            self._open(prompt)
        self.effort = self.app.effort or self.level()
        self.read_only = self.app.mode == "plan" or not ("Write" in self.tools() or "Edit" in self.tools())

    def feed_back(self, prompt: Prompt) -> None:
        line: Json = {"isSynthetic": True}
        if prompt.kind == "feedback":
            line["hook_feedback"] = {"event": "Stop", "text_at": len(FEEDBACK)}
        self.tell(frames.text(prompt.native or prompt.text), line, {"isMeta": True})
        self.ledger.round.steps += 1
        if prompt.kind == "feedback":
            self.note_trouble()
            self._check_turns()

    def note_trouble(self) -> None:
        """Says, once in a turn, that a Stop hook has blocked or failed."""
        if not self._troubled:
            self._troubled = True
            self.notify("notification", key="stop-hook-error", text="stop hook problem", priority="immediate")

    def _open(self, prompt: Prompt) -> None:
        last = prompt.native[-1]
        content = last["message"]["content"] if len(prompt.native) == 1 else prompt.text
        if prompt.text.startswith("/"):
            from emulators.dialects.claude import slash

            slash.run(self, prompt)
        said = self.hook("UserPromptSubmit", prompt=prompt.text)
        self.show_init()
        if said and said.objects:
            from emulators.dialects.claude import stops

            stops.refuse_prompt(self, prompt, said)
        if prompt.kind == "goal":
            content = slash.set_goal(self, prompt)
        echo = self._replay(last, content) | {"timestamp": self.ids.iso()}
        self._echo = echo if self.replays else None
        self.store.add(
            {
                "promptId": self.ledger.round.prompt_id,
                **{key: echo[key] for key in ("type", "message", "uuid", "timestamp")},
                "permissionMode": self.app.mode,
                "promptSource": "sdk",
                "sentAtMs": self.ledger.round.began,
                "rowSource": "local",
                "turnOrigin": "sdk",
                "turnPromptId": self.ledger.round.prompt_id,
                "turnPosition": {"promptIndex": 0, "turnIndex": self.prompts + 1},
            }
        )
        self._check_budget()

    def _join(self, prompt: Prompt) -> None:
        said = self.hook("UserPromptSubmit", prompt=prompt.text)
        if said and said.objects:
            from emulators.dialects.claude import stops

            stops.drop_steering(self, prompt, said)
            return
        for frame in prompt.native:
            content, now = frame["message"]["content"], self.ids.iso()
            attachment = {"type": "queued_command", "prompt": content, "commandMode": "prompt"}
            self.store.add({"type": "attachment", "attachment": attachment, "uuid": self.ids.uuid4(), "timestamp": now})
            if self.replays:
                self.show(self._replay(frame, content) | {"timestamp": now})
            if isinstance(uuid := frame.get("uuid"), str):
                self.track(uuid, "started")
                self._unclaimed |= not self.ledger.round.uuids
                self._joined.append(uuid)
                self.ledger.round.uuids.append(uuid)

    def _replay(self, frame: Json, content: object) -> Json:
        uuid = frame["uuid"] if isinstance(frame.get("uuid"), str) else self.ids.uuid4()
        return {"type": "user", "message": {"role": "user", "content": content}, "uuid": uuid, "isReplay": True}

    def _awaited(self) -> Json:
        uuids = self.ledger.round.uuids
        return {"user_message_uuids": uuids} if uuids else {}

    def steerable(self) -> bool:
        return self.client.listens

    def take_steering(self, message: Message) -> list[Prompt]:
        """Waiting prompts join the turn only where the model is to be asked again."""
        goes_on = message.outcome and not message.outcome.final
        sent = self._take_waiting() if goes_on else []
        return [prompt_of(sent, "steer")] if sent else []

    def _take_waiting(self) -> list[Json]:
        """The frames of the prompts that wait, up to the first slash command, which needs a turn of its own."""
        sent = []
        while self.steering and not self.steering[0].text.startswith("/"):
            sent += self.steering.pop(0).native
        return sent

    # Model messages

    def on_request(self, message: Message) -> None:
        super().on_request(message)
        self.ledger.round.stop_reason = None
        if self.partial and not self.retries:
            self.notify("status", status="requesting", **self._awaited())
        if self._echo:
            self.show(self._echo)
            self._echo = None

    def on_open(self, message: Message) -> None:
        super().on_open(message)
        round = self.ledger.round
        opening: Json = round.tracking | {"owed_rows": []} if round.uuids and not round.first else {}
        round.message_ids.append(self._message["id"])
        round.first = round.first or (self.ids.now(), message.usage)
        self.stream("message_start", {"ttft_ms": 0} | SHOWN | opening, message=self._message)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if block.kind == "reasoning":
            counts = dict.fromkeys(("estimated_tokens", "estimated_tokens_delta"), 1 + len(piece) // 4)
            lead = {"user_message_uuid": self.ledger.round.lead} if self.ledger.round.lead else {}
            self.emit({"type": "system", "subtype": "thinking_tokens", **counts, **lead})
        super().on_delta(message, block, piece)

    def on_close(self, message: Message) -> None:
        super().on_close(message)
        round = self.ledger.round
        round.stop_reason = "tool_use" if message.call else "end_turn"
        self._check_budget()
        round.usage += message.usage

    def on_result(self, call: Call, outcome: Outcome) -> None:
        super().on_result(call, outcome)
        self.ledger.round.steps += 1
        self.ledger.round.calls.append(call)

    def on_message_end(self, message: Message) -> None:
        round, outcome = self.ledger.round, message.outcome
        if outcome is None or outcome.final:
            return
        if self.halted:
            round.ending = {"terminal_reason": "hook_stopped", "result": ""}
        elif round.misfits >= MOST_MISFITS:
            gave_up = "Failed to provide valid structured output after"
            why = f"{gave_up} {MOST_MISFITS} attempts — last StructuredOutput error: {outcome.output}"
            kind = "error_max_structured_output_retries"
            round.fail(kind, "structured_output_retry_exhausted", why, f"Error: {gave_up} maximum retries")
        if round.ending:
            raise Stop(round.ending["terminal_reason"])
        self._check_turns()

    def _check_turns(self) -> None:
        if self.most_turns and len(self.ledger.round.message_ids) >= self.most_turns:
            most = f"({self.most_turns:g})"
            why, plain = f"Reached maximum number of turns {most}", f"Error: Reached max turns {most}"
            self.ledger.round.fail("error_max_turns", "max_turns", why, plain)
            raise Stop("max_turns")

    def _check_budget(self) -> None:
        if self.budget and self.ledger.spent >= self.budget:
            why, plain = f"Reached maximum budget (${self.budget:g})", f"Error: Exceeded USD budget ({self.budget:g})"
            self.ledger.round.fail("error_max_budget_usd", "budget_exhausted", why, plain)
            raise Stop("budget_exhausted")

    # Endings

    def on_stop(self, turn: Turn) -> Prompt | None:
        calls = self.ledger.round.calls
        if not (calls and calls[-1].name == "StructuredOutput") and (nudge := self.nudge(turn.messages[-1])):
            return nudge
        if self.schema is None and "Stop" not in self.app.hooks and "Stop" not in self.app.callbacks:
            return None
        from emulators.dialects.claude import stops

        return stops.attempt(self, turn)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        from emulators.dialects.claude import stops

        self.keep()
        stops.interrupted(self, message)

    def on_turn_end(self, turn: Turn) -> None:
        if self.signal not in (0, SIGINT):
            return
        state = "cancelled" if turn.outcome == "interrupted" else "completed"
        for uuid in self._joined:
            self.track(uuid, state)
        result, plain = results.result(self, turn), self.ledger.round.plain
        self.failed = result["is_error"]
        self.store.mirror()
        self.client.finish(result, result["result"].removesuffix("\n") + "\n" if plain is None else plain)
        for uuid in self._opening:
            self.track(uuid, state, **({"idle": True} if state == "cancelled" and not self.steering else {}))
        if self.steering and not self.signal:
            kind: PromptKind = "steer" if any(message.steered for message in turn.messages) else "prompt"
            self.start(prompt_of(self._take_waiting() or self.steering.pop(0).native, kind))
        elif not self.active:
            self.show_state("idle")
