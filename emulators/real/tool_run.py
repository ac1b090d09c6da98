"""A tool call on a real CLI, which permits and runs it. Its observer, or else its next request, says how both went."""

import os
import re
from typing import TYPE_CHECKING

from emulators.engine.events import Call, StopTurn, ToolOutcome
from emulators.engine.tools import ToolRun
from emulators.real.values import texts_in
from emulators.runtime import waiting
from emulators.state import originals

if TYPE_CHECKING:
    from emulators.real.conversation import StubSession


class RealToolRun(ToolRun):
    def __init__(self, conversation: "StubSession", call: Call) -> None:
        super().__init__(call)
        self._conversation = conversation
        self._observer = conversation.exchange.peer.observer
        self._outcome: ToolOutcome | None = None
        self._started = False
        #: Set once the call's subagent has begun.
        self.delegating = False
        self.journalled = False

    def announce(self) -> None:
        conversation, call = self._conversation, self.call
        if re.search("write|edit|patch", call.name, re.I):
            for path in _changed_paths(call.input):
                originals.keep(os.path.join(conversation.cwd, path), None, conversation.process.journal.state)
        self._observer.expect(call)
        conversation.exchange.reply.call(conversation.driver.sent(call, conversation.exchange.request))

    def permit(self) -> ToolOutcome | None:
        conversation, call, observer = self._conversation, self.call, self._observer
        if conversation.closes(call.step):
            self._outcome = ToolOutcome(final=True)
            return None
        waiting.wait(lambda: observer.start_of(call) or self.delegating or self._is_over())
        start = observer.start_of(call)
        self._started = start is not None or self.delegating
        if self._started:
            call.input = start.input if start and start.input is not None else call.input
            conversation.record_hooks(observer.first_later_note(conversation.id, False))
            return None
        self._outcome = self._read_outcome()
        if self._outcome is None:
            if (kind := call.step["do"]) != "answer":
                conversation.record(
                    {"event": "tool", "name": call.name, "input": call.input, "allowed": None, "step": kind}
                )
            conversation.delegated.clear()
            if observer.deferred:
                conversation.deferred = call, conversation.player.remaining
                raise StopTurn("a hook deferred the call")
            raise waiting.Interrupted
        if self._outcome.allowed:
            return None
        if observer.shell:
            observer.shell.forget(call.id)
        return self._outcome

    def run(self) -> ToolOutcome:
        self.journalled = True
        waiting.wake()
        if self._outcome is None:
            waiting.wait(self._is_over)
            self._outcome = self._read_outcome()
        if self._outcome is None:
            raise waiting.Interrupted
        self._conversation.record_hooks(self._observer.first_later_note(self._conversation.id, True))
        return self._outcome

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        outcome = self.run()
        outcome.failed |= failed  # a CLI may take status 1 of a command such as `grep` for an answer
        return outcome

    def finish(self, outcome: ToolOutcome) -> None:
        conversation = self._conversation
        message = conversation.turn.messages[-1]
        if outcome.failed or not outcome.allowed:
            conversation.delegated.pop(self, None)
        if self._observer.stopped_turn(conversation.id, outcome):
            raise StopTurn("the CLI ended its turn at this call")
        if message.outcome and not message.outcome.final:
            conversation.steering[:] = conversation.next_request("steer")
        if step := conversation.driver.follow_up(self.call, outcome, conversation.exchange.request):
            conversation.player.insert(step)

    def _is_over(self) -> bool:
        return bool(self._conversation.requests) or self._conversation.turn_is_over()

    def _read_outcome(self) -> ToolOutcome | None:
        """None if the turn was interrupted. A request that opens another turn is left for that."""
        conversation, driver, observer = self._conversation, self._conversation.driver, self._observer
        current, coming = conversation.exchange, conversation.requests[0] if conversation.requests else None
        if coming and (result := coming.request.results.get(self.call.id)):
            outcome = driver.outcome(self.call, result, current.request)
            observer.read_outcome(self.call, outcome, self._started)
            moved_on = coming.peer is not current.peer or coming.request.turn != current.request.turn
            outcome.final |= moved_on or driver.opens_turn(outcome, conversation.new_prompts(coming.request))
            found: ToolOutcome | None = outcome
        else:
            found = observer.unreported_outcome(self.call, self._started)
        conversation.record_hooks(observer.first_later_note(conversation.id, self._started))
        return found


def _changed_paths(given: object) -> list[str]:
    """The files that the input of a writing tool names, by a key or in a patch."""
    patched = re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.+)", "\n".join(texts_in(given)))
    return [*texts_in(given, below=("path", "file_path", "filePath", "notebook_path")), *patched]
