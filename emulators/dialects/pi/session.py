"""Applies the engine's callbacks to a pi conversation."""

from __future__ import annotations

from emulators.dialects.pi import calls, frames, models
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.events import PiEvents
from emulators.dialects.pi.inbox import PiInbox, PiPrompt
from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.settings import lookup
from emulators.dialects.pi.spec import SPEC
from emulators.dialects.pi.store import PiStore, role_of
from emulators.engine.events import Block, Call, Failure, Message, Prompt, StopTurn, Turn, Usage
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun, load
from emulators.hints import TYPE_CHECKING, Step

if TYPE_CHECKING:
    from emulators.dialects.pi.mcp import PiMcpPool


class PiSession(AgentSession):
    permits_in_order = True

    def __init__(self, store: PiStore, cwd: str, resources: Resources, events: PiEvents, mcp: PiMcpPool | None) -> None:
        super().__init__(resources.settings.process, store.header["id"], cwd)
        self.events = events
        self.conversation = PiConversation(self, store, resources, events)
        self.inbox = PiInbox(self.conversation)
        self.prompts = sum(role_of(entry) == "user" for entry in store.branch())
        #: What the first turn has to do: take the servers' tools, and store a level that a flag has overridden.
        self.new_servers = mcp
        self._check_level = store.written

    def interrupt(self) -> bool:
        if running := super().interrupt():
            self.events.post("abort")  # pi then waits for a handler that ignores `ctx.signal`, and so does this
        return running

    def is_call(self, step: Step) -> bool:
        return SPEC.has_tool_for(step)

    def start_tool(self, step: Step) -> ToolRun:
        skills = self.conversation.resources.listed_skills() if step["do"] == "skill" else None
        made = step if skills is None else calls.as_read(step, {name: one.path for name, one in skills.items()})
        name, given = calls.native(made, self.cwd)
        if "server" in step and f"{step['server']}_{step['name']}" in self.conversation.toolbox.active:
            name = f"{step['server']}_{step['name']}"  # as an extension has registered it
        kind = "shell.PiBashRun" if name in ("bash", "powershell") else "base.PiToolRun"
        call = Call(f"toolu_{self.ids.hex(24)}", name, given, step)
        run: ToolRun = load("emulators.dialects.pi.tools", kind)(self.conversation, call)
        return run

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        from emulators.dialects.pi.tools.base import batches

        return batches(tools, self.conversation.toolbox.sequential)

    def context(self) -> str:
        from emulators.dialects.pi import context

        conversation = self.conversation
        given = context.texts(conversation.system_sections(), conversation.prompt_options, conversation.for_model())
        return "\n".join([self.system, *given])

    def take_steering(self, message: Message) -> list[Prompt]:
        return self.inbox.take_steering()

    def on_stop(self, turn: Turn) -> Prompt | None:
        conversation = self.conversation
        if follow_up := self.inbox.take_follow_up():
            return follow_up
        conversation.end_run()
        reserve = conversation.settings.compaction_tokens("reserveTokens", conversation.model, models.RESERVE_TOKENS)
        if conversation.assistant["usage"]["totalTokens"] > conversation.model["contextWindow"] - reserve:
            from emulators.dialects.pi.compaction import compact_automatically

            usage = conversation.assistant["usage"]
            overflowed = usage["input"] + usage["cacheRead"] > conversation.model["contextWindow"]
            compact_automatically(conversation, "overflow" if overflowed else "threshold")
        following = self.inbox.take_any() or self.inbox.take_feedback()
        if not following:
            self._settle(aborted=False)
        return following

    def on_turn_start(self, turn: Turn) -> None:
        conversation, store = self.conversation, self.conversation.store
        conversation.run = conversation.results = None
        self.system = "\n\n".join(filter(None, (conversation.resources.preamble, conversation.resources.addendum)))
        if self.new_servers:
            self.new_servers.add_tools(conversation.toolbox, self.wait)
        if self.events.host:
            self.system = lookup(self.inbox.run_start_handlers(turn.prompt), "systemPrompt", self.system)
        if self._check_level and models.clamp(conversation.model, store.levels()[-1]) != self.effort:
            store.add("thinking_level_change", thinkingLevel=self.effort)
        self.new_servers, self._check_level = None, False

    def on_prompt(self, prompt: Prompt) -> None:
        self.inbox.add_to_run(prompt)

    def accept_prompt(self, prompt: Prompt) -> None:
        super().accept_prompt(prompt)
        for other in prompt.batch if isinstance(prompt, PiPrompt) else ():
            super().accept_prompt(other)

    def on_request(self, message: Message) -> None:
        self.conversation.start_request()

    def on_open(self, message: Message) -> None:
        opening = Usage(**vars(message.usage) | {"output": min(message.usage.output, 1)})  # the full count comes last
        usage = frames.usage(opening, self.conversation.model)
        self.conversation.open_response(usage)

    def on_block_start(self, message: Message, block: Block) -> None:
        self.conversation.assistant["content"].append(dict(frames.EMPTY_BLOCKS[block.kind]))
        self.conversation.update(f"{frames.EMPTY_BLOCKS[block.kind]['type']}_start")

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        content = self.conversation.assistant["content"][-1]
        content[content["type"]] += piece
        self.conversation.update(f"{content['type']}_delta", delta=piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        self.conversation.update(f"{frames.EMPTY_BLOCKS[block.kind]['type']}_end", content=block.text)

    def on_close(self, message: Message) -> None:
        reason, raw = ("toolUse", "tool_use") if message.call else ("stop", "end_turn")
        spent, model = message.usage, self.conversation.model
        if message.compacts:
            if self.player.pending:  # `on_compact` ends it
                return
            spent = Usage(models.nearly_full(model), spent.output, spent.cache_read, spent.cache_write)
        usage = frames.usage(spent, model)
        self.conversation.finish_request(started=True, usage=usage, stopReason=reason, rawStopReason=raw)

    def on_message_end(self, message: Message) -> None:
        if not (message.compacts and self.player.pending):
            self.conversation.end_round()

    def on_compact(self, message: Message, summary: str) -> None:
        """pi compacts after a turn that has filled the context window, and in mid-turn after an overflow error."""
        self.conversation.summary = summary
        if self.player.pending or not message.opened:
            from emulators.dialects.pi import failures

            if not failures.overflow(self.conversation, message):
                self._settle(aborted=False)
                raise StopTurn("pi did not compact the conversation, and ended its turn")

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.pi import failures

        failures.retry(self.conversation, message, failure)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.pi import failures

        failures.fail(self.conversation, message, failure)
        if not (self.steering or self.inbox.follow_ups):
            self._settle(aborted=False)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        from emulators.dialects.pi import failures

        failures.abort(self.conversation, self.inbox, message, output)
        self._settle(aborted=True)

    def on_turn_end(self, turn: Turn) -> None:
        self.conversation.settling = False
        aborted = turn.outcome == "interrupted"
        if not (aborted or self.active) and (queued := self.inbox.take_any()):
            self.start(queued)  # pi goes on with its queues, even after a failure
            return
        self.conversation.flush_side_messages()
        self.events.show("agent_settled", aborted=aborted)
        self.events.on_settled()

    def _settle(self, aborted: bool) -> None:
        """Runs the `agent_settled` handlers early, since the client's event is written under the lock."""
        if self.events.host and self.active:
            self.conversation.settling = True
            self.events.run_handlers("agent_settled", aborted=aborted)
