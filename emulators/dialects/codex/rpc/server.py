"""Reads the client's messages, and hands each request to its method."""

from __future__ import annotations

import os
from itertools import count

from emulators import jsontext
from emulators.dialects.codex import frames
from emulators.dialects.codex.client import Client, Rejected
from emulators.dialects.codex.rpc import params as shapes
from emulators.dialects.codex.rpc.methods import METHODS
from emulators.dialects.codex.rpc.request import Request
from emulators.dialects.codex.shapes import Misfit, check
from emulators.engine.process import SIGTERM
from emulators.errors import NotEmulated, Refusal, StateError
from emulators.runtime import waiting
from emulators.runtime.pending import Pending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.process import Process
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

INVALID_REQUEST, NO_SUCH_METHOD, INTERNAL_ERROR = -32600, -32601, -32603
#: How long a server that cannot work waits for a request to say so to.
FIRST_REQUEST_SECONDS = 5
#: The server's requests that it says nothing more of once they are answered.
UNRESOLVED = ("item/tool/call",)
#: What every turn sends. These share a write with whatever follows them before the next wait.
GATHERED = frozenset(
    {"thread/status/changed", "turn/started", "item/started", "item/agentMessage/delta", "item/completed"}
    | {"thread/tokenUsage/updated", "account/rateLimits/updated"}
)
#: What a client hears of a thread even once it has unsubscribed.
BROADCAST = ("thread/status/changed", "thread/name/updated", "thread/archived", "thread/unarchived")


class Server(Client):
    source = "vscode"
    interactive = True

    def __init__(self, process: Process, arguments: Arguments) -> None:
        if arguments.get("--listen") not in (None, "stdio://"):
            raise NotEmulated("an app server that listens anywhere but on stdio")
        super().__init__(process, arguments)
        if "--strict-config" in arguments:
            self._check_strictly()
        self.wire = process.wire
        self.initialized = False
        #: The notifications that the client has opted out of.
        self.unwanted: set[str] = set()
        self._pending = Pending()
        self._ids = count()
        self._asked = 0
        self._serving: Request | None = None

    def serve(self) -> int:
        process = self.process
        process.on_fatal_error = self._last_words
        process.on_signal(SIGTERM, lambda _: process.exit(0))
        try:
            process.begin()
        except StateError:
            self._await_request()
            raise
        for line in process.lines():
            if line.strip():
                self._receive(line)
        sessions = list(self.threads.values())
        for session in sessions:
            with session.lock:  # so a turn that is ending still says what follows `turn/completed`
                session.goal = None
        self.wire.flush()
        self.wire.mute()  # it shuts down at once, and only the rollouts hear of it
        for session in sessions:
            session.interrupt()
        for session in sessions:
            session.join(1)
            if session.hooks:
                session.hooks.on_close(session)
        return 0

    def notify(self, method: str, params: Json) -> None:
        if self.unheard and params.get("threadId") in self.unheard and method not in BROADCAST:
            return
        if method not in self.unwanted:
            frame = {"method": method, "params": params, "emittedAtMs": self.process.ids.now()}
            self.wire.send(frame, more=method in GATHERED)

    def ask(self, session: CodexSession, method: str, params: Json) -> Json | None:
        id = next(self._ids)
        self._asked = max(self._asked, id + 1)
        try:
            answer = self._pending.ask(
                id, lambda: self.wire.send({"method": method, "id": id, "params": params}), session.wait
            )
        except waiting.Interrupted:
            if method not in UNRESOLVED:
                session.withdrawn.append(id)
            raise
        if method not in UNRESOLVED:
            session.notify("serverRequest/resolved", requestId=id)
        if answer is None or "result" not in answer:
            return None
        return answer["result"] if isinstance(answer["result"], dict) else {}

    def _receive(self, line: str) -> None:
        """What is no JSON-RPC message gets no answer."""
        violation = self.process.violation
        try:
            message = jsontext.loads(line)
        except ValueError as error:
            return violation(f"a line is not JSON: {error}")
        if not isinstance(message, dict) or type(message.get("id", 0)) not in (int, str):
            return violation("a line is not a JSON-RPC message")
        if isinstance(method := message.get("method"), str):
            if "id" in message:
                return self._dispatch(method, message)
            return None if method == "initialized" else violation(f"unknown notification `{method}`")
        if "id" not in message or not ("result" in message or "error" in message):
            return violation("a line is not a JSON-RPC message")
        # An answer may come after an interrupt has withdrawn its request.
        if not self._pending.answer(message["id"], message) and message["id"] not in range(self._asked):
            return violation(f"an answer has the id {message['id']!r}, which no request had")
        return None

    def _dispatch(self, method: str, message: Json) -> None:
        request = self._serving = Request(self, message["id"], method, message.get("params"))
        try:
            if method not in METHODS:
                raise _unknown(method)
            handler, shape = METHODS[method]
            self._admit(request, shape)
            handler(request)
        except NotEmulated as error:
            self.process.journal.record({"event": "error", "message": str(error)})
            request.refuse(NO_SUCH_METHOD, f"agentemu: {error}")
        except Rejected as error:
            if error.breach:
                self.process.violation(f"{method}: {str(error)[:200]}")
            request.refuse(INVALID_REQUEST, str(error))
        self._serving = None

    def _admit(self, request: Request, shape: object) -> None:
        method, params = request.method, request.params
        if shape is not None:
            if params is None:
                raise Rejected("Invalid request: missing field `params`", breach=True)
            try:
                check(params, shape)
            except Misfit as misfit:
                raise Rejected(f"Invalid request: {misfit}", breach=True) from None
        if self.initialized == (method == "initialize"):
            raise Rejected("Already initialized" if self.initialized else "Not initialized", breach=True)
        if shape is not None and not self.experimental:
            for field in shapes.EXPERIMENTAL:
                if params.get(field):
                    raise Rejected(f"{method}.{field} requires experimentalApi capability", breach=True)
        if shape is not None and "\0" in str(params.get("cwd")):
            raise Rejected("Invalid request: a path cannot hold a null byte", breach=True)

    def _check_strictly(self) -> None:
        from emulators.dialects.codex.keys import unknown
        from emulators.dialects.codex.settings import BadSettings

        try:
            key = unknown(self.settings.load(os.getcwd()))
        except BadSettings as error:
            raise Refusal(f"Error: {error}") from None
        if key:
            raise Refusal(f"Error: unknown configuration field `{key}` in -c/--config override")

    def _await_request(self) -> None:
        def listen() -> None:
            try:
                self._serving = Request(self, jsontext.loads(next(self.process.lines()))["id"], "initialize", None)
            except (StopIteration, ValueError, KeyError, TypeError):
                self.process.input_ended = True
            waiting.wake()

        waiting.spawn(listen)
        waiting.wait(lambda: self._serving or self.process.input_ended, FIRST_REQUEST_SECONDS)

    def _last_words(self, message: str) -> None:
        """Fails the request under way and every running turn."""
        if self._serving and not self._serving.answered:
            self._serving.refuse(INTERNAL_ERROR, message)
        error = frames.error(message, "other")
        for session in list(self.threads.values()):
            if session.active or session.status["type"] == "active":
                session.fail(error)
                session.notify("turn/completed", turn=session.shown_turn | {"status": "failed", "error": error})
        self.wire.flush()


def _unknown(method: str) -> Exception:
    from emulators.dialects.codex.rpc.known import KNOWN

    if method in KNOWN:
        return NotEmulated(f"the request `{method}`")
    expected = ", ".join(f"`{name}`" for name in KNOWN)
    return Rejected(f"Invalid request: unknown variant `{method}`, expected one of {expected}", breach=True)
