"""An HTTP/1.1 server with server-sent events, for a CLI that has one."""

import select
import socket
from collections import deque
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from math import inf
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import Any

from emulators import jsontext
from emulators.runtime import lines, waiting

#: A client of an event stream that falls this far behind is dropped.
MAX_BACKLOG_BYTES = 256 << 20
#: A client may open a connection that it has no request for yet.
FIRST_REQUEST_SECONDS = 0.05


def event(data: str) -> bytes:
    """A server-sent event with one line of data."""
    return jsontext.encode(f"data: {data}\n\n")


def _has_input(*sockets: socket.socket) -> bool:
    """Whether one of them has something to read, or has been closed by its client."""
    poll = select.poll()
    for number in (one.fileno() for one in sockets):
        if number >= 0:
            poll.register(number, select.POLLIN)
    return bool(poll.poll(0))


class EventQueue:
    """The events that one client has yet to be sent, so that a client that reads slowly holds up no turn."""

    def __init__(self, gone: Callable[[], bool]) -> None:
        #: Whether the client has closed its connection.
        self.gone = gone
        self.backlog: deque[bytes] = deque()
        self.ended = False
        self.queued_bytes = self.sent_bytes = 0

    def put(self, piece: bytes) -> None:
        if piece and not self.ended:
            self.queued_bytes += len(piece)
            self.backlog.append(piece)
            self.ended = self.queued_bytes - self.sent_bytes > MAX_BACKLOG_BYTES
            waiting.wake()


class HttpHandler(BaseHTTPRequestHandler):
    """One connection. A subclass has `do_GET` and the like."""

    server: "HttpServer"
    protocol_version = "HTTP/1.1"
    raw_requestline: bytes
    disable_nagle_algorithm = True

    def common_headers(self) -> dict[str, str]:
        """The headers that every response to the current request has."""
        return {}

    def handle(self) -> None:
        try:
            super().handle()
        except (ConnectionError, TimeoutError):
            pass  # the client has gone
        except Exception as error:
            waiting.crash_handlers[-1](error)

    def client_has_gone(self) -> bool:
        """For a request that has been read, and is not yet answered."""
        return _has_input(self.connection)

    def log_message(self, format: str, *args: object) -> None: ...

    def header(self, name: str) -> str:
        return " ".join(self.headers.get(name, "").splitlines())

    def read_body(self) -> bytes:
        """Raises ValueError for a length that is no number, or too large."""
        body = self._whole_body()
        if not self.path.partition("?")[0].endswith("/event"):  # a subscriber has arrived only once it is served
            self.server.connections[self.connection] = 0
        self.server.record("cli", b"%s %s\n" % (self.raw_requestline.rpartition(b" ")[0], body))
        return body

    def _whole_body(self) -> bytes:
        if "chunked" not in self.header("transfer-encoding").lower():
            return self._read(int(self.header("content-length") or 0), 0)
        body = bytearray()
        while size := int(self.rfile.readline(1024).partition(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(2)
        while self.rfile.readline(1024).strip():  # trailers
            pass
        return bytes(body)

    def respond(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self._begin(status, headers | ({} if status == 204 else {"content-length": str(len(body))}))
        self.server.record("client", b"%d %s\n" % (status, body))
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def respond_with_events(self, queue: EventQueue, headers: dict[str, str]) -> None:
        """Sends the queue's events until it ends. Each stays in the backlog until it has been written."""
        self.close_connection = True
        self._begin(200, {"content-type": "text/event-stream", **headers, "transfer-encoding": "chunked"})
        del self.server.connections[self.connection]  # no request follows
        while waiting.wait(lambda: queue.backlog or queue.ended) and queue.backlog:
            self.server.record("client", queue.backlog[0])
            self.wfile.write(b"%x\r\n%s\r\n" % (len(queue.backlog[0]), queue.backlog[0]))
            queue.sent_bytes += len(queue.backlog.popleft())
            if not queue.backlog:
                waiting.wake()
        self.wfile.write(b"0\r\n\r\n")

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= lines.MAX_LINE_BYTES - so_far:
            raise ValueError(f"a body's length must be between 0 and {lines.MAX_LINE_BYTES >> 20} MiB")
        return self.rfile.read(size)

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in (headers | self.common_headers()).items():
            self.send_header(name, value)
        self.end_headers()


class HttpServer(ThreadingTCPServer):
    """Listens at once. It is no `HTTPServer`, which would look its own name up in the DNS."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 512

    def __init__(self, host: str, port: int, handler: type[HttpHandler]) -> None:
        #: As `Wire.record`.
        self.record: Callable[[str, bytes], object] = lambda to, data: None
        #: Each connection, and until when its first request is expected: 0 once that has been read.
        self.connections: dict[socket.socket, float] = {}
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), handler)

    def get_request(self) -> tuple[socket.socket, Any]:
        self.connections[self.socket] = inf  # stands for the connection until there is one
        try:
            connection, address = super().get_request()
            self.connections[connection] = monotonic() + FIRST_REQUEST_SECONDS
        finally:
            self.connections[self.socket] = 0
        return connection, address

    def close_request(self, request: Any) -> None:
        self.connections.pop(request, None)
        super().close_request(request)

    def request_is_arriving(self) -> bool:
        """Whether a client has begun a request that is not yet being handled."""
        return _has_input(*self.connections.copy()) or max(self.connections.copy().values(), default=0) > monotonic()
