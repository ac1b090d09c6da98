"""Runs the app server: validates each request, and hands it to its method."""

import os

from emulators import jsontext
from emulators.dialects.codex import frames, settings
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.rpc.methods import EXPERIMENTAL, METHODS, REAL_METHODS
from emulators.dialects.codex.validation import first_error
from emulators.engine.process import SIGTERM, Process
from emulators.errors import NotEmulated, Refusal, StateError
from emulators.hints import Json
from emulators.protocols import jsonrpc
from emulators.protocols.jsonrpc import RpcError, RpcPeer, RpcRequest
from emulators.protocols.notation import Schema
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments

#: How long a server that cannot work waits for a request, to answer it with the error.
FIRST_REQUEST_SECONDS = 5


class CodexRpcServer(RpcPeer):
    versioned = False
    id_types = (int, str)

    def __init__(self, process: Process, arguments: Arguments) -> None:
        if arguments.get("--listen") not in (None, "stdio://"):
            raise NotEmulated("an app server that listens anywhere but on stdio")
        super().__init__(process.wire, process.violation)
        self.process = process
        self.app = AppServer(process, arguments, self)
        if "--strict-config" in arguments and (key := settings.unknown_key(self.app.settings.load(os.getcwd()))):
            raise Refusal(f"Error: unknown configuration field `{key}` in -c/--config override")

    def serve(self) -> int:
        process = self.process
        process.on_fatal_error = self._on_fatal_error
        process.on_signal(SIGTERM, lambda _: process.exit(0))
        try:
            process.begin()
        except StateError:
            waiting.spawn(self._read_first_request)
            waiting.wait(lambda: self.current or process.input_ended, FIRST_REQUEST_SECONDS)
            raise
        for line in process.lines():
            self.receive(line)
        sessions = list(self.app.sessions.values())
        for session in sessions:
            with session.lock:  # so a turn that is ending still sends what follows `turn/completed`
                session.goal.state = {}
        self.wire.flush()
        self.wire.mute()  # it shuts down at once, and only the rollouts record how the turns end
        for session in sessions:
            session.interrupt()
        for session in sessions:
            session.join(1)
            if session.hooks:
                session.hooks.on_close()
        return 0

    def send(self, message: Json, answers: str | None = None) -> None:
        ordered: Json = {key: message[key] for key in ("error", "method", "id", "params", "result") if key in message}
        super().send(ordered, answers)

    def on_notification(self, method: str, params: object) -> None:
        if method != "initialized":
            self.violation(f"unknown notification `{method}`")

    def on_request(self, request: RpcRequest) -> None:
        try:
            if request.method not in METHODS:
                raise _unknown(request.method)
            handler, schema = METHODS[request.method]
            if problem := self._problem(request, schema):
                raise InvalidRequest(problem, violation=True)
            handler(self.app, request)
        except NotEmulated as error:
            self.process.journal.record({"event": "error", "message": str(error)})
            raise RpcError(jsonrpc.METHOD_NOT_FOUND, f"agentemu: {error}") from None
        except InvalidRequest as error:
            violation = f"{request.method}: {str(error)[:200]}" if error.violation else ""
            raise RpcError(jsonrpc.INVALID_REQUEST, str(error), violation=violation) from None

    def _problem(self, request: RpcRequest, schema: Schema | None) -> str | None:
        method, params = request.method, request.params if schema else {}
        if schema and (error := "missing field `params`" if params is None else first_error(params, schema)):
            return f"Invalid request: {error}"
        if self.app.initialized == (method == "initialize"):
            return "Already initialized" if self.app.initialized else "Not initialized"
        if not self.app.experimental and (field := next(filter(params.get, EXPERIMENTAL), None)):
            return f"{method}.{field} requires experimentalApi capability"
        return "Invalid request: a path cannot hold a null byte" if "\0" in str(params.get("cwd")) else None

    def _read_first_request(self) -> None:
        try:
            self.current = RpcRequest(self, jsontext.loads(next(self.process.lines()))["id"], "initialize", None)
        except (StopIteration, ValueError, KeyError, TypeError):
            self.process.input_ended = True
        waiting.wake()

    def _on_fatal_error(self, message: str) -> None:
        """Fails the current request and every running turn."""
        if self.current and not self.current.answered:
            self.current.fail(RpcError(jsonrpc.INTERNAL_ERROR, message))
        for session in list(self.app.sessions.values()):
            if session.active or session.thread.status["type"] == "active":
                session.thread.fail_turn(frames.error(message, "other"))
                session.thread.notify("turn/completed", turn=session.thread.turn)
        self.wire.flush()


def _unknown(method: str) -> Exception:
    if method in (known := REAL_METHODS.split()):
        return NotEmulated(f"the request `{method}`")
    expected = ", ".join(f"`{name}`" for name in known)
    return InvalidRequest(f"Invalid request: unknown variant `{method}`, expected one of {expected}", violation=True)
