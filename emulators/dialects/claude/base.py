"""What the sessions of the main agent and of subagents have in common: model messages and tool calls."""

from __future__ import annotations

import os

from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.store import ClaudeStore
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Block, Failure, Message
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun, load
from emulators.hints import TYPE_CHECKING, Json, Step

if TYPE_CHECKING:
    from emulators.dialects.claude.tools.run import ClaudeToolRun


def max_stop_blocks() -> float:
    """A Stop or SubagentStop hook that blocks this often in one turn is overruled."""
    given = os.environ.get("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "")
    allowed = int(given) if given.isascii() and given.isdigit() and len(given) < 10 else 8
    return allowed + 1 if allowed else float("inf")


class ClaudeBaseSession(AgentSession):
    def __init__(self, app: ClaudeApp, store: ClaudeStore, id: str, parent: ClaudeAgent | None = None) -> None:
        super().__init__(app.process, id, app.workspace.root, parent.session if parent else None)
        self.app, self.client = app, app.client
        self.agent = ClaudeAgent(app, self, store, parent)
        self.writer = MessageWriter(self.agent)
        #: The calls of the latest model message that had any.
        self.tools: list[ClaudeToolRun] = []
        self.retries = 0

    def is_call(self, step: Step) -> bool:
        return step["do"] != "answer" or self.schema is not None

    def closes(self, step: Step) -> bool:
        if step["do"] != "answer" or self.schema is None:
            return False
        from emulators.dialects.claude.output_schema import answer_errors

        return not answer_errors(step["value"], self.schema)

    def schema_error(self, schema: Json) -> str | None:
        from emulators.protocols.service_schemas import messages_error

        return messages_error(schema)

    def start_tool(self, step: Step) -> ClaudeToolRun:
        from emulators.dialects.claude.tools.run import ClaudeToolRun

        self.app.watch.check()
        if self.tools and self.tools[0].message_id != self.writer.message.get("id"):
            self.tools = []
        self.tools.append(ClaudeToolRun(self.writer, step, self.tools))
        return self.tools[-1]

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        """Neighbours that only read run at once, and any other call by itself."""
        found: list[list[ToolRun]] = []
        follows_reader = False
        for tool in self.tools:
            if follows_reader and tool.may_overlap:
                found[-1].append(tool)
            else:
                found.append([tool])
            follows_reader = tool.may_overlap
        return found

    def context(self) -> str:
        return str(load(__package__, "context.of")(self.agent))

    def on_compact(self, message: Message, summary: str) -> None:
        load(__package__, "compaction.compact_automatically")(self.writer, summary)

    def on_request(self, message: Message) -> None:
        self.writer.start_request(is_retry=self.retries > 0)

    def on_open(self, message: Message) -> None:
        self.retries = 0
        self.writer.start_message(message)

    def on_block_start(self, message: Message, block: Block) -> None:
        self.writer.start_block(block)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self.writer.add_piece(block, piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        self.writer.end_block(block)

    def on_close(self, message: Message) -> None:
        self.app.totals.add(self.model, message.usage)
        self.writer.end_message(message, stop_reason="tool_use" if message.call else "end_turn")

    def on_retry(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.claude import early_stops, failures

        if failure.kind in early_stops.ASKING_AGAIN:
            early_stops.ask_again(self.writer, failure, message)
        else:
            self.retries += 1
            failures.report_retry(self.writer, failure, message, self.retries)

    def on_failure(self, message: Message, failure: Failure) -> None:
        from emulators.dialects.claude import failures

        failures.report(self.writer, failure, message)
