"""The listening socket, the password, and HTTP itself."""

from __future__ import annotations

import socket
from base64 import b64decode
from hmac import compare_digest
from http.server import BaseHTTPRequestHandler
from os import environ, fsencode, getcwd
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from emulators import jsontext
from emulators.dialects.opencode import flags, settings
from emulators.dialects.opencode.serve import routes
from emulators.dialects.opencode.serve.request import Rejected, Request
from emulators.dialects.opencode.serve.stream import Streams
from emulators.engine import process
from emulators.errors import NotEmulated, cause
from emulators.runtime import lines, waiting

if TYPE_CHECKING:
    from emulators.dialects.opencode.app import App
    from emulators.toolkit.flags import Arguments

USUAL_PORT = 4096
DRAIN_SECONDS = 1
LOCAL_ORIGINS = ("http://localhost:", "http://127.0.0.1:")
STREAM_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
    "x-content-type-options": "nosniff",
    "transfer-encoding": "chunked",
}
PAGE = b"<!doctype html>\n<title>OpenCode</title>\n<p>The web interface is not emulated.\n"


def serve(app: App, arguments: Arguments) -> int:
    if "--mdns" in arguments:
        raise NotEmulated("`opencode serve --mdns`")
    configured = settings.global_only(app.config_home).get("server", {})
    host = arguments.get("--hostname") or configured.get("hostname", "127.0.0.1")
    port = arguments.get("--port") or configured.get("port", 0)
    wire = app.process.wire
    app.process.begin()
    if not environ.get("OPENCODE_SERVER_PASSWORD"):
        wire.write("Warning: OPENCODE_SERVER_PASSWORD is not set; server is unsecured.\n")
    try:
        server = _listen(app, host, int(port))
    except (OSError, ValueError, OverflowError) as error:
        why = cause(error) if isinstance(error, OSError) else error
        raise flags.refusal(f"Unexpected error\n\nServeError: cannot listen on {host}:{port}: {why}") from None
    server.origins = [*configured.get("cors", ()), *arguments.all("--cors")]
    app.url = f"http://{host}:{server.server_address[1]}"
    wire.write(f"opencode server listening on {app.url}\n")
    server.streams.take_over()
    process.cleanups.add(server.drain)
    waiting.spawn(server.serve_forever, None)
    while True:
        waiting.wait(waiting.never)


def _listen(app: App, host: str, port: int) -> Server:
    try:
        return Server(app, host, port or USUAL_PORT)
    except OSError:
        if port:
            raise
        return Server(app, host, 0)


class Server(ThreadingTCPServer):
    """Not an `HTTPServer`, which looks its own name up in the DNS."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 512

    def __init__(self, app: App, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Handler)
        self.app = app
        self.streams = Streams(app)
        self.origins: list[str] = []
        self.unanswered: set[Request] = set()

    def drain(self) -> None:
        """Lets out what was said before an `exit` step."""

        def owed() -> bool:
            return any(request.ticket and request.ticket.done for request in tuple(self.unanswered))

        waiting.wait(lambda: self.streams.drained() and not owed(), DRAIN_SECONDS)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        try:
            super().handle()
        except (ConnectionError, TimeoutError):
            pass  # the client has gone
        except Exception as error:
            self.server.app.process.crash(error)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_OPTIONS(self) -> None:
        allowed = {"access-control-allow-methods": "GET, HEAD, PUT, PATCH, POST, DELETE"}
        self._respond(
            204, b"", allowed | {"access-control-allow-headers": self._header("access-control-request-headers")}
        )

    def do_GET(self) -> None:
        app = self.server.app
        waiting.wait(lambda: not app.process.deaf)
        path, _, search = self.path.partition("?")
        query = dict(parse_qsl(search))
        if not self._authorised(query):
            # The body stays unread, so the connection cannot be used again.
            self._respond(401, b"", {"www-authenticate": 'Basic realm="Secure Area"', "connection": "close"})
            return
        try:
            body = self._body()
        except ValueError as error:
            app.process.violation(f"{self.command} {path}: {error}")
            self._respond(400, b"", {"connection": "close"})
            return
        directory = query.get("directory") or unquote(self._header("x-opencode-directory")) or getcwd()
        request = Request(app, f"{self.command} {path}", directory, query, body)
        self.server.unanswered.add(request)
        try:
            self._answer(request)
        finally:
            self.server.unanswered.discard(request)
            waiting.wake()

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _answer(self, request: Request) -> None:
        try:
            if request.line in ("GET /event", "GET /global/event"):
                self._stream(request)
                return
            status, value = routes.dispatch(request)
        except Rejected as rejected:
            status, value = rejected.status, rejected.body
        if value is None:  # opencode answers any path that is no route with its web page
            self._respond(status, *((b"", {}) if status == 204 else (PAGE, {"content-type": "text/html"})))
        else:
            self._respond(status, jsontext.encode(jsontext.dumps(value)), {"content-type": "application/json"})

    def _stream(self, request: Request) -> None:
        project = request.project if request.line == "GET /event" else None
        self.close_connection = True
        with self.server.streams.subscribe(project) as pieces:
            self._begin(200, STREAM_HEADERS)
            for piece in pieces:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def _authorised(self, query: dict[str, str]) -> bool:
        password = environ.get("OPENCODE_SERVER_PASSWORD")
        if not password:
            return True
        scheme, _, token = self._header("authorization").partition(" ")
        token = query.get("auth_token") or (token.strip() if scheme.lower() == "basic" else "")
        try:
            given = b64decode(token, validate=True)
        except ValueError:
            return False
        return compare_digest(given, fsencode(f"{environ.get('OPENCODE_SERVER_USERNAME') or 'opencode'}:{password}"))

    def _body(self) -> bytes:
        if "chunked" not in self._header("transfer-encoding").lower():
            return self._read(int(self._header("content-length") or 0), 0)
        body = bytearray()
        while size := int(self.rfile.readline(1024).partition(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(2)
        while self.rfile.readline(1024).strip():  # trailers
            pass
        return bytes(body)

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= lines.MAX_LINE_BYTES - so_far:
            raise ValueError(f"a body's length must be between 0 and {lines.MAX_LINE_BYTES >> 20} MiB")
        return self.rfile.read(size)

    def _header(self, name: str) -> str:
        return " ".join(self.headers.get(name, "").splitlines())

    def _respond(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self._begin(status, headers | ({} if status == 204 else {"content-length": str(len(body))}))
        self.wfile.write(body)

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        origin = self._header("origin")
        if origin.startswith(LOCAL_ORIGINS) or origin in self.server.origins:
            headers = headers | {"access-control-allow-origin": origin}
        self.send_response_only(status)
        for name, value in (headers | {"vary": "Origin"}).items():
            self.send_header(name, value)
        self.end_headers()
