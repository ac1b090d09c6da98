"""The main agent's session: how its turns start, take more prompts, reach their limits and end."""

from __future__ import annotations

from emulators.dialects.claude import flags, frames, models, prompts
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.base import ClaudeBaseSession, max_stop_blocks
from emulators.dialects.claude.store import FEEDBACK, ClaudeStore
from emulators.dialects.claude.usage import TurnRecord
from emulators.engine.events import Block, Message, Prompt, StopTurn, Turn, Usage
from emulators.engine.process import SIGINT
from emulators.engine.tools import load
from emulators.hints import TYPE_CHECKING, Json, PromptKind, Step
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.claude.tools.run import ClaudeToolRun

MAX_INVALID_ANSWERS = 5
INITIALIZE_SECONDS = 1
EMPTY_RESPONSE = "[Your previous response had no visible output. Please continue.]"
SCHEMA_REMINDER = "[structured-output-enforce] Call the StructuredOutput tool."


class ClaudeSession(ClaudeBaseSession):
    def __init__(self, app: ClaudeApp, store: ClaudeStore) -> None:
        super().__init__(app, store, store.id)
        app.client.session_id = store.id
        #: The signal that is ending the process.
        self.signal = 0
        #: Whether the last result was an error, which decides the exit status.
        self.failed = False
        self._max_turns = flags.number(app.arguments, "--max-turns")
        self._budget = flags.number(app.arguments, "--max-budget-usd")
        self._asked_for_text = False
        #: The turns that claude plays by itself, before the client's first prompt.
        self.opening: list[Prompt] = []
        #: The row of a deferred call that this process takes up, until its result has been shown.
        self.deferred: Json | None = None
        app.on_rewake = self._rewake

    def on_turn_start(self, turn: Turn) -> None:
        self._asked_for_text, self.agent.halted, self.retries = False, False, 0
        self.app.turn = TurnRecord(self.ids.now(), self.ids.uuid4())
        if self.tools and self.tools[0].is_deferred:
            self.tools[0].give_up()
        self.client.report_state("running")
        prompts.acknowledge(self.writer, turn.prompt)
        if self.app.mcp:
            self.app.mcp.wait_until_settled(self.wait)

    def on_prompt(self, prompt: Prompt) -> None:
        if self.deferred:  # the client may yet have to register its callbacks
            self.wait(lambda: self.app.callbacks or self.steering or not self.client.input_open, INITIALIZE_SECONDS)
        elif prompt.kind == "feedback" and prompt is self.turn.prompt:
            self.writer.show_init()
            self.app.turn.origin = {"origin": {"kind": "task-notification", "producer": "session-task"}}
        elif prompt.kind == "notification":
            function = "open_turn" if prompt is self.turn.prompt else "join_turn"
            load(f"{__package__}.tasks", f"notifications.{function}")(self.writer, prompt)
        elif prompt.kind in ("nudge", "feedback"):
            self._feed_back(prompt)
        elif prompt is not self.turn.prompt:
            prompts.join_turn(self.writer, prompt)
        else:
            prompts.open_turn(self.writer, prompt)
            self._check_budget()
        in_plan_mode = models.IN_PLAN_MODE.get(self.aliases[0]) if self.app.mode == "plan" else None
        if in_plan_mode and not self.agent.model_to_restore:
            self.agent.model_to_restore = self.model, self.aliases
            self.model = models.resolve(in_plan_mode)
        self.effort = self.agent.own_effort or self.app.effort or self.agent.effort()
        self.read_only = self.app.mode == "plan" or {"Write", "Edit"}.isdisjoint(self.agent.tools())

    def accept_prompt(self, prompt: Prompt) -> None:
        super().accept_prompt(prompt)
        if skill := self.app.turn.forked_skill:
            load(__package__, "forked_skills.as_prompt")(self.writer, skill, prompt.expansion)

    def steerable(self) -> bool:
        return self.client.input_open

    def take_steering(self, message: Message) -> list[Prompt]:
        """Queued prompts join the turn only where the model gets another request."""
        joins = message.outcome and not message.outcome.final and self.turn.prompt.kind != "task"
        sent = prompts.take_queued(self.steering, "next") if joins and not self.app.turn.overtaken else []
        ended = self.agent.tasks.take_notifications() if joins and self.agent.tasks else []
        return [prompts.from_frames(sent, "steer"), *ended] if sent else ended

    def start_tool(self, step: Step) -> ClaudeToolRun:
        tool = super().start_tool(step)
        if self.deferred:
            tool.call.id, tool.call.input, tool.resumed = self.deferred["toolUseID"], self.deferred["toolInput"], True
        return tool

    def on_request(self, message: Message) -> None:
        if self.deferred:
            return
        super().on_request(message)
        self.app.turn.stop_reason = None

    def on_open(self, message: Message) -> None:
        if self.deferred:
            return
        super().on_open(message)
        self.app.turn.message_ids.append(self.writer.message["id"])
        self.app.turn.first_message = self.app.turn.first_message or (self.ids.now(), message.usage)

    def on_block_end(self, message: Message, block: Block) -> None:
        shown = None
        if block.kind == "text" and self.agent.has_hooks("MessageDisplay"):
            record = self.app.turn
            record.id = record.id or self.ids.uuid4()
            about = {"turn_id": record.id, "message_id": self.ids.uuid4(), "index": 0, "final": True}
            hooks = self.agent.run_hooks("MessageDisplay", None, about | {"delta": block.text})
            shown = record.displayed = hooks.specific.get("displayContent") if hooks else None
        self.writer.end_block(block, shown)

    def on_close(self, message: Message) -> None:
        if self.deferred:
            return
        super().on_close(message)
        self.app.turn.stop_reason = "tool_use" if message.call else "end_turn"
        self._check_budget()
        self.app.turn.usage += message.usage

    def on_message_end(self, message: Message) -> None:
        record, outcome = self.app.turn, message.outcome
        if self.deferred:
            self.deferred = None
            prompts.open_turn(self.writer, self.turn.prompt)
        if outcome is None or outcome.final:
            return
        if record.overtaken:
            record.ending = {"terminal_reason": "aborted_tools", "result": ""}
        elif self.agent.halted:
            record.ending = {"terminal_reason": "hook_stopped", "result": ""}
        elif record.invalid_answers >= MAX_INVALID_ANSWERS:
            failed = "Failed to provide valid structured output after"
            why = f"{failed} {MAX_INVALID_ANSWERS} attempts — last StructuredOutput error: {outcome.output}"
            kind = "error_max_structured_output_retries"
            record.fail(kind, "structured_output_retry_exhausted", why, f"Error: {failed} maximum retries")
        if record.ending:
            raise StopTurn(record.ending["terminal_reason"])
        self._check_max_turns()

    def on_stop(self, turn: Turn) -> Prompt | None:
        record, last = self.app.turn, turn.messages[-1]
        answered = record.calls and record.calls[-1].name == "StructuredOutput"
        if not (answered or last.text or last.call or self._asked_for_text):
            self._asked_for_text = True
            return Prompt(EMPTY_RESPONSE, "nudge")
        active = record.stop_blocks > 0 or record.reminded_of_schema
        hooks = self.agent.run_hooks("Stop", None, self.agent.stop_hook_input(turn.last_text, active))
        self.agent.show_hook_messages(hooks)
        if record.answer:  # the hooks run after an accepted answer, but cannot undo it
            return None
        if hooks and hooks.failed:
            self._report_stop_hook()
        if hooks and hooks.stop_reason is not None:
            record.ending = {"terminal_reason": "stop_hook_prevented"}
        elif hooks and hooks.blocks:
            return self._on_stop_blocked(hooks.blocks)
        elif hooks and hooks.specific.get("additionalContext"):
            return self._on_stop_blocked([])
        elif self.schema is not None and not record.reminded_of_schema:
            record.reminded_of_schema = True
            return Prompt(SCHEMA_REMINDER, "nudge")
        return None

    def on_interrupt(self, message: Message | None, output: str) -> None:
        self.agent.store.commit_message()
        record, terminated = self.app.turn, self.signal not in (0, SIGINT)
        if message and message.opened and not message.closed and not terminated:
            usage, written = message.usage, sum(len(block.text) for block in message.blocks)
            estimate = Usage(usage.input, (written + 2) // 3, usage.cache_read, usage.cache_write)
            self.app.totals.add(self.model, estimate)  # the service never reported the output tokens
        in_tool = bool(message and message.tool)
        for tool in self.tools:
            if message and tool in message.unfinished:
                tool.abort(terminated)
        if terminated:
            return
        if in_hooks := message is None and self.agent.has_hooks("UserPromptSubmit"):
            self.writer.show_init()
        during, reason = (" for tool use", "aborted_tools") if in_tool else ("", "aborted_streaming")
        if record.overtaken and message and (in_tool or message.text):
            record.ending = {"terminal_reason": reason} | ({"result": ""} if in_tool else {})
            return
        if not record.overtaken:
            self.writer.add_user_message(frames.text(f"[Request interrupted by user{during}]"), {}, {})
            record.num_turns += 1
        why = f"[ede_diagnostic] result_type=user last_content_type=n/a stop_reason={record.stop_reason or 'null'}"
        if in_hooks:
            record.num_turns, why = 0, "prompt_check: the turn was stopped before its prompt was checked"
        record.fail("error_during_execution", reason, why, "Execution error")
        self.agent.run_hooks("Interrupt", None, record.interrupted_by, waiting.wait)
        for subtype, fields in record.delayed_notices:
            self.client.notify(subtype, **fields)

    def on_turn_end(self, turn: Turn) -> None:
        if self.signal not in (0, SIGINT):
            return
        record, totals, self.deferred = self.app.turn, self.app.totals, None
        state = "cancelled" if turn.outcome == "interrupted" or record.overtaken else "completed"
        for uuid in record.joined_uuids:
            self.client.report_prompt(uuid, state)
        result = frames.result(self.app, self.model, turn) | record.origin
        self.failed, totals.results = result["is_error"], totals.results + 1
        self.app.end_turn_rules()
        self.agent.own_effort = None
        if self.agent.model_to_restore:
            self.model, self.aliases = self.agent.model_to_restore
            self.agent.model_to_restore = None
        self.agent.store.mirror()
        text, tasks = record.error_text or result["result"].removesuffix("\n") + "\n", self.agent.tasks
        if tasks:
            tasks.pass_on_result(result, text)
        else:
            totals.since_last_result = {}
            self.client.send_result(result, text)
        idle = {"idle": True} if state == "cancelled" and not self.steering else {}
        for uuid in record.opening_uuids:
            self.client.report_prompt(uuid, state, **idle)
        if self.steering and not self.signal:
            kind: PromptKind = "steer" if any(message.steered for message in turn.messages) else "prompt"
            self.start(prompts.from_frames(prompts.take_queued(self.steering) or self.steering.pop(0).native, kind))
        elif tasks and tasks.notifications and not self.active:
            self.start(*tasks.take_notifications())
        elif not self.active:
            self.client.report_state("idle")

    def _feed_back(self, prompt: Prompt) -> None:
        """Adds a Stop hook's feedback, or a reminder from the CLI, to the conversation."""
        frame: Json = {"isSynthetic": True}
        if prompt.kind == "feedback":
            frame["hook_feedback"] = {"event": "Stop", "text_at": len(FEEDBACK)}
        for text in [prompt.text] if prompt.native is None else prompt.native:
            self.writer.add_user_message(frames.text(text), frame, {"isMeta": True})
            self.app.turn.num_turns += 1
        if prompt.kind == "feedback":
            self._report_stop_hook()
            self._check_max_turns()

    def _rewake(self, reason: str) -> None:
        """A background hook's feedback starts a turn. In a running one it would only add to what the model sees."""
        with self.lock:
            if not self.active and self.client.input_open:
                self.start(Prompt(FEEDBACK + reason, "feedback", []))

    def _on_stop_blocked(self, blocks: list[str]) -> Prompt | None:
        """Without blocks, a hook has added context, which the model answers but no entry of the script."""
        text, shown = (FEEDBACK + "\n".join(blocks)).rstrip(), [FEEDBACK + block for block in blocks]
        feedback = Prompt(text, "feedback" if blocks else "nudge", shown)
        self.app.turn.stop_blocks += 1
        if self.app.turn.stop_blocks < max_stop_blocks():
            return feedback
        self._feed_back(feedback)
        count = self.app.turn.stop_blocks
        notice = f"A hook blocked the turn from ending {count} consecutive times—overriding and ending turn."
        self.client.notify("informational", content=notice, level="warning")
        self.client.notify("notification", key="stop-hook-block-cap", text=notice, priority="high", color="warning")
        self.app.turn.ending = {"result": ""}
        return None

    def _report_stop_hook(self) -> None:
        """Reports, once in a turn, that a Stop hook has blocked or failed."""
        if not self.app.turn.stop_hook_reported:
            self.app.turn.stop_hook_reported = True
            self.client.notify("notification", key="stop-hook-error", text="stop hook problem", priority="immediate")

    def _check_max_turns(self) -> None:
        if (limit := self._max_turns) and len(self.app.turn.message_ids) >= limit:
            why, text = f"Reached maximum number of turns ({limit:g})", f"Error: Reached max turns ({limit:g})"
            self.app.turn.fail("error_max_turns", "max_turns", why, text)
            raise StopTurn("max_turns")

    def _check_budget(self) -> None:
        if (limit := self._budget) and sum(self.app.totals.spent.values()) >= limit:
            why, text = f"Reached maximum budget (${limit:g})", f"Error: Exceeded USD budget ({limit:g})"
            self.app.turn.fail("error_max_budget_usd", "budget_exhausted", why, text)
            raise StopTurn("budget_exhausted")
