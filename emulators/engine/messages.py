"""Plays one model message, and its tool calls, in a session."""

from __future__ import annotations

import os

from emulators.engine.events import Block, Failure, Message, Usage
from emulators.engine.player import Player
from emulators.hints import TYPE_CHECKING, Iterator, Step
from emulators.runtime import waiting
from emulators.runtime.waiting import WaitingFor
from emulators.script.plan import FAULT_STEPS

if TYPE_CHECKING:
    from emulators.engine.calls import MessageCalls
    from emulators.engine.session import AgentSession


PIECES_PER_SECOND = 20


def play_message(
    session: AgentSession, player: Player, message: Message, if_empty: bool = True
) -> tuple[Failure | None, bool]:
    """Returns the service's refusal, if there was one, and whether the CLI requests the message again."""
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
                self._calls().skip(step["step"])
            elif kind in ("say", "think"):
                self._play_text(step)
            elif kind in ("fail", "retry"):
                self._request()
                failure = Failure(step["kind"], step.get("message", ""), step.get("resets_in"))
                if kind == "retry":
                    session.record({"event": "retry", "kind": failure.kind})
                    session.on_retry(message, failure)
                return failure, kind == "retry"
            elif kind == "compact":
                return None, self._compact(step["text"])
            elif kind in ("sleep", "wait_file", "wait_steer"):
                if if_empty:
                    self._request()
                message.steered = self._play_wait(step)
                if message.steered:
                    self.player.cut()
                    break
            else:
                self._open(step)
                self._calls().announce(step["steps"] if kind == "parallel" else [step])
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

    def _calls(self) -> MessageCalls:
        from emulators.engine.calls import MessageCalls

        return MessageCalls(self.session, self.player, self.message)

    def _compact(self, summary: str) -> bool:
        """Returns whether the model has more to send after it."""
        self.message.compacts = True
        goes_on = self.player.pending or not self.message.opened
        if self.message.opened:
            self._close(last=not goes_on)
        self.session.record({"event": "compact", "summary": summary})
        self.session.on_compact(self.message, summary)
        return goes_on

    def _request(self) -> None:
        if not self.message.requested:
            self.message.requested = True
            self.session.on_request(self.message)

    def _closing(self, call: Step | None = None) -> bool:
        """Whether this is the entry's last message, as far as can be told."""
        end = call or self.player.ahead(self.session.is_call)
        if end is None:
            return True
        if end["do"] == "compact":
            return self.player.remaining[-1] is end
        return self.session.steerable() if end["do"] == "wait_steer" else self.session.closes(end)

    def _open(self, call: Step | None = None, closing: bool = False) -> None:
        if not self.message.opened:
            self._request()
            if closing or self._closing(call):
                self.message.usage = self.player.usage()
            self.message.opened = True
            self.session.on_open(self.message)

    def _close(self, last: bool = True) -> None:
        session, message, tool = self.session, self.message, self.message.tool
        # A function may go on after steering, and its usage then belongs to a later message.
        closing = self._closing(tool.call.step) if tool else last and not self.player.listening
        self._open(closing=closing)
        message.usage = self.player.spend() if closing else Usage()
        message.closed = True
        session.on_close(message)
        if tool:
            self._calls().run()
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
                self._calls().record_skipped("wait", {"until": "steer"})
        return cut()
