"""One conversation of a real CLI, played by the engine's own session.

To the session, the CLI is a dialect that takes a model message as an HTTP response, and gives a call's outcome, with
any steering, in its next request.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from emulators.engine import outcomes
from emulators.engine.events import Block, Call, Failure, Message, Prompt, StopTurn, Turn, Usage, is_pretended
from emulators.engine.player import Player
from emulators.engine.process import Process
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun
from emulators.real import playable
from emulators.real.apis.reply import Reply, new_id
from emulators.real.driver import Driver
from emulators.real.observer import Note
from emulators.real.peers import Peer, PeerJournal
from emulators.real.request import HistoryPrompt, ModelRequest
from emulators.real.tool_run import RealToolRun
from emulators.real.values import texts_in
from emulators.runtime import waiting
from emulators.types import Json, PromptKind, Step

#: Stands for a steering message that the CLI holds and has not sent yet.
PENDING_STEERING = Prompt("", "steer")
JOURNAL_SECONDS = 2


@dataclass
class ModelExchange:
    request: ModelRequest
    reply: Reply
    peer: Peer


class StubSession(AgentSession):
    def __init__(self, process: Process, driver: Driver, first: ModelExchange, parent: "StubSession | None") -> None:
        super().__init__(process, first.request.session, first.request.cwd or first.peer.cwd, parent)
        self.driver = driver
        self.steering_cuts = driver.steering_cuts
        self.exchange = first
        #: The prompts of the last request's history.
        self.known: list[HistoryPrompt] = []
        #: What the last turn failed with. The CLI's own retries get it again.
        self.failure: Failure | None = None
        #: The subagents that were asked for and have not begun.
        self.delegated: dict[RealToolRun, Player] = {}
        #: A call that the CLI makes when it is resumed, and the steps after it.
        self.deferred: tuple[Call, list[Step]] | None = None
        #: The summary of a `compact` step, until the CLI asks for one.
        self.summary: str | None = None
        self.running = False
        self._listening: Reply | None = None
        self.requests: deque[ModelExchange] = deque()
        self._earlier: list[Prompt] = []

    # For the server's threads

    def receive(self, exchange: ModelExchange) -> None:
        if self._steers(exchange):
            self.steering.append(PENDING_STEERING)
        self.requests.append(exchange)
        waiting.wake()

    def look_for_steering(self, reply: Reply) -> None:
        """A CLI says nothing to its model of a steering message until the message under way has ended."""
        listening = reply is self._listening and not self.steering
        if listening and self.driver.steered(self.exchange.request):
            self.steering.append(PENDING_STEERING)
            waiting.wake()

    def take_delegated(self, body: Json) -> Player:
        """The player for the subagent that has sent this first request. Its call is journalled before it is."""
        texts = "\n".join(texts_in(body))
        fitting = [tool for tool in self.delegated if tool.call.step["task"] in texts]
        tool = max(fitting or [next(iter(self.delegated))], key=lambda tool: len(tool.call.step["task"]))
        player = self.delegated.pop(tool)
        tool.delegating = True
        waiting.wake()
        if tool is self.turn.messages[-1].tool:
            waiting.wait(lambda: tool.journalled, JOURNAL_SECONDS)
        return player

    def turn_is_over(self) -> bool:
        """Whether the CLI has ended its turn, or its process."""
        peer = self.exchange.peer
        return peer.ended or (not self.parent and peer.observer.turn_end(self.id) is not None)

    # The conversation's own thread

    def play_next(self) -> None:
        """Plays the turn that the oldest request opens."""
        self.steering.clear()
        fresh = self.next_request()
        if self.failure and not fresh:
            self.exchange.reply.refuse(self.failure, False)
            return
        self.failure = None
        fresh = [prompt for prompt in fresh if prompt.kind != "notification"] or fresh
        self._earlier = fresh[:-1]
        if self.deferred and not fresh:
            self._resume_deferred(*self.deferred)
        self.deferred = None
        self.play(fresh[-1] if fresh else Prompt("", "task"))
        if self.parent:
            self.record({"event": "close"})

    def _resume_deferred(self, call: Call, rest: list[Step]) -> None:
        if result := self.exchange.request.results.get(call.id):
            outcome, kind = self.driver.outcome(call, result, self.exchange.request), call.step["do"]
            allowed = outcome.allowed
            self.record({"event": "tool", "name": call.name, "input": call.input, "allowed": allowed, "step": kind})
            if allowed:
                output = outcomes.cut(outcome.output)
                self.record({"event": "result", "name": call.name, "failed": outcome.failed, "output": output})
            self.player = self.player.branch(rest)
            self.player.report(call.step, outcome)

    def record_hooks(self, before: Note | None = None) -> None:
        """Journals the hooks that have run since the last time."""
        for event in self.exchange.peer.observer.take(self.id, before):
            self.record(event)

    def _await_request(self) -> bool:
        waiting.wait(lambda: self.requests or self.exchange.peer.ended)
        return bool(self.requests)

    def new_prompts(self, request: ModelRequest) -> list[HistoryPrompt]:
        if self.parent:
            return []
        if request.prompts[: len(self.known)] == self.known:
            return request.prompts[max(len(self.known), request.answered) :]
        # The history was cut or summarised, as it may be before the same prompt is tried again.
        again = request.prompts[-1:] == self.known[-1:] and (self.active or self.failure)
        return [] if again else request.prompts[request.answered :]

    def next_request(self, kind: PromptKind = "prompt") -> list[Prompt]:
        """Goes on to the next request, and returns its new prompts."""
        before, self.exchange = self.exchange, self.requests.popleft()
        request = self.exchange.request
        PeerJournal.serving.pid = self.exchange.peer.pid
        self.record_hooks()
        self.argv, self.env = request.argv, request.env
        fresh = self.new_prompts(request)
        if before is not self.exchange:
            before.reply.finish()
            kind = "steer" if request.turn and request.turn == before.request.turn else kind
        answered = request.prompts[: len(request.prompts) - len(fresh)]
        self.prompts = max(self.prompts, sum(prompt.kind != "notification" for prompt in answered))
        self.known = request.prompts
        self.cwd = request.cwd = request.cwd or self.cwd
        self.model, self.aliases, self.effort = request.model, request.aliases, request.effort
        self.read_only, self.system, self.schema = request.read_only, request.system, request.schema
        prompts = [Prompt(it.text, kind if it.kind == "prompt" else it.kind, None, it.expansion) for it in fresh]
        for prompt in prompts:
            if prompt.kind == "steer":
                self.record({"event": "steer", "text": prompt.text})
        return prompts

    def _steers(self, exchange: ModelExchange) -> bool:
        """Whether the CLI gave up the request under way for this one, to steer."""
        under_way = self.active and exchange is not self.exchange and not self.exchange.reply.done
        return under_way and self.steering_cuts and exchange.request.turn == self.exchange.request.turn

    def cancelled(self) -> bool:
        reply = self.exchange.reply
        if reply.done or PENDING_STEERING in self.steering:
            return False
        if (end := self.exchange.peer.observer.turn_end(self.id)) and end.interrupted:
            return True
        return bool(self.requests) or self.exchange.peer.ended or (reply.gone and not self.steering_cuts)

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        message = self.turn.messages[-1] if self.turn.messages else None
        fails_next = any(step["do"] in ("fail", "retry") for step in self.player.remaining[:1])
        if message and message.requested and not (message.closed or fails_next):  # an open reply fails differently
            self.exchange.reply.hold()
        return super().wait(until, timeout)

    def accept_prompt(self, prompt: Prompt) -> None:
        super().accept_prompt(prompt)
        if prompt.kind == "goal" and self.driver.goal_met:
            self.player.meet_goal(self.driver.goal_met, self.is_call)

    # How the CLI takes steps

    def steerable(self) -> bool:
        self._listening = self.exchange.reply
        return self.driver.steerable(self.exchange.request)

    def is_call(self, step: Step) -> bool:
        return self.driver.is_call(step, self.exchange.request)

    def batches(self, tools: list[ToolRun]) -> list[list[ToolRun]]:
        """The CLI decides which run at once. They are only journalled here."""
        return [[tool] for tool in tools]

    def context(self) -> str:
        return self.driver.context(self.exchange.request, self.exchange.reply.body)

    def closes(self, step: Step) -> bool:
        return step["do"] == "answer" and self.driver.accepts(step["value"], self.exchange.request)

    def schema_error(self, schema: Json) -> str | None:
        return self.exchange.reply.schema_error(schema)

    def start_tool(self, step: Step) -> ToolRun:
        if reason := playable.why_unplayable(step, self.driver.pretends_shell):
            self.reject(reason)
        if is_pretended(step) and (reason := self.exchange.peer.observer.why_command_could_run(self.exchange.request)):
            self.reject(f"{playable.why_unplayable(step, False)}, since {reason}")
        if is_pretended(step) and self.driver.runs_without_shell(step.get("command", "")):
            self.reject(f"{playable.why_unplayable(step, False)}, since it carries this command out without a shell")
        name, given = self.driver.native(step, self.exchange.request)
        tool = RealToolRun(self, Call(new_id(self.exchange.reply.call_prefix), name, given, step))
        if step["do"] == "subagent":
            self.delegated[tool] = self.player.branch(step.get("steps", []))
        return tool

    def play_fault(self, step: Step) -> None:
        self.reject(playable.why_unplayable(step, False) or "")

    def reject(self, reason: str) -> None:
        """Fails the turn for a step that could not be refused beforehand."""
        message = f"the real {self.driver.name} cannot play this step: {reason}"
        self.record({"event": "error", "message": message})
        self.failure = Failure("rejected", f"agentemu: {message}")
        self.exchange.reply.refuse(self.failure, False)
        raise StopTurn(message)

    def on_stop(self, turn: Turn) -> Prompt | None:
        """Where the CLI tells when its turn ends, waits for that: a hook may yet make it go on."""
        observer = self.exchange.peer.observer
        if self.parent or not observer.reports_turn_end:
            return None
        waiting.wait(lambda: self.requests or self.turn_is_over())
        end = observer.turn_end(self.id)
        if self.requests and not end:
            coming, current = self.requests[0], self.exchange
            same_turn = (coming.peer, coming.request.turn) == (current.peer, current.request.turn)
            if same_turn and [prompt.kind for prompt in self.new_prompts(coming.request)] in ([], ["feedback"]):
                return next(iter(self.next_request()), Prompt("", "nudge"))
        self.record_hooks(end)
        return None

    def take_steering(self, message: Message) -> list[Prompt]:
        while PENDING_STEERING in self.steering and self._await_request():
            if prompts := self.next_request("steer"):
                self.steering[:] = prompts
            else:  # a CLI may first ask a silent model to speak
                self.exchange.reply.open(Usage())
                self.exchange.reply.close(Usage())
        taken, self.steering[:] = [prompt for prompt in self.steering if prompt is not PENDING_STEERING], []
        return taken

    # Events of the turn, as responses

    def on_turn_start(self, turn: Turn) -> None:
        for prompt in self._earlier:
            self.accept_prompt(prompt)

    def on_turn_end(self, turn: Turn) -> None:
        if not self.parent:
            self.exchange.peer.observer.drop_turn_end(self.id)

    def on_request(self, message: Message) -> None:
        if self.exchange.reply.done:  # after a `retry`
            if not self._await_request() or self.new_prompts(self.requests[0].request):
                raise waiting.Interrupted
            self.next_request()

    def on_open(self, message: Message) -> None:
        self.exchange.reply.open(message.usage)

    def on_block_start(self, message: Message, block: Block) -> None:
        self.exchange.reply.begin(block)

    def on_delta(self, message: Message, block: Block, piece: str) -> None:
        self.exchange.reply.add(block, piece)

    def on_block_end(self, message: Message, block: Block) -> None:
        self.exchange.reply.end(block)

    def on_close(self, message: Message) -> None:
        compacts = message.compacts and (self._full_window(message) or self.driver.overflows_after_text)
        if not compacts:  # else `on_compact` does
            self.exchange.reply.close(message.usage)

    def _full_window(self, message: Message) -> int | None:
        ends_turn = message.opened and not self.player.pending
        return (self.driver.full_window_at_end if ends_turn else self.driver.full_window)(self.exchange.request)

    def on_retry(self, message: Message, failure: Failure) -> None:
        self.exchange.reply.refuse(failure, True)

    def on_compact(self, message: Message, summary: str) -> None:
        """A CLI compacts when its model's service says that the conversation is too long."""
        self.summary = self.driver.prepare_compaction(self.exchange.reply, summary)
        if window := self._full_window(message):
            self.on_request(message)
            self.exchange.reply.open(message.usage)
            self.exchange.reply.close_full(message.usage, window)
            return
        if not message.opened or self.driver.overflows_after_text:
            self.on_request(message)
        if self.exchange.reply.done:
            self.reject("`compact` must come first or follow a call, since the CLI ends its turn after a text")
        self.exchange.reply.refuse(Failure("context_length"), False)

    def on_failure(self, message: Message, failure: Failure) -> None:
        self.failure = failure
        self.exchange.reply.refuse(failure, False)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        self.exchange.reply.finish()
