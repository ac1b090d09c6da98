"""Plays one model message, and its tool call, in a session."""

from __future__ import annotations

import os

from emulators.engine.events import Block, Failure, Message, ToolOutcome, Usage, is_pretended
from emulators.engine.player import Player
from emulators.engine.tools import ToolRun
from emulators.hints import TYPE_CHECKING, Iterator, Mapping, Step, StepKind, ToolEvent
from emulators.runtime import waiting
from emulators.runtime.waiting import WaitingFor
from emulators.script.plan import FAULT_STEPS

if TYPE_CHECKING:
    from emulators.engine.session import AgentSession


PIECES_PER_SECOND = 20
#: Set by `agentemu explain`: the process ends at its first verdict, so that no later hook runs.
VERDICT_ONLY = "AGENTEMU_VERDICT_ONLY"


def play_message(
    session: AgentSession, player: Player, message: Message, if_empty: bool = True
) -> tuple[Failure | None, bool]:
    """Returns the service's refusal, if there was one, and whether the CLI retries after it."""
    return _MessagePlayer(session, player, message).play(if_empty)


class _MessagePlayer:
    def __init__(self, session: AgentSession, player: Player, message: Message) -> None:
        self.session = session
        self.player = player
        self.message = message

    def play(self, if_empty: bool) -> tuple[Failure | None, bool]:
        session, message = self.session, self.message
        for step in self._steps():
            kind = step["do"]
            session.check()
            if kind in FAULT_STEPS:
                session.play_fault(step)
            elif kind == "skip":
                self._record_skipped(step["step"]["do"], step["step"])
                self._check_outcome(step["step"], ToolOutcome(self._unsupported, allowed=False))
            elif kind in ("say", "think"):
                self._play_text(step)
            elif kind in ("fail", "retry"):
                self._request()
                failure = Failure(step["kind"], step.get("message", ""))
                if kind == "retry":
                    session.record({"event": "retry", "kind": failure.kind})
                    session.on_retry(message, failure)
                return failure, kind == "retry"
            elif kind in ("sleep", "wait_file", "wait_steer"):
                if if_empty:
                    self._request()
                message.steered = self._play_wait(step)
                if message.steered:
                    self.player.cut()
                    break
            else:
                self._open(step)
                message.tool = session.start_tool(step)
                message.tool.announce()
        if message.opened or if_empty:
            self._close()
        return None, False

    def _steps(self) -> Iterator[Step]:
        """The message's steps. It goes on past a `wait: steer` that nobody could steer."""
        while True:
            last = None
            for last in self.player.message(self.session.is_call):
                yield last
            if last is None or last["do"] != "wait_steer":
                return

    def _request(self) -> None:
        if not self.message.requested:
            self.message.requested = True
            self.session.on_request(self.message)

    def _closing(self, call: Step | None = None) -> bool:
        """Whether this is the entry's last message, as far as can be told."""
        end = call or self.player.ahead(self.session.is_call)
        if end is None:
            return True
        return self.session.steerable() if end["do"] == "wait_steer" else self.session.closes(end)

    def _open(self, call: Step | None = None, closing: bool = False) -> None:
        if not self.message.opened:
            self._request()
            if closing or self._closing(call):
                self.message.usage = self.player.usage()
            self.message.opened = True
            self.session.on_open(self.message)

    def _close(self) -> None:
        session, message, tool = self.session, self.message, self.message.tool
        # A function may go on after steering, and its usage then belongs to a later message.
        closing = self._closing(tool.call.step) if tool else not self.player.listening
        self._open(closing=closing)
        message.usage = self.player.spend() if closing else Usage()
        message.closed = True
        session.on_close(message)
        if tool:
            message.outcome = self._run(tool)
            self.player.report(tool.call.step, message.outcome)
            tool.finish(message.outcome)
        session.on_message_end(message)

    def _play_text(self, step: Step) -> None:
        session, message, text = self.session, self.message, step["text"]
        if "value" in step:
            session.record({"event": "answer", "value": step["value"]})
        else:
            session.record({"event": "say" if step["do"] == "say" else "think", "text": text})
        self._open()
        final = step["do"] == "say" and self.player.ahead(session.is_call) is None and not self.player.says_more()
        block = Block("text" if step["do"] == "say" else "reasoning", text, len(message.blocks), final)
        session.on_block_start(message, block)
        pace = session.process.matcher.pace
        size = max(1, round(pace / PIECES_PER_SECOND) if pace else len(text))
        for at in range(0, len(text), size):
            piece = text[at : at + size]
            if pace:
                session.wait(waiting.never, len(piece) / pace)
            session.on_delta(message, block, piece)
        message.blocks.append(block)
        session.on_block_end(message, block)

    def _play_wait(self, step: Step) -> bool:
        """Sleeps, or waits for a file or a steering message. Returns whether steering has cut the message short."""
        session = self.session

        def cut() -> bool:
            return bool(session.steering) and (session.steering_cuts or step["do"] == "wait_steer")

        if step["do"] == "sleep":
            with WaitingFor(f"the end of the script's `sleep: {step['seconds']}`"):
                session.wait(cut, step["seconds"])
        elif step["do"] == "wait_file":
            waiting.wait_for_file(os.path.join(session.cwd, step["path"]), session.wait, cut)
        else:
            with WaitingFor("a steering message"):
                session.wait(lambda: cut() or not session.steerable())
            if not cut():
                self._record_skipped("wait", {"until": "steer"})
        return cut()

    def _run(self, tool: ToolRun) -> ToolOutcome:
        from emulators.engine import outcomes

        session, call, step = self.session, tool.call, tool.call.step
        refusal = tool.permit()
        # A call that cannot be made at all, as of an unknown tool, may come back as failed and not refused.
        allowed = refusal is None or refusal.allowed
        if step["do"] == "answer":
            session.record({"event": "answer", "value": step["value"]})
        else:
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
            session.record(event)
            if is_pretended(step) and os.environ.get(VERDICT_ONLY):
                session.process.exit(0)
        if refusal:
            outcome = refusal
        elif is_pretended(step):
            outcome = tool.pretend(step.get("output", ""), step.get("failed", False))
        else:
            with WaitingFor(f"its call {outcomes.quoted(step)}", "work"):
                outcome = tool.run()
        if allowed and step["do"] != "answer":
            output = outcomes.cut(outcome.output)
            session.record({"event": "result", "name": call.name, "failed": outcome.failed, "output": output})
        if step["do"] == "ask" and outcome.answer is not None:
            session.record({"event": "ask", "question": step["question"], "answer": outcome.answer})
        if step["do"] != "answer":
            self._check_outcome(step, outcome)
        return outcome

    def _check_outcome(self, step: Step, outcome: ToolOutcome) -> None:
        from emulators.engine import outcomes

        place = self.session.process.matcher.place(step, self.player.entry)
        if event := outcomes.unexpected(step, outcome, place, handled=self.player.function_is_told):
            self.session.record(event)

    @property
    def _unsupported(self) -> str:
        return f"{self.session.process.cli} has no way to take this step here"

    def _record_skipped(self, kind: StepKind, keys: Mapping[str, object]) -> None:
        given = {
            key: value
            for key, value in keys.items()
            if key not in ("do", "steps", "line", "expect") and key[:3] != "if_"
        }
        self.session.record(
            {
                "event": "tool",
                "name": kind,
                "input": given,
                "allowed": False,
                "step": kind,
                "reason": self._unsupported,
                "unsupported": True,
            }
        )
