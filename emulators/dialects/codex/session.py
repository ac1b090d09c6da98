"""Plays turns on a thread: each of the engine's events becomes the thread's items, notifications and rollout rows."""

from __future__ import annotations

from emulators.dialects.codex import frames, goals, records
from emulators.dialects.codex.thread import CodexThread
from emulators.dialects.codex.usage import TokenCounter
from emulators.engine.events import Block, Failure, Message, Prompt, StopTurn, Turn
from emulators.engine.session import AgentSession
from emulators.hints import TYPE_CHECKING, Callable, Json, PromptKind, Step

if TYPE_CHECKING:
    from emulators.dialects.codex.hooks import CodexHooks
    from emulators.dialects.codex.mcp import CodexMcpPool
    from emulators.dialects.codex.tools.state import CodexToolState
    from emulators.engine.tools import ToolRun

INTERRUPT_AGAIN_SECONDS = 0.1


def prompt_of(content: list[Json], client_id: str | None = None, kind: PromptKind = "prompt") -> Prompt:
    """Makes a prompt of a client's input. An empty one makes the model go on, and takes no script entry."""
    content = [frames.user_input(part) for part in content]
    text = "\n".join([part["text"] for part in content if part["type"] == "text"])
    fields = {"client_id": client_id, "content": content} if client_id else {"content": content}
    return Prompt(text, kind if content else "nudge", fields)


class CodexSession(AgentSession):
    steering_cuts = True

    def __init__(self, thread: CodexThread, parent: AgentSession | None = None) -> None:
        super().__init__(thread.client.process, thread.id, thread.settings.cwd, parent)
        self.thread = thread
        self.rollout = thread.rollout
        self.tokens = TokenCounter(thread)
        self.goal = goals.ThreadGoal(self, thread)
        #: Called as the turn ends: each answers a request to interrupt it.
        self.interrupt_replies: list[Callable[[], object]] = []
        #: What the running turn does in place of asking the model, if anything: "review" or "shell".
        self.task = ""
        #: What the client has sent for the model beside the next prompt.
        self.client_context: list[str] = []
        # Each of these is loaded only for a thread that uses it.
        self.hooks: CodexHooks | None = None
        self.hook_warnings: list[str] = []
        self.mcp: CodexMcpPool | None = None
        self.tool_state: CodexToolState | None = None
        self._block_id = ""
        self._answer: Json | None = None
        self._retries = 0
        self._started_ms = 0
        #: The `turn_context` row for the current settings, once they are stored.
        self._turn_context: Json | None = None

    def configure(self, params: Json) -> bool:
        """Takes the settings that a request names. Returns whether any has changed."""
        settings = self.thread.settings
        if changed := settings.update(params):
            self._turn_context = None
        self.model, self.cwd = settings.model, settings.cwd
        self.effort = settings.effort or settings.model_info.effort
        self.read_only = settings.policy.mode == "read-only"
        return changed

    def start_task(self, name: str, run: Callable[[], None]) -> None:
        """Starts a turn that only calls `run`, which also shows the turn as started."""
        self.task = name
        self.start(Prompt("", "nudge", run))

    def interrupt_and_join(self) -> None:
        """A turn may complete just as it is interrupted, and a goal then starts another, so it interrupts again."""
        self.interrupt()
        while not self.join(INTERRUPT_AGAIN_SECONDS):
            self.interrupt()

    def answer_interrupts(self) -> None:
        while self.interrupt_replies:
            self.interrupt_replies.pop(0)()

    def steerable(self) -> bool:
        return self.thread.client.interactive and super().steerable()

    def on_turn_start(self, turn: Turn) -> None:
        thread, shown, kind = self.thread, self.thread.turn, turn.prompt.kind
        self._answer, self._started_ms = None, self.ids.now()
        shown["startedAt"] = self.rollout.updated = self._started_ms // 1000
        thread.first_turn_id = thread.first_turn_id or shown["id"]
        thread.trigger = "goal" if kind == "goal" else thread.client.trigger
        if self.task:
            turn.prompt.native()
            raise StopTurn(self.task)
        self.rollout.add("event_msg", records.task_started(thread))
        thread.set_status(frames.active())
        thread.notify("turn/started", turn=shown)
        if self.goal.state:
            self.goal.on_turn_start()
        if self.mcp:
            self.mcp.wait_briefly(self.wait)
        if self.tokens.begin_turn() and kind != "compact":
            self._compact("auto")
        else:
            self._store_turn_context()
        if kind == "compact":
            self._compact("manual")
            raise StopTurn("compacted")
        if self.hooks:
            self.hooks.on_turn_start()

    def _store_turn_context(self) -> None:
        thread, shown = self.thread, self.thread.turn
        thread.give_instructions()
        stored = self._turn_context
        row = stored or records.turn_context(thread.settings)
        self.rollout.add("turn_context", {"turn_id": shown["id"], "root_turn_id": shown["rootTurnId"], **row})
        if not stored:
            self._turn_context = row
            self.rollout.add("event_msg", records.settings_applied(thread))

    def _compact(self, trigger: str, summary: str = "ok") -> None:
        from emulators.dialects.codex import compaction

        compaction.compact(self.thread, self.tokens, self.hooks, trigger, summary)

    def on_compact(self, message: Message, summary: str) -> None:
        """codex compacts after a message that reports a full context window, and asks for more."""
        if not message.closed:
            self.on_close(message)
            self.on_message_end(message)
        self._compact("auto", summary)

    def context(self) -> str:
        from emulators.dialects.codex import context

        return "\n".join(context.texts(self.thread.history))

    def _counts(self, message: Message) -> dict[str, int]:
        counts = frames.tokens(message.usage)
        if message.compacts:
            counts["totalTokens"] = self.thread.settings.model_info.max_window
        return counts

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.kind == "nudge":
            return
        if prompt is not self.turn.prompt and prompt.kind == "steer" and self.tokens.is_full():
            self._compact("auto")
        fields = prompt.native or {}
        # The newer subagent tools pass the task as a message between agents, which has no item.
        if prompt.kind == "task" and "agent_path" not in self.rollout.meta:
            fields = prompt_of([{"type": "text", "text": prompt.text}]).native
        from_hooks = self.hooks.on_prompt(prompt.text) if self.hooks and "content" in fields else ()
        id, content = self.ids.uuid7(), fields.get("content", ())
        parts: list[str | Json] = [prompt.text]
        skills: list[str] = []
        if content and ("$" in prompt.text or len(content) > 1 or content[0]["type"] != "text"):
            from emulators.dialects.codex import inputs

            parts, skills = inputs.for_model(content), inputs.named_skills(self.thread, content)
        self.thread.add_to_history(frames.message(id, "user", *parts))
        if "content" in fields:
            self.thread.user_messages.append(prompt.text)
            self.rollout.preview = self.rollout.preview or prompt.text
            self.thread.complete_item({"type": "UserMessage", "id": id, **fields})
        elif "fragments" in fields:
            self.thread.complete_item({"type": "HookPrompt", "id": f"msg_{id}", **fields})
        from_client, self.client_context = self.client_context, []
        for text in (*from_client, *from_hooks):
            self.thread.add_context("developer", text)
        for text in skills:
            self.thread.add_context("user", text)
        self.rollout.flush()

    def accept_prompt(self, prompt: Prompt) -> None:
        super().accept_prompt(prompt)
        if self.goal.state and prompt.kind == "goal":
            self.player.meet_goal(goals.COMPLETE, self.is_call)

    def on_block_start(self, message: Message, block: Block) -> None:
        id = self._block_id = f"{'msg' if block.kind == 'text' else 'rs'}_{self.ids.hex(24)}"
        self.thread.start_item(records.block_item(id, block, complete=False))
        if block.kind == "reasoning":
            self.thread.notify_in_turn("item/reasoning/summaryPartAdded", itemId=id, summaryIndex=0)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        notify, id = self.thread.notify_in_turn, self._block_id
        if block.kind == "text":
            notify("item/agentMessage/delta", itemId=id, delta=piece)
        else:
            notify("item/reasoning/summaryTextDelta", itemId=id, delta=piece, summaryIndex=0)

    def on_block_end(self, message: Message, block: Block) -> None:
        shown = self.thread.complete_item(records.block_item(self._block_id, block, complete=True))
        self.rollout.add("response_item", records.block_response(shown))
        if block.kind == "text":
            self._answer = shown

    def schema_error(self, schema: Json) -> str | None:
        from emulators.protocols.service_schemas import strict_error

        return strict_error(schema, "codex_output_schema")

    def start_tool(self, step: Step) -> ToolRun:
        from emulators.dialects.codex.tools.state import CodexToolState

        self.tool_state = self.tool_state or CodexToolState(self)
        return self.tool_state.start_tool(step)

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        return self.tool_state.batches(tools) if self.tool_state else []

    def stop_background_work(self) -> None:
        if self.tool_state:
            self.tool_state.stop_background_work()

    def on_close(self, message: Message) -> None:
        if not message.text:
            self._answer = None
        if not message.steered:
            self.tokens.record(self._counts(message))

    def on_message_end(self, message: Message) -> None:
        self._retries = 0
        if message.steered:  # the response is cut off before the provider has reported its usage
            self.tokens.report()
        else:
            self.tokens.report(self._counts(message))
            self.goal.add_tokens(message.usage.total - message.usage.cache_read)
        if self.hooks:
            self.hooks.show_messages()
        if self.tool_state and message.call:
            self.tool_state.wait_for_subagents()
        if message.call or not self.active:
            self.rollout.flush()

    def on_stop(self, turn: Turn) -> Prompt | None:
        if self.steering:
            return None
        if turn.messages[-1].compacts:
            return Prompt("", "nudge")
        feedback = self.hooks.on_stop(turn.messages[-1].text) if self.hooks else None
        if not feedback and self.thread.settings.config.get("notify"):
            from emulators.dialects.codex import notify

            notify.turn_complete(self.thread, turn.messages[-1].text)
        return feedback

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.codex import failures

        if failure.kind in failures.NEVER_RETRIED:
            self.process.unemulated(f"that codex fails the turn on {failure.kind}, with no retry", "the script")
        self._retries += 1
        if message.opened:
            self.tokens.report()
        notice = failures.retry_notice(self.thread.settings, failure, message.opened, self._retries)
        self.thread.notify_in_turn("error", error=notice, willRetry=True)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.codex import failures

        self._retries = 0
        if message.opened or failure.kind in ("context_length", "usage_limit", "max_tokens"):
            self.tokens.report()
        if failure.kind == "context_length":
            self.tokens.overflow()
        self.goal.end_turn("blocked")
        self.thread.fail_turn(failures.error(self.thread.settings, failure, message.opened))

    def on_interrupt(self, message: Message | None, output: str) -> None:
        if message and message.requested and not message.outcome and (message.call or not message.closed):
            if self.tool_state:
                self.tool_state.store_outputs(aborted=True)
            self.tokens.report(frames.tokens(message.usage) if message.call else None)
        if self.hooks:
            self.hooks.on_interrupt()

    def on_turn_end(self, turn: Turn) -> None:
        thread, shown, now = self.thread, self.thread.turn, self.ids.now()
        status = "failed" if shown["error"] else "interrupted" if turn.outcome == "interrupted" else "completed"
        shown |= {"status": status, "completedAt": now // 1000, "durationMs": now - self._started_ms}
        if status == "completed" and self._answer:
            shown |= {"items": [self._answer], "itemsView": "summary"}
        self.steering.clear()
        if self.tool_state:
            self.tool_state.end_turn()
        if status == "completed":
            self.goal.end_turn("active")
        self.rollout.add("event_msg", records.task_ended(shown, any(one.blocks or one.tool for one in turn.messages)))
        self.rollout.flush()
        if thread.client.many_threads or self.parent:
            self.rollout.close()
        self.task = ""
        self.answer_interrupts()
        if thread.client.experimental and (shown["items"] or shown["error"]) and not self.parent:
            thread.notify("thread/readState/changed", readState=frames.read_state(thread.first_turn_id, shown["id"]))
        if status != "failed":
            thread.set_status(frames.IDLE)
        thread.notify("turn/completed", turn=shown)
        if status == "completed":
            self.goal.start_turn()
