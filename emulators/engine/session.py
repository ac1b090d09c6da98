"""One conversation: its turns, its steering queue and the Stop loop. A dialect subclasses `AgentSession`."""

import os
import sys
from _thread import RLock, get_ident

from emulators.engine.dialect import Dialect
from emulators.engine.events import HookDetails, Message, Prompt, StopTurn, Turn
from emulators.engine.messages import play_message
from emulators.engine.player import Player, calls_of
from emulators.engine.process import Process
from emulators.hints import Callable, EndEvent, Entry, Event, HookDecision, Json, Mapping, Sequence, Step
from emulators.runtime import waiting
from emulators.script.match import PromptRequest

#: How long a session keeps its thread for the next turn: a new one costs a tenth of a turn.
THREAD_IDLE_SECONDS = 1


def _awaits_notification(entry: Entry) -> bool:
    """No other entry is offered one, so a script that knows nothing of notifications plays as without them."""
    when = entry.get("when", {})
    return "task-notification" in str([when.get("prompt"), when.get("regex")])


class AgentSession(Dialect):
    def __init__(self, process: Process, id: str, cwd: str, parent: "AgentSession | None" = None) -> None:
        self.process = process
        self.wire = process.wire
        self.ids = process.ids
        self.id = id
        self.cwd = cwd
        #: The session whose subagent this is.
        self.parent = parent
        #: What `when` is matched against. The dialect keeps these up to date.
        self.model = ""
        self.aliases: Sequence[str] = ()
        self.effort: str | None = None
        self.read_only = False
        self.system = ""
        self.schema: Json | None = None
        self.resumed = False
        self.argv: Sequence[str] = sys.argv[1:]
        self.env: Mapping[str, str] = os.environ
        #: The texts that files, hooks and skills have given the model.
        self.added_context: list[str] = []
        #: For each thread that works on one of a message's several calls, that call's number in the turn.
        self.parts: dict[int, int] = {}
        #: Prompts so far. On a resume or fork the dialect counts them in the session's file.
        self.prompts = 0
        #: Held while a turn ends. Hold it to look at `active` and then `steer` or `start`.
        self.lock = RLock()
        #: From `start` until just before the turn's final event.
        self.active = False
        self.interrupted = False
        self.steering: list[Prompt] = []
        self.turn = Turn(Prompt(""))
        self.player = Player({}, PromptRequest("", process.cli))
        self._waiting: list[Prompt] = []
        self._working = False
        self._has_thread = False

    def record(self, event: Event) -> None:
        event["session"] = self.id
        if self.parts and get_ident() in self.parts:
            event["part"] = self.parts[get_ident()]
        self.process.journal.record(event)

    def context(self) -> str:
        """What `when.context` looks in. A dialect adds what is cheaper to read only when a script asks."""
        return "\n".join(self.added_context)

    def announce(self, *, resumed: bool = False, forked_from: str | None = None) -> None:
        """Journals that this process has opened the conversation."""
        self.resumed = resumed or bool(forked_from)
        parent = self.parent.id if self.parent else None
        self.record(
            {"event": "session", "cwd": self.cwd, "resumed": resumed, "forked_from": forked_from, "parent": parent}
        )
        if forked_from:
            self.record({"event": "fork", "forked_from": forked_from})

    def record_hook(
        self,
        hook: str,
        decision: HookDecision,
        reason: str = "",
        ran: HookDetails | None = None,
        outranked: bool = False,
    ) -> None:
        """Journals what one hook, extension or client decided.

        Where a CLI makes one decision of several hooks' answers, all but the one that counts are `outranked`.
        """
        from emulators.engine import outcomes

        for event in outcomes.hook_events(hook, decision, reason, ran, outranked):
            self.record(event)

    # For the thread that reads input

    def start(self, prompt: Prompt) -> None:
        """Plays a turn on the session's own thread, once that is done with the last one."""
        with self.lock:
            self.active = True
            self._waiting.append(prompt)
            self._working = True
            if not self._has_thread:
                self._has_thread = True
                waiting.spawn(self._work)
        waiting.wake()

    def steer(self, prompt: Prompt) -> None:
        self.record({"event": "steer", "text": prompt.text})
        with self.lock:
            self.steering.append(prompt)
        waiting.wake()

    def interrupt(self) -> bool:
        """Ends the running turn at its next wait or step. False if there is none."""
        with self.lock:
            self.interrupted = self.active
            waiting.wake()
            return self.interrupted

    def interrupt_all(self) -> None:
        """Ends the running turn, and then each that waits behind it."""
        while self.interrupt():
            self.join(0.01)

    def join(self, timeout: float | None = None) -> bool:
        """Waits until every started turn has been played, `after` steps included."""
        return waiting.wait(lambda: not self._working, timeout)

    # For the turn's thread

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        """Waits as `waiting.wait` does, but raises `Interrupted` when the turn is."""
        self.wire.flush()
        return waiting.interruptible(self.cancelled)(until, timeout)

    def check(self) -> None:
        if self.cancelled():
            raise waiting.Interrupted

    def cancelled(self) -> bool:
        """Whether the turn is to end at its next wait or step."""
        return self.interrupted or (self.parent is not None and self.parent.cancelled())

    def steerable(self) -> bool:
        """Whether a steering message could still come. If not, `wait: steer` does not wait."""
        return self.parent is None and not self.process.input_ended

    def take_steering(self, message: Message) -> list[Prompt]:
        """The waiting messages that join the turn after this model message: by default, all."""
        taken, self.steering = self.steering, []
        return taken

    def play_fault(self, step: Step) -> None:
        from emulators.engine import faults

        faults.play(self.process, step)

    def delegate(self, child: "AgentSession", steps: list[Step], task: str) -> Turn:
        """Plays a `subagent` step's own steps in a session whose `parent` is this one."""
        child.announce()
        child.player = self.player.branch(steps)
        try:
            turn = child.play(Prompt(task, "task"))
        finally:
            child.record({"event": "close"})
        self.check()
        return turn

    def play(self, prompt: Prompt) -> Turn:
        """Plays one whole turn on this thread."""
        turn = self.turn = Turn(prompt)
        self.active = True
        if prompt.kind != "task" and not (prompt.kind == "steer" and self.player.listening):
            self.player.close()
            self.player = Player({}, self.player.request)
        try:
            self.on_turn_start(turn)
            self._play_messages(turn)
        except StopTurn as stop:
            turn.outcome, turn.reason = "stopped", str(stop)
        except waiting.Interrupted as interrupt:
            turn.outcome = "interrupted"
            self.on_interrupt(turn.messages[-1] if turn.messages else None, interrupt.output)
        else:
            return self._after(turn)
        self._end(turn)
        return self._after(turn)

    def _work(self) -> None:
        while True:
            waiting.wait(lambda: self._waiting, THREAD_IDLE_SECONDS)
            with self.lock:
                if not self._waiting:
                    self._has_thread = False
                    return
                prompt = self._waiting.pop(0)
            self.play(prompt)
            with self.lock:
                self._working = bool(self._waiting)
            waiting.wake()

    def _play_messages(self, turn: Turn) -> None:
        """Plays model messages until the turn ends by itself, and then ends it."""
        prompts = [turn.prompt]
        while True:
            for prompt in prompts:
                self.accept_prompt(prompt)
            message = Message()
            turn.messages.append(message)
            failure, retried = play_message(self, self.player, message)
            turn.usage += message.usage
            if failure and not retried:
                turn.outcome, turn.failure = "failed", failure
                self.on_failure(message, failure)
                return self._end(turn)
            self.check()
            with self.lock:
                prompts = [] if retried else self.take_steering(message)
            if prompts or retried or (message.outcome and not message.outcome.final):
                continue
            if follow_up := self.on_stop(turn):
                prompts = [follow_up]
                continue
            with self.lock:  # a message that came meanwhile is in this turn, or finds it over
                prompts = self.take_steering(message)
                if not prompts:
                    return self._end(turn)

    def accept_prompt(self, prompt: Prompt) -> None:
        """Shows the prompt and claims the entry that answers it."""
        self.on_prompt(prompt)
        if prompt.kind in ("task", "nudge"):
            return
        if prompt.kind == "notification" and prompt is not self.turn.prompt:
            return
        self.process.block_if_ending()
        self.prompts += prompt.kind != "notification"
        request = PromptRequest(
            prompt.text,
            self.process.cli,
            session=self.id,
            cwd=self.cwd,
            model=self.model,
            aliases=self.aliases,
            effort=self.effort,
            read_only=self.read_only,
            system=self.system,
            schema=self.schema,
            turn=self.prompts,
            kind=prompt.kind,
            expansion=prompt.expansion,
            resumed=self.resumed,
            argv=self.argv,
            env=self.env,
            context=self.context,
        )
        if prompt.kind == "notification":
            self.player = self.process.matcher.claim_if(request, _awaits_notification, self.wait) or self.player
        elif not self.process.logged_in:
            self.player = Player({"steps": [{"do": "fail", "kind": "logged_out"}]}, request)
        elif self.schema is not None and (why := self.schema_error(self.schema)):
            self.process.matcher.record_prompt(request, None)
            self.record({"event": "warning", "message": f"the model's service rejects this output schema: {why}"})
            self.player = Player({"steps": [{"do": "fail", "kind": "invalid_schema", "message": why}]}, request)
        else:
            self.player = self.process.matcher.claim(request, self.player, self.wait)
            self.process.report_script()

    def _end(self, turn: Turn) -> None:
        if unplayed := [call for step in self.player.remaining for call in calls_of(step) if "expect" in call]:
            place = self.process.matcher.place(unplayed[0], self.player.entry)
            self.record({"event": "warning", "message": f"{place}: the turn ended before this `expect` was checked"})
        if not (self.player.listening and self.steering):  # else the message opens the next turn, and it may answer
            self.player.close()
        if self.player.entry.get("after") and not self.player.listening:
            self.process.exit_blockers.append(turn)  # before the client sees the end, and closes stdin
        end: EndEvent = {"event": "end", "outcome": turn.outcome, "usage": vars(turn.usage)}
        if turn.failure:
            end["failure"] = turn.failure.kind
        self.record(end)
        with self.lock:
            self.active, self.interrupted = bool(self._waiting), False
            self.on_turn_end(turn)

    def _after(self, turn: Turn) -> Turn:
        """Plays the entry's `after` steps: stray output and faults that follow the final event."""
        if turn in self.process.exit_blockers:
            player = self.player = self.player.branch(self.player.entry["after"])
            player.spend()
            try:
                while player.pending:
                    message = Message()
                    failure, retried = play_message(self, player, message, if_empty=False)
                    if failure and not retried:
                        self.on_failure(message, failure)
                        break
            except (StopTurn, waiting.Interrupted):
                pass
            self.process.exit_blockers.remove(turn)
            waiting.wake()
        self.wire.flush()
        return turn
