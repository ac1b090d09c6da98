"""Permits, runs and journals the tool calls of one model message."""

from __future__ import annotations

import os
from _thread import get_ident

from emulators.engine import outcomes
from emulators.engine.events import Message, ToolOutcome, is_pretended
from emulators.engine.player import Player
from emulators.engine.tools import VERDICT_ONLY, ToolRun
from emulators.hints import TYPE_CHECKING, Callable, Mapping, Step, StepKind, ToolEvent
from emulators.runtime import waiting
from emulators.runtime.waiting import WaitingFor

if TYPE_CHECKING:
    from emulators.engine.session import AgentSession


class MessageCalls:
    def __init__(self, session: AgentSession, player: Player, message: Message) -> None:
        self._session = session
        self._player = player
        self._message = message
        self._outcomes: dict[ToolRun, ToolOutcome] = {}
        #: What `permit` returned, for the calls that have got so far.
        self._refusals: dict[ToolRun, ToolOutcome | None] = {}
        #: If there are several calls, the number by which the journal tells each one's events apart.
        self._parts: dict[ToolRun, int] = {}

    def announce(self, steps: list[Step]) -> None:
        message = self._message
        for step in steps:
            tool = self._session.start_tool(step)
            tool.call.is_parallel = len(steps) > 1
            message.tools.append(tool)
            message.tool, message.unfinished[tool] = message.tools[0], ""
            tool.announce()

    def run(self) -> None:
        session, tools = self._session, self._message.tools
        if len(tools) == 1:
            self._make(tools[0])
            self._finish(tools[0])
            return
        earlier = sum(len(message.tools) for message in session.turn.messages if message is not self._message)
        self._parts = {tool: earlier + index for index, tool in enumerate(tools)}
        try:
            for batch in session.batches(tools):
                session.check()
                self._run_batch(batch)
        except waiting.Interrupted as interrupt:
            interrupt.output = next(iter(self._message.unfinished.values()), "")
            raise

    def skip(self, step: Step) -> None:
        """Takes a step that this CLI has no way to take for a refused call."""
        self.record_skipped(step["do"], step)
        self._check_outcome(step, ToolOutcome(self._unsupported, allowed=False))

    def record_skipped(self, kind: StepKind, keys: Mapping[str, object]) -> None:
        given = {
            key: value
            for key, value in keys.items()
            if key not in ("do", "steps", "line", "expect") and key[:3] != "if_"
        }
        event: ToolEvent = {"event": "tool", "name": kind, "input": given, "allowed": False, "step": kind}
        self._session.record(event | {"reason": self._unsupported, "unsupported": True})

    @property
    def _unsupported(self) -> str:
        return f"{self._session.process.cli} has no way to take this step here"

    def _run_batch(self, batch: list[ToolRun]) -> None:
        from emulators.runtime import together

        session = self._session
        if session.permits_in_order:
            for tool in batch:
                self._as_part(self._permit, tool)
        made = together.each(lambda tool: self._as_part(self._make, tool), batch, session.finishes_in_order)
        try:
            for tool in made:
                self._as_part(self._finish, tool)
        finally:
            made.close()

    def _as_part(self, action: Callable[[ToolRun], object], tool: ToolRun) -> None:
        """Has all that this thread journals during the action marked as the call's."""
        self._session.parts[get_ident()] = self._parts[tool]
        try:
            action(tool)
        except waiting.Interrupted as interrupt:
            if tool in self._message.unfinished:
                self._message.unfinished[tool] = interrupt.output
            raise
        finally:
            del self._session.parts[get_ident()]

    def _permit(self, tool: ToolRun) -> None:
        call, step = tool.call, tool.call.step
        refusal = self._refusals[tool] = tool.permit()
        if step["do"] == "answer":
            self._session.record({"event": "answer", "value": step["value"]})
            return
        # A call that cannot be made at all, as of an unknown tool, may come back as failed and not refused.
        allowed = refusal is None or refusal.allowed
        event: ToolEvent = {
            "event": "tool",
            "name": call.name,
            "input": call.input,
            "allowed": allowed,
            "step": step["do"],
        }
        if refusal:
            event["reason"] = refusal.output
        if call.rule:
            event["rule"], event["rule_source"] = call.rule, call.rule_source
        self._session.record(event)
        if is_pretended(step) and os.environ.get(VERDICT_ONLY):
            self._session.process.exit(0)

    def _make(self, tool: ToolRun) -> None:
        step = tool.call.step
        if tool not in self._refusals:
            self._permit(tool)
        if refusal := self._refusals[tool]:
            outcome = refusal
        elif is_pretended(step):
            outcome = tool.pretend(step.get("output", ""), step.get("failed", False))
        else:
            with WaitingFor(f"its call {outcomes.quoted(step)}", "work"):
                outcome = tool.run()
        self._outcomes[tool] = outcome
        if step["do"] == "answer":
            return
        if refusal is None or refusal.allowed:
            output = outcomes.cut(outcome.output)
            self._session.record(
                {"event": "result", "name": tool.call.name, "failed": outcome.failed, "output": output}
            )
        if step["do"] == "ask" and outcome.answer is not None:
            self._session.record({"event": "ask", "question": step["question"], "answer": outcome.answer})
        self._check_outcome(step, outcome)

    def _finish(self, tool: ToolRun) -> None:
        message = self._message
        del message.unfinished[tool]
        message.tool = next(iter(message.unfinished), tool)
        if not message.unfinished:
            self._report()
        tool.finish(self._outcomes[tool])

    def _report(self) -> None:
        """Of several calls, one that ends the model's reply decides what follows; else the first with a branch."""
        tools = self._message.tools
        tools = [tool for tool in tools if self._outcomes[tool].final] or tools
        self._message.outcome = self._outcomes[tools[-1]]
        for tool in tools:
            if self._player.report(tool.call.step, self._outcomes[tool]):
                break

    def _check_outcome(self, step: Step, outcome: ToolOutcome) -> None:
        place = self._session.process.matcher.place(step, self._player.entry)
        if event := outcomes.unexpected(step, outcome, place, handled=self._player.function_is_told):
            self._session.record(event)
