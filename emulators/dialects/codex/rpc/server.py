"""Runs the app server: validates each request, and hands it to its method."""

import os

from emulators import jsontext
from emulators.dialects.codex import frames, settings
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc import methods
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.surface_parameters import EXPERIMENTAL, parameters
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
        self._check_settings("--strict-config" in arguments)

    def _check_settings(self, strict: bool) -> None:
        """Refuses to start, or keeps the warnings for `initialize`."""
        app = self.app
        try:
            config = app.settings.load(os.getcwd())
        except settings.CodexConfigError as error:
            if strict:
                raise
            app.config_error = error.reason
            return
        if strict and (unknown := settings.unknown_key(config, "sessionFlags")):
            raise Refusal(f"Error: unknown configuration field `{unknown[0]}` in -c/--config override")
        if strict and (unknown := settings.unknown_key(config, "user", "project")):
            raise Refusal(f"Error: {unknown[1].path}: unknown configuration field `{unknown[0]}`")
        if config.get("approval_policy") == "untrusted":
            raise Refusal(f"Error: {settings.unusable(config)}")
        app.config_error = settings.unusable(config)
        untrusted = config.trust.warning(os.path.join(app.settings.home, "config.toml"))
        app.first_warnings = [*filter(None, [untrusted]), *settings.warnings(config)]
        try:
            app.first_warnings += app.permissions(config, os.getcwd(), {}).warnings
        except settings.CodexConfigError as error:
            app.config_error = app.config_error or error.reason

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

    def on_request(self, request: RpcRequest) -> None:
        try:
            if not (found := methods.find(request.method)):
                raise _unknown(request.method, self.app.experimental)
            handler, schema = found
            if problem := self._problem(request, schema):
                raise InvalidRequest(problem, violation=True)
            self._record_gaps(request)
            handler(self.app, request)
        except NotEmulated as error:
            self.process.unemulated(error.what, request.method)
            raise RpcError(jsonrpc.METHOD_NOT_FOUND, f"agentemu: {error}") from None
        except InvalidRequest as error:
            violation = f"{request.method}: {str(error)[:200]}" if error.violation else ""
            raise RpcError(error.code, str(error), violation=violation) from None

    def _record_gaps(self, request: RpcRequest) -> None:
        if isinstance(request.params, dict):
            method = request.method
            self.process.check_surface(parameters(method), _given({method: request.params}), method)

    def _problem(self, request: RpcRequest, schema: Schema | None) -> str | None:
        method, params = request.method, request.params if schema else {}
        if schema and (error := "missing field `params`" if params is None else first_error(params, schema)):
            return f"Invalid request: {error}"
        if self.app.initialized == (method == "initialize"):
            return "Already initialized" if self.app.initialized else "Not initialized"
        if not self.app.experimental and (feature := _experimental(method, params)):
            return f"{feature} requires experimentalApi capability"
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


def _experimental(method: str, params: Json) -> str | None:
    """The first part of the request that needs the `experimentalApi` capability."""
    if not (fields := EXPERIMENTAL.get(method)):
        return None
    if fields == "*":
        return method
    if isinstance(params.get("approvalPolicy"), dict):
        return "askForApproval.granular"
    return next((f"{method}.{name}" for name in fields.split() if params.get(name) not in (None, False)), None)


def _given(params: Json) -> Json:
    """The parameters without those that are false or empty. An empty `environments` stays: it takes the tools away."""
    inner = {key: _given(value) if isinstance(value, dict) else value for key, value in params.items()}
    return {key: value or True for key, value in inner.items() if value or (key, value) == ("environments", [])}


def _unknown(method: str, experimental: bool) -> Exception:
    from emulators.dialects.codex.surface_requests import EXPERIMENTAL_REQUESTS, REQUESTS

    if not experimental and method in EXPERIMENTAL_REQUESTS.split():
        return InvalidRequest(f"{method} requires experimentalApi capability")
    if method in REQUESTS.names:
        return NotEmulated(f"{REQUESTS.kind} {method}")
    expected = ", ".join(f"`{name}`" for name in REQUESTS.names)
    return InvalidRequest(f"Invalid request: unknown variant `{method}`, expected one of {expected}", violation=True)
