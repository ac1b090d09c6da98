"""Plays the model for one real CLI, and sorts its requests into conversations."""

import threading
import traceback
from collections.abc import Mapping

from emulators.engine.events import Failure
from emulators.engine.matcher import ScriptMatcher
from emulators.engine.process import Process
from emulators.real.apis.reply import Reply
from emulators.real.conversation import ModelExchange, StubSession
from emulators.real.driver import Driver
from emulators.real.peers import PeerJournal, Peers
from emulators.real.request import ModelRequest
from emulators.real.trust import FolderTrust
from emulators.runtime import waiting

CATCH_UP_SECONDS = 2


class StubModel:
    def __init__(self, driver: Driver, state: str, env: Mapping[str, str]) -> None:
        self.driver = driver
        self.env = env
        #: The engine's side of a process: its journal and its matcher. Nothing reads or writes through it.
        self.process = Process(driver.name, state, None, None)
        self.process.journal = PeerJournal(state, driver.name)
        self.peers = Peers(self.process.journal)
        self._trust = FolderTrust(driver, env)
        self._conversations: dict[str, StubSession] = {}
        self._lock = threading.Lock()

    def load(self, script: str | None, trusted: bool) -> None:
        self.process.matcher = ScriptMatcher(self.process.journal, script, env=self.env)
        self._trust.load(trusted)

    def trust(self, argv: list[str], cwd: str) -> None:
        self._trust.add(self.driver.working_folders(argv, cwd))

    def catch_up(self) -> None:
        """Returns once the journal has all that the CLI's processes have done so far."""
        self.peers.catch_up()
        conversations = list(self._conversations.values())
        waiting.wait(lambda: not any(one.running and one.turn_is_over() for one in conversations), CATCH_UP_SECONDS)

    def close(self) -> None:
        self.peers.record_exits(everyone=True)
        self.process.journal.close()

    def answer(self, request: ModelRequest, reply: Reply, port: int) -> StubSession | None:
        """Sends a canned answer, or else hands the request to its conversation."""
        peer = self.peers.find_by_port(port)
        peer.observer.on_request()
        if request.canned_answer is not None:
            known = self._conversations.get(request.session)
            asking = known or self._conversations.get(peer.session or "")  # a summary may have a session of its own
            if request.compaction and known and known.failure and known.failure.kind == "context_length":
                reply.refuse(known.failure, False)  # a summary must not rescue a scripted overflow
            elif request.compaction and asking and asking.summary is not None:
                summary, asking.summary = asking.summary, None
                reply.say(summary)
            else:
                reply.say(request.canned_answer)
            return None
        exchange = ModelExchange(request, reply, peer)
        request.env, request.argv = peer.env or self.env, peer.argv
        PeerJournal.serving.pid = peer.pid
        peer.observer.catch_up()
        if request.hook_prompt is not None:
            self.driver.judge(request, reply, self.process, peer.observer)
            return None
        self.driver.complete(request)
        peer.observer.read_request(request)
        peer.session = peer.session if request.parent else request.session
        with self._lock:
            conversation = self._conversations.get(request.session)
            if conversation is None:
                conversation = self._conversations[request.session] = self._open(exchange)
            elif conversation.exchange.peer is not exchange.peer:
                conversation.announce(resumed=True)
            conversation.receive(exchange)
            if not conversation.running:
                conversation.running = True
                exchange.peer.busy.add(conversation)
                waiting.spawn(self._play, conversation, exchange)
        return conversation

    def crashed(self, error: Exception, reply: Reply) -> None:
        message = f"a fault in the model stub ({error!r}); `agentemu log --json` has its traceback"
        trace = "".join(traceback.format_exception(error))
        self.process.journal.record({"event": "error", "message": message, "traceback": trace})
        reply.refuse(Failure("rejected", f"agentemu: {message}"), False)

    def _open(self, exchange: ModelExchange) -> StubSession:
        request = exchange.request
        parent = self._conversations.get(request.parent or "")
        conversation = StubSession(self.process, self.driver, exchange, parent)
        origin = None
        if parent and parent.delegated:
            conversation.player = parent.take_delegated(exchange.reply.body)
        elif not parent:
            origin = self._conversations.get(request.forked_from or "") or self._origin(request)
        if origin and request.prompts[: len(origin.known)] == origin.known:
            conversation.known = origin.known
        forked_from = None if parent else request.forked_from or (origin.id if origin else None)
        resumed = bool(request.answered and not forked_from and not parent)
        conversation.announce(resumed=resumed, forked_from=forked_from)
        return conversation

    def _origin(self, request: ModelRequest) -> StubSession | None:
        """The conversation that a new one with a history was forked from: the newest with the same prompts."""
        shared = request.prompts[: request.answered]
        others = reversed(self._conversations.values())
        return next((other for other in others if shared and other.known[: len(shared)] == shared), None)

    def _play(self, conversation: StubSession, first: ModelExchange) -> None:
        """Plays turns for as long as there are requests."""
        while True:
            try:
                conversation.play_next()
            except Exception as error:
                self.crashed(error, conversation.exchange.reply)
            with self._lock:
                if not conversation.requests:
                    conversation.running = False
                    first.peer.busy.discard(conversation)
                    break
        waiting.wake()
