"""A conversation's turns, as events. What copilot calls a turn is one model message with its calls."""

from emulators import jsontext
from emulators.dialects.copilot import calls, context
from emulators.dialects.copilot.conversation import CopilotConversation, tokens
from emulators.dialects.copilot.hooks import CopilotHooks
from emulators.engine.events import Block, Failure, Message, Prompt, StopTurn, Turn
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun, load
from emulators.hints import Any, Callable, Json, Step

PROVIDER = {"isByok": True, "byokKind": "local_user", "modelProvider": "other", "providerType": "openai"}
PROVIDER |= {"isAuto": False, "transport": "http", "apiEndpoint": "/chat/completions"}
PROVIDER |= {"interactionType": "conversation-agent", "rte": False}
#: The reason of a turn that ends because the user has rejected a call.
REJECTED = "the user rejected a call"
#: A subagent's events of these kinds name the call that started it.
UNDER_CALL = """assistant.message assistant.message_delta assistant.turn_end assistant.turn_retry assistant.turn_start
    assistant.usage model.call_start tool.execution_complete tool.execution_start"""


class CopilotSession(AgentSession):
    permits_in_order = True

    def __init__(
        self, conversation: CopilotConversation, hooks: CopilotHooks, parent: AgentSession | None = None, call: str = ""
    ) -> None:
        """A subagent has a `parent`, and the id of the `call` that starts it."""
        id = conversation.ids.uuid4() if parent else conversation.id
        super().__init__(conversation.app.process, id, conversation.cwd, parent)
        self.conversation, self.hooks, self.options = conversation, hooks, conversation.options
        #: Messages that wait for the turn to end.
        self.queue: list[Prompt] = []
        #: Is told of each turn's end, after its last event.
        self.on_idle: Callable[[Turn], object] = lambda turn: None
        #: The fields by which events name the model message under way.
        self.place: Json = {}
        #: The data of steering messages, which are shown once the next model message has begun.
        self._steering: list[Json] = []
        self._under = {"parentToolCallId": call}
        self._started = self._step_open = self._fed_back = self._steered = False
        #: The last message after which the model was done.
        self._stopped: Message | None = None
        self._steps = self._attempts = self._streamed = 0
        self._interaction = self._origin = self._message_id = self._reasoning_id = self._begun = ""

    def open(self) -> None:
        self.prompts = sum(one["type"] == "user.message" and "agentId" not in one for one in self.conversation.history)
        self.announce(resumed=bool(self.conversation.history))
        self.conversation.open()

    def close(self, reason: str) -> None:
        self.interrupt_all()
        if self._started:
            self.hooks.fire(self, "sessionEnd", {"reason": reason})
        self.conversation.close()
        self.record({"event": "close"})

    def emit(self, kind: str, data: Json | None = None) -> None:
        under = self._under if self.parent and kind in UNDER_CALL.split() else {}
        self.conversation.emit(kind, (data or {}) | under, self.id if self.parent else None)

    def subagent(self, call: str) -> "CopilotSession":
        return CopilotSession(self.conversation, self.hooks, self, call)

    # How it takes steps

    def context(self) -> str:
        home = self.conversation.app.home
        files = context.instructions(home, self.cwd) if self.options.instructions else []
        skills = (f"{name} {skill['description']}" for name, skill in context.skills(home, self.cwd).items())
        return "\n".join([*files, *skills, *self.added_context])

    def is_call(self, step: Step) -> bool:
        if step.get("background"):
            self.process.unemulated("the step `background`, which is skipped", "the script")
        return calls.is_call(step, self.conversation.client.answers)

    def schema_error(self, schema: Json) -> str | None:
        from emulators.protocols.service_schemas import strict_error

        wanted = self.turn.prompt.native.get("format", {})
        return strict_error(schema, wanted.get("name", "response")) if wanted.get("strict") else None

    def start_tool(self, step: Step) -> ToolRun:
        tool: ToolRun = load(__package__, "tools.start")(self, step)
        return tool

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        changes_files = any(tool.call.name in ("create", "edit") for tool in tools)
        return [[tool] for tool in tools] if changes_files else [tools]

    def steerable(self) -> bool:
        return self.conversation.client.steers and super().steerable()

    def take_steering(self, message: Message) -> list[Prompt]:
        """A message that finds the model done waits its turn, ahead of those that were queued."""
        if message.tools:
            return super().take_steering(message)
        waiting = self.steering or (self.queue if self._stopped is message else [])
        return [waiting.pop(0)] if waiting else []

    def on_stop(self, turn: Turn) -> Prompt | None:
        self._stopped = turn.messages[-1]
        if self.parent:
            return None
        fields = {"transcriptPath": self.conversation.app.store.path(self.id), "stopReason": "end_turn"}
        answer = self.hooks.fire(self, "agentStop", fields | {"stop_hook_active": self._fed_back})
        return Prompt(answer["refusal"], "feedback") if answer.get("refusal") else None

    # Its events

    def on_prompt(self, prompt: Prompt) -> None:
        """`prompt.native` may have the message's `id`, its `content` as typed, and the answer's `format`."""
        options, native = self.options, prompt.native or {}
        self.model, self.effort, self.system = options.model, options.effort, options.system
        self.read_only = "write" in options.deny or not (options.offers("create") or options.offers("edit"))
        self._fed_back, id = prompt.kind == "feedback", native.get("id") or self.ids.uuid4()
        is_first = prompt is self.turn.prompt
        steers = not is_first and bool(self.turn.messages[-1].tools)
        if not steers:
            self._interaction, self._steps = self.ids.uuid4(), 0
        if is_first or prompt.kind == "prompt":
            self._origin, self.schema = id, native.get("format", {}).get("schema")
        transformed = f"<current_datetime>{self.ids.iso()[:-1]}+00:00</current_datetime>\n\n{prompt.text}"
        if not self.parent:
            if not steers:
                self._prepare(prompt.text)
            transformed = self._submit(prompt.text, transformed, id)
        data: Json = {"content": native.get("content", prompt.text), "messageId": id}
        data |= {"interactionId": self._interaction, "turnId": str(self._steps)}
        if steers:
            self._steering.append(data | {"delivery": "steering"})
            return
        data |= {"transformedContent": transformed, "delivery": "idle" if is_first else "queued"}
        data |= {"supportedNativeDocumentMimeTypes": [], "parentAgentTaskId": self.ids.uuid4()}
        self.emit("user.message", data | ({"source": f"agent-{self.parent.id}"} if self.parent else {}))
        if self.conversation.client.repeats_system or not self.prompts:
            self.emit("system.message", {"role": "system", "content": self.system, "interactionId": self._interaction})

    def _prepare(self, text: str) -> None:
        conversation = self.conversation
        if not conversation.summary["name"]:
            conversation.summary["name"] = text[:500]
            self.emit("session.title_changed", {"title": text[:500]})
        conversation.save_summary()
        if not self._started:
            self._started = True
            skills = context.skills(conversation.app.home, self.cwd)
            self.emit("session.skills_loaded", {"skills": list(skills.values())})
            source = "resume" if self.resumed else "new"
            self.hooks.fire(self, "sessionStart", {"source": source, "initialPrompt": text})
            self._start_servers()
        servers = list(conversation.servers.listing()) if conversation.servers else []
        self.emit("session.mcp_servers_loaded", {"servers": servers})
        self.emit("session.tools_updated", {"model": self.model})

    def _start_servers(self) -> None:
        if self.options.servers:
            from emulators.dialects.copilot.mcp import CopilotMcpPool

            conversation = self.conversation
            pool = CopilotMcpPool(conversation.app, self.options, self.cwd, conversation.client.is_one_shot)
            conversation.servers = pool
            pool.wait_until_settled(self.wait)
            for event in pool.changes():
                self.emit(*event)

    def _submit(self, text: str, transformed: str, id: str) -> str:
        answer = self.hooks.fire(self, "userPromptSubmitted", {"prompt": text})
        if "refusal" in answer:
            warning = {"warningType": "policy_blocked", "message": answer["refusal"], "originatingMessageId": id}
            self.emit("session.warning", warning)
            raise StopTurn(answer["refusal"])
        if "additionalContext" in answer:
            transformed += f"\n\n<system_reminder>\n{answer['additionalContext']}\n</system_reminder>"
        self.hooks.fire(self, "userPromptTransformed", {"prompt": text, "transformedPrompt": transformed})
        return transformed

    def on_request(self, message: Message) -> None:
        if not self._step_open:
            self._step_open, self._attempts = True, 0
            self.place = {"turnId": str(self._steps), "interactionId": self._interaction}
            self.emit("assistant.turn_start", self.place)
        sizes = {"tokenLimit": self.conversation.client.window, "currentTokens": self.conversation.usage.total}
        self.emit("session.usage_info", sizes | {"messagesLength": self.prompts + self._steps + 1})
        self._steered = bool(self._steering)
        while self._steering:
            self.emit("user.message", self._steering.pop(0))
        self._message_id, self._reasoning_id, self._streamed = self.ids.uuid4(), self.ids.uuid4(), 0
        self.emit("model.call_start", {"turnId": self.place["turnId"], "model": self.model})

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if not self.options.streaming:
            return
        self.count_streamed(piece)
        if block.kind == "reasoning":
            self.emit("assistant.reasoning_delta", {"reasoningId": self._reasoning_id, "deltaContent": piece})
            return
        if self._begun != self._message_id:
            self._begun = self._message_id
            self.emit("assistant.message_start", {"messageId": self._message_id})
        self.emit("assistant.message_delta", {"messageId": self._message_id, "deltaContent": piece})

    def count_streamed(self, piece: str) -> None:
        self._streamed += len(jsontext.encode(piece))
        self.emit("assistant.streaming_delta", {"totalResponseSizeBytes": self._streamed})

    def on_close(self, message: Message) -> None:
        self._show_message(message, "tool_calls" if message.tools else "stop")

    def _show_message(self, message: Message, finish_reason: str) -> None:
        conversation = self.conversation
        tools: list[Any] = message.tools
        conversation.usage, conversation.requests = conversation.usage + message.usage, conversation.requests + 1
        call = {"model": self.model, "apiCallId": f"chatcmpl_{self.ids.hex(24)}", "rte": False}
        used = call | tokens(message.usage) | PROVIDER | conversation.effort | {"cost": 0, "duration": 0}
        initiator = "agent" if self._steps and not self._steered else "user"
        used |= {"initiator": initiator, "numToolCalls": len(tools), "finishReason": finish_reason}
        self.emit("session.usage_record", {"usage": used})
        self.emit("assistant.usage", used)
        edits = any(tool.call.name in ("create", "edit") for tool in tools)
        self._end_call("success", {"containsBuiltInFileEditRequest": edits})
        thought = "".join(block.text for block in message.blocks if block.kind == "reasoning")
        data: Json = {"messageId": self._message_id, "originatingMessageId": self._origin, "content": message.text}
        data |= {"toolRequests": [tool.requested() for tool in tools]} | ({"reasoningText": thought} if thought else {})
        self.emit("assistant.message", data | self.place | call)
        if thought:
            self.emit("assistant.reasoning", {"reasoningId": self._reasoning_id, "content": thought, "rte": False})
        for tool in tools:
            self.emit("tool.execution_start", tool.started())
        self._show_result("success")

    def _end_call(self, outcome: str, more: Json | None = None) -> None:
        data = {"dispatchDurationMs": 0, "outcome": outcome, "editClassifierVersion": 1}
        self.emit("model.call_finished", self.place | data | (more or {}))

    def _show_result(self, result: str) -> None:
        self.emit("model.call_final_result", {"model": self.model, "isByok": True, "result": result})

    def on_message_end(self, message: Message) -> None:
        if self._step_open:
            self._step_open, self._steps = False, self._steps + 1
            self.emit("assistant.turn_end", {"turnId": self.place["turnId"]})

    def on_retry(self, message: Message, failure: Failure) -> None:
        self._fail_call(failure, retried=True)

    def _fail_call(self, failure: Failure, retried: bool) -> None:
        from emulators.dialects.copilot import failures

        if failure.kind in ("max_tokens", "refusal"):
            self.process.unemulated(f"a retry after {failure.kind}", "the script")
            return
        failed = failures.CopilotFailure(failure, self.model)
        model = {"model": self.model}
        about = failed.call_failure(self._attempts) | PROVIDER | self.conversation.effort
        self.emit("model.call_failure", model | about)
        self._end_call("error")
        self._attempts += 1
        if retried:
            self.emit("assistant.turn_retry", {"turnId": self.place["turnId"], **model, "reason": failed.retry_reason})
            if failed.status != 429:
                self.emit("session.info", failures.RETRYING)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.copilot import failures

        error = failures.LOGGED_OUT
        if failure.kind == "refusal":  # it is no error
            self._show_message(message, "content_filter")
            return
        if failure.kind == "max_tokens":
            for _ in range(failures.CONTINUATIONS):
                self._end_call("success", {"containsBuiltInFileEditRequest": False})
                self._show_result("success")
                self.on_message_end(message)
                self.on_request(message)
            self._show_message(Message(), "length")
            error = failures.NO_RESPONSE
        elif failure.kind != "logged_out":
            failed = failures.CopilotFailure(failure, self.model)
            while self._attempts < failed.retries:
                self._fail_call(failure, retried=True)
                self.on_request(message)
            self._fail_call(failure, retried=False)
            self._show_result(failed.result)
            error = failed.shown | {"originatingMessageId": self._origin}
        self.on_message_end(message)
        if not self.parent:
            self.emit("session.error", error)

    def on_compact(self, message: Message, summary: str) -> None:
        self.process.unemulated("the events of a compaction", "the script")
        self.added_context.append(summary)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        if not self.parent:
            self.emit("abort", {"reason": "user_initiated"})
        if message and self._step_open:
            names = [tool.call.name for tool in message.unfinished]
            data = {"activity": "tool_call" if names else "model_call", "turn": self._steps, "elapsedMs": 0}
            calls = {"toolCallIds": [tool.call.id for tool in message.unfinished], "toolNames": names}
            self.emit("agent.interrupted", data | (calls if names else {}))
            if not message.closed:
                self._end_call("cancelled")
            self.on_message_end(message)

    def on_turn_end(self, turn: Turn) -> None:
        if turn.messages:
            self.on_message_end(turn.messages[-1])
        if self.parent:
            return
        if turn.reason == REJECTED:
            self.emit("abort", {"reason": "user_initiated"})
            self.emit("session.info", {"infoType": "cancellation", "message": "Operation cancelled by user"})
        aborted = {"aborted": True} if turn.outcome == "interrupted" else {}
        waiting, self.steering, self.queue = [*self.steering, *self.queue], [], []
        if waiting and not aborted:
            self.queue = waiting[1:]
            self.start(waiting[0])
            return
        self.emit("assistant.idle", aborted)
        self.emit("session.idle", aborted | {"mode": "interactive"})
        self.on_idle(turn)
