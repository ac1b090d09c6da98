"""A session's turns, as ACP updates and as the response to `session/prompt`."""

from emulators.dialects.acp_agent.spec import SPEC
from emulators.dialects.acp_agent.state import AcpState
from emulators.engine.events import Block, Message, Prompt, ToolOutcome, Turn
from emulators.engine.process import Process
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun
from emulators.hints import Step
from emulators.protocols.acp import AUTH_REQUIRED
from emulators.protocols.acp_view import chunk, prompt_result
from emulators.protocols.jsonrpc import INTERNAL_ERROR, RpcError

FAILURES = {
    "auth": "Authentication required: 401 Unauthorized",
    "rate_limit": "429 Rate limit exceeded",
    "overloaded": "529 The model is overloaded",
    "server": "500 Internal server error",
    "context_length": "400 The prompt is too long for the context window",
    "model_not_found": "404 Model not found",
    "usage_limit": "429 Usage limit reached",
    "invalid_request": "400 Invalid request",
}
#: The failures that ACP has a stop reason for.
STOP_REASONS = ("max_tokens", "refusal")


class AcpSession(AgentSession):
    """Of a subagent, the client sees only the tool calls."""

    permits_in_order = True

    def __init__(
        self, process: Process, id: str, cwd: str, state: AcpState, parent: AgentSession | None = None
    ) -> None:
        super().__init__(process, id, cwd, parent)
        self.state = state
        self._message_id = ""

    def steerable(self) -> bool:
        return False

    def context(self) -> str:
        from emulators.dialects.acp_agent import context

        updates = (row.get("update", {}) for row in self.state.files.read(self.id))
        blocks = [update["content"] for update in updates if update.get("sessionUpdate") == "user_message_chunk"]
        return "\n".join([*context.instructions(self.cwd), *map(context.attached, blocks), *self.added_context])

    def is_call(self, step: Step) -> bool:
        return SPEC.has_tool_for(step)

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        """Calls run at once, but those that change a file run alone."""
        batches: list[list[ToolRun]] = [[]]
        for tool in tools:
            if tool.call.name in ("write", "edit"):
                batches += [[tool], []]
            else:
                batches[-1].append(tool)
        return list(filter(None, batches))

    def start_tool(self, step: Step) -> ToolRun:
        from emulators.dialects.acp_agent.tools import AcpPlanUpdate, AcpToolRun

        if step["do"] == "plan":
            return AcpPlanUpdate(self, self.state, step)
        return AcpToolRun(self, self.state, step, lambda id: AcpSession(self.process, id, self.cwd, self.state, self))

    def on_prompt(self, prompt: Prompt) -> None:
        choices = self.state.choices
        self.model, self.effort, self.read_only = choices["model"], choices["effort"], choices["mode"] == "read-only"
        if not self.parent:
            shown = {"sessionUpdate": "user_message_chunk", "messageId": self.ids.uuid4()}
            updates = [{"update": shown | {"content": block}} for block in prompt.native.params["prompt"]]
            self.state.keep({"prompt": prompt.text[:80], "time": self.ids.iso()}, *updates)

    def on_block_start(self, message: Message, block: Block) -> None:
        self._message_id = self.ids.uuid4()

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        if not self.parent:
            self.state.view.show(chunk(block, piece, self._message_id))

    def on_block_end(self, message: Message, block: Block) -> None:
        if not self.parent:
            self.state.keep({"update": chunk(block, block.text, self._message_id)})

    def on_interrupt(self, message: Message | None, output: str) -> None:
        for at, (tool, printed) in enumerate(message.unfinished.items() if message else ()):
            tool.finish(ToolOutcome((printed if at else output) or "Cancelled.", failed=True))

    def on_turn_end(self, turn: Turn) -> None:
        if self.parent:
            return
        if turn.usage.cost is not None:
            self.state.cost += turn.usage.cost
            used = {"used": turn.usage.total, "size": 200_000, "cost": {"amount": self.state.cost, "currency": "USD"}}
            self.state.view.show({"sessionUpdate": "usage_update", **used})
        failure = turn.failure
        if failure and failure.kind in STOP_REASONS:
            turn.prompt.native.reply(prompt_result(turn) | {"stopReason": failure.kind})
        elif failure:
            code = AUTH_REQUIRED if failure.kind == "auth" else INTERNAL_ERROR
            text = failure.message or FAILURES.get(failure.kind, failure.kind)
            resets = {} if failure.resets_in is None else {"resetsIn": failure.resets_in}
            turn.prompt.native.fail(RpcError(code, text, {"kind": failure.kind, **resets}))
        else:
            turn.prompt.native.reply(prompt_result(turn))
