"""The client's end of an MCP connection: requests, with timeouts and cancellation, and answers to the server's."""

from contextlib import suppress
from itertools import count
from time import monotonic

from emulators.hints import Any, Callable, Json, Wait
from emulators.protocols.mcp_transport import McpError, Transport
from emulators.runtime import waiting

NO_METHOD = -32601
NOTIFY_SECONDS = 2
Progress = Callable[[Json], object]


class McpTimeout(McpError):
    """No answer came in time."""


class McpPeer:
    progress_resets_timeout = True
    #: Its words: for errors, and for the reason in a cancellation.
    closed_text = "Connection closed"
    timeout_reason = "Request timed out"
    interrupt_reason = "Aborted"

    def __init__(self, name: str, transport: Transport, first_id: int, progress: bool) -> None:
        self.name = name
        self.transport = transport
        transport.receive = self.receive
        self._first_id, self._ids, self._progress = first_id, count(first_id), progress
        #: What each request to a stateless server says in place of a handshake.
        self._meta: Json = {}
        #: Who is told of each progress token; and the server's requests that are being answered.
        self._watchers: dict[str, Progress] = {}
        self._answering: list[object] = []

    def answer(self, method: str, params: Json) -> Json:
        """The result of a server's request, on a thread of its own. Raises McpError."""
        if method != "ping":
            raise McpError("Method not found", NO_METHOD)
        return {}

    def progress_token(self, method: str, id: object) -> object:
        return id if self._progress and method == "tools/call" else None

    def on_notification(self, method: str, params: Json) -> None: ...

    def notify(self, method: str, params: Json | None = None) -> None:
        self._send({"method": method} | ({"params": params} if params else {}))

    def _message(self, method: str, params: Json | None, id: object, **meta: object) -> Json:
        if meta := meta | self._meta:
            params = (params or {}) | {"_meta": (params or {}).get("_meta", {}) | meta}
        return {"jsonrpc": "2.0", "id": id, "method": method} | ({} if params is None else {"params": params})

    def _exchange(
        self,
        method: str,
        params: Json | None,
        wait: Wait,
        limit: float | None,
        progress: bool | Progress = False,
        id: object = None,
    ) -> Json:
        id = next(self._ids) if id is None else id
        token = self.progress_token(method, id) if progress else None
        meta = {} if token is None else {"progressToken": token}
        began = monotonic()

        def watch(update: Json) -> None:
            nonlocal began
            began = monotonic() if self.progress_resets_timeout else began
            if callable(progress):
                progress(update)

        def wait_in_time(until: Callable[[], object], timeout: float | None = None) -> bool:
            """The time starts again after the server has waited for an answer of ours."""
            nonlocal began
            while not until():
                if self._answering:
                    wait(lambda: until() or not self._answering, None)
                    began = monotonic()
                elif limit is not None and monotonic() >= began + limit:
                    raise McpTimeout("Request timed out")
                else:
                    wait(lambda: until() or self._answering, limit and began + limit - monotonic())
            return True

        self._watchers[str(token)] = watch
        try:
            with waiting.WaitingFor(f"the answer of the MCP server {self.name} to {method}"):
                answer = self.transport.exchange(self._message(method, params, id, **meta), wait_in_time, None)
        except (McpTimeout, waiting.Interrupted) as error:
            if method not in ("initialize", "server/discover"):
                reason = self.timeout_reason if isinstance(error, McpTimeout) else self.interrupt_reason
                self.notify("notifications/cancelled", {"requestId": id, "reason": reason})
            raise
        finally:
            self._watchers.pop(str(token), None)
        if answer is None:
            raise McpError(self.closed_text)
        if failure := typed(answer, "error", {}):
            raise McpError(str(failure.get("message", "")), failure.get("code"))
        result: Json = typed(answer, "result", {})
        return result

    def _send(self, message: Json) -> None:
        with suppress(McpError):
            self.transport.exchange({"jsonrpc": "2.0", **message}, waiting.wait, NOTIFY_SECONDS)

    # What the server sends by itself

    def receive(self, message: Json) -> None:
        method, params = str(message.get("method")), typed(message, "params", {})
        if "id" in message:
            self._answering.append(message["id"])
            waiting.wake()
            waiting.spawn(self._respond, message)
        elif method == "notifications/progress":
            if watch := self._watchers.get(str(params.get("progressToken"))):
                watch(params)
        else:
            self.on_notification(method, params)

    def _answer_now(self, request: Json) -> Json:
        return self.answer(str(request.get("method")), typed(request, "params", {}))

    def _respond(self, request: Json) -> None:
        try:
            self._send({"id": request["id"], "result": self._answer_now(request)})
        except McpError as error:
            self._send({"id": request["id"], "error": {"code": error.code, "message": str(error)}})
        except waiting.Interrupted:
            self._send({"id": request["id"], "result": {"action": "cancel"}})
        finally:
            self._answering.remove(request["id"])
            waiting.wake()


def typed(holder: Json, key: str, empty: object) -> Any:
    """The value, unless it is missing or of another type than `empty`."""
    return holder[key] if isinstance(holder.get(key), type(empty)) else empty
