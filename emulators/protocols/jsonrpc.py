"""One end of a JSON-RPC connection: it sorts incoming lines, answers requests, and makes requests of its own."""

from emulators import jsontext
from emulators.engine.wire import Wire
from emulators.hints import Any, Callable, Json, Literal, Wait
from emulators.runtime import waiting

BadLine = Literal["not JSON", "not a message", "unknown response"]
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603


class RpcError(Exception):
    """Raised by a handler to answer with an error. `violation` is set if no correct client could have caused it."""

    def __init__(self, code: int, message: str, data: object = None, *, violation: str = "") -> None:
        super().__init__(message)
        self.error: Json = {"code": code, "message": message} | ({} if data is None else {"data": data})
        self.violation = violation


class RpcRequest:
    """A request of the client's. It may be answered later, and from any thread."""

    def __init__(self, peer: "RpcPeer", id: object, method: str, params: Any) -> None:
        self.id = id
        self.method = method
        self.params = params
        self._peer = peer
        peer.unanswered[self] = None

    @property
    def answered(self) -> bool:
        return self not in self._peer.unanswered

    def reply(self, result: object = None) -> None:
        self.respond({"result": {} if result is None else result})

    def fail(self, error: RpcError) -> None:
        self._peer.on_error(self, error)
        self.respond({"error": error.error})

    def respond(self, fields: Json) -> None:
        self._peer.unanswered.pop(self, None)
        self._peer.send({"id": self.id, **fields}, self.method)


class RpcPeer:
    """A server overrides the `on_` methods. `violation` is told of each mistake of the client's."""

    #: Whether its messages carry `"jsonrpc": "2.0"`.
    versioned = True
    #: The id of its own first request.
    first_id = 0
    #: The types that it takes for an id.
    id_types: tuple[type, ...] = (int, float, str, type(None))

    def __init__(self, wire: Wire, violation: Callable[[str], object]) -> None:
        self.wire = wire
        self.violation = violation
        #: The request that a handler is working on, so that a fatal error can still answer it.
        self.current: RpcRequest | None = None
        #: All that have no answer yet, the oldest first.
        self.unanswered: dict[RpcRequest, None] = {}
        self._sent = self.first_id
        self._open: dict[object, Callable[[Json], object]] = {}
        self._closed = False

    def on_request(self, request: RpcRequest) -> None:
        """Answers the request now or later, or raises RpcError."""
        raise RpcError(METHOD_NOT_FOUND, "Method not found", violation=f"unknown method {request.method}")

    def on_notification(self, method: str, params: Any) -> None: ...

    def on_error(self, request: RpcRequest, error: RpcError) -> None:
        if error.violation:
            self.violation(error.violation)

    def on_bad_line(self, problem: BadLine, line: str) -> None:
        self.violation(f"{problem}: {line[:200]}")

    def internal_error(self, message: str) -> RpcError:
        return RpcError(INTERNAL_ERROR, message)

    def fail_unanswered(self, message: str) -> None:
        """For `Process.on_fatal_error`, since a client may throw stderr away."""
        for request in list(self.unanswered):
            request.fail(self.internal_error(message))

    def receive(self, line: str) -> None:
        if not line.strip():
            return
        try:
            message = jsontext.loads(line)
        except ValueError:
            self.on_bad_line("not JSON", line)
            return
        if not isinstance(message, dict) or type(message.get("id", 0)) not in self.id_types:
            self.on_bad_line("not a message", line)
        elif isinstance(method := message.get("method"), str):
            if "id" in message:
                self._dispatch(RpcRequest(self, message["id"], method, message.get("params")))
            else:
                self.on_notification(method, message.get("params"))
        elif "id" not in message or not ("result" in message or "error" in message):
            self.on_bad_line("not a message", line)
        elif on_response := self._open.pop(message["id"], None):
            on_response(message)
            waiting.wake()
        elif message["id"] not in range(self._sent):  # else an interrupt may have withdrawn the request
            self.on_bad_line("unknown response", line)

    def close(self) -> None:
        """No more responses will come."""
        self._closed = True
        waiting.wake()

    def send(self, message: Json, answers: str | None = None) -> None:
        self.wire.send({"jsonrpc": "2.0", **message} if self.versioned else message, answers)

    def post(self, method: str, params: Json, on_response: Callable[[Json], object] = lambda _: None) -> int:
        """Makes a request without waiting, and returns its id. The reading thread calls `on_response`."""
        with self.wire.lock:
            id = self._sent
            self._sent, self._open[id] = id + 1, on_response
            self.send({"id": id, "method": method, "params": params})
        return id

    def call(self, method: str, params: Json, wait: Wait, on_sent: Callable[[int], object] | None = None) -> Json:
        """Makes a request and returns the whole response. That is empty if the connection closes first."""
        responses: list[Json] = []
        id = self.post(method, params, responses.append)
        try:
            if on_sent:
                on_sent(id)
            with waiting.WaitingFor(f"an answer to its request {method}"):
                wait(lambda: responses or self._closed)
        finally:
            self._open.pop(id, None)
        return responses[0] if responses else {}

    def _dispatch(self, request: RpcRequest) -> None:
        self.current = request
        try:
            self.on_request(request)
        except RpcError as error:
            request.fail(error)
        self.current = None
