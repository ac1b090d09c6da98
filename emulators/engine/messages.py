"""Plays one model message, and its tool call, in a session."""

from __future__ import annotations

import os

from emulators.engine import waiting
from emulators.engine.events import Block, Failure, Outcome, Usage, is_pretended
from emulators.script.plan import FAULT_STEPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from emulators.engine.events import Call, Message
    from emulators.engine.player import Player
    from emulators.engine.session import Session
    from emulators.types import Step

JOURNALLED_OUTPUT = 16_384
PIECES_PER_SECOND = 20


def play_message(
    session: Session, player: Player, message: Message, if_empty: bool = True
) -> tuple[Failure | None, bool]:
    """Returns the service's refusal, if there was one, and whether the CLI retries after it."""
    return _Playing(session, player, message).play(if_empty)


class _Playing:
    def __init__(self, session: Session, player: Player, message: Message) -> None:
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
                self._note_skipped(step["step"])
            elif kind in ("say", "think"):
                self._speak(step)
            elif kind in ("fail", "retry"):
                self._request()
                failure = Failure(step["kind"], step.get("message", ""))
                if kind == "retry":
                    session.record("retry", kind=failure.kind)
                    session.on_retry(message, failure)
                return failure, kind == "retry"
            elif kind in ("sleep", "wait_file", "wait_steer"):
                if if_empty:
                    self._request()
                message.steered = self._rest(step)
                if message.steered:
                    self.player.cut()
                    break
            else:
                self._open(step)
                message.call = session.call_for(step)
                session.on_call(message, message.call)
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
        session, message, call = self.session, self.message, self.message.call
        # A function may go on after steering, and its usage then belongs to a later message.
        closing = self._closing(call.step) if call else not self.player.listening
        self._open(closing=closing)
        message.usage = self.player.spend() if closing else Usage()
        message.closed = True
        session.on_close(message)
        if call:
            message.outcome = self._run(call)
            self.player.report(call.step, message.outcome)
            session.on_result(call, message.outcome)
        session.on_message_end(message)

    def _speak(self, step: Step) -> None:
        session, message, text = self.session, self.message, step["text"]
        if "value" in step:
            session.record("answer", value=step["value"])
        else:
            session.record(step["do"], text=text)
        self._open()
        final = step["do"] == "say" and self.player.ahead(session.is_call) is None and not self.player.says_more()
        block = Block("text" if step["do"] == "say" else "reasoning", text, len(message.blocks), final)
        session.on_block_start(message, block)
        pace = session.process.deck.pace
        size = max(1, round(pace / PIECES_PER_SECOND) if pace else len(text))
        for at in range(0, len(text), size):
            piece = text[at : at + size]
            if pace:
                session.wait(waiting.never, len(piece) / pace)
            session.on_delta(message, block, piece)
        message.blocks.append(block)
        session.on_block_end(message, block)

    def _rest(self, step: Step) -> bool:
        """Is silent. Returns whether steering has cut the message short."""
        session = self.session

        def cut() -> bool:
            return bool(session.steering) and (session.steering_cuts or step["do"] == "wait_steer")

        if step["do"] == "sleep":
            session.wait(cut, step["seconds"])
        elif step["do"] == "wait_file":
            waiting.wait_for_file(os.path.join(session.cwd, step["path"]), session.wait, cut)
        else:
            session.wait(lambda: cut() or not session.steerable())
            if not cut():
                self._note_skipped({"do": "wait", "until": "steer"})
        return cut()

    def _run(self, call: Call) -> Outcome:
        session, step = self.session, call.step
        refusal = session.permit(call)
        reason = {"reason": refusal.output} if refusal else {}
        # A call that cannot be made at all, as of an unknown tool, may come back as failed and not refused.
        allowed = refusal is None or refusal.allowed
        if step["do"] == "answer":
            session.record("answer", value=step["value"])
        else:
            session.record("tool", name=call.name, input=call.input, allowed=allowed, step=step["do"], **reason)
        if refusal:
            outcome = refusal
        elif is_pretended(step):
            outcome = session.pretend(call, step.get("output", ""), step.get("failed", False))
        else:
            outcome = session.execute(call)
        if allowed and step["do"] != "answer":
            session.record("result", name=call.name, failed=outcome.failed, output=outcome.output[:JOURNALLED_OUTPUT])
        if step["do"] == "ask" and outcome.answer is not None:
            session.record("ask", question=step["question"], answer=outcome.answer)
        return outcome

    def _note_skipped(self, step: Step) -> None:
        given = {key: value for key, value in step.items() if key not in ("do", "steps") and key[:3] != "if_"}
        reason = f"{self.session.process.cli} has no way to take this step here"
        self.session.record(
            "tool", name=step["do"], input=given, allowed=False, step=step["do"], reason=reason, unsupported=True
        )
