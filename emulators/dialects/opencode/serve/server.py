"""`opencode serve`: the listening socket, the password and CORS."""

import re
from base64 import b64decode
from hmac import compare_digest
from os import environ, fsencode, getcwd
from typing import Any
from urllib.parse import parse_qsl, unquote

from emulators import jsontext
from emulators.dialects.opencode import flags, settings
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.serve import routes
from emulators.dialects.opencode.serve.events import EventStreams
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest, EventSource, RawBody
from emulators.dialects.opencode.settings import ConfigError
from emulators.engine import process
from emulators.errors import NotEmulated, cause
from emulators.protocols.http import HttpHandler, HttpServer
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments

USUAL_PORT = 4096
ANSWER_SECONDS, DRAIN_SECONDS = 5, 1
#: The origins that need no `--cors`: local pages, opencode's own apps, and its site.
OWN_ORIGINS = (
    r"(http://localhost:|http://127\.0\.0\.1:|oc://renderer).*"
    r"|tauri://localhost|https?://tauri\.localhost|https://([a-z0-9-]+\.)*opencode\.ai"
)
#: The paths that have one of these steps let a turn go on, and are answered at once. The turn may end the process.
ACKNOWLEDGED = frozenset({"prompt_async", "prompt", "reply", "reject", "permissions", "abort", "interrupt"})
#: What a browser fetches without the password.
PUBLIC = ("/site.webmanifest", "/web-app-manifest-192x192.png", "/web-app-manifest-512x512.png")
NO_CACHE = {"cache-control": "no-cache, no-transform", "x-accel-buffering": "no", "x-content-type-options": "nosniff"}
UNAUTHORIZED = b'{"_tag":"UnauthorizedError","message":"Authentication required"}'
PAGE = b"<!doctype html>\n<title>OpenCode</title>\n<p>The web interface is not emulated.\n"


def serve(app: OpencodeApp, arguments: Arguments) -> int:
    if "--mdns" in arguments:
        raise NotEmulated("`opencode serve --mdns`")
    configured = settings.combine(settings.global_layers(app.process, app.config_home)).get("server", {})
    host = arguments.get("--hostname") or configured.get("hostname", "127.0.0.1")
    port = arguments.get("--port") or configured.get("port", 0)
    wire = app.process.wire
    app.process.begin()
    if not environ.get("OPENCODE_SERVER_PASSWORD"):
        wire.write("Warning: OPENCODE_SERVER_PASSWORD is not set; server is unsecured.\n")
    try:
        server = OpencodeServer(app, host, int(port))
    except (OSError, ValueError, OverflowError) as error:
        why = cause(error) if isinstance(error, OSError) else error
        raise flags.refusal(f"Unexpected error\n\nServeError: cannot listen on {host}:{port}: {why}") from None
    server.origins = [*configured.get("cors", ()), *arguments.all("--cors")]
    app.url = f"http://{host}:{server.server_address[1]}"
    wire.write(f"opencode server listening on {app.url}\n")
    server.streams.start()
    process.cleanups.add(server.drain)
    waiting.spawn(server.serve_forever, None)
    with waiting.WaitingFor(f"requests at {app.url}, or a signal to end", "idle"):
        while True:
            waiting.wait(waiting.never)


class OpencodeServer(HttpServer):
    def __init__(self, app: OpencodeApp, host: str, port: int) -> None:
        """The port 0 stands for the usual one, or any other if that is in use."""
        try:
            super().__init__(host, port or USUAL_PORT, OpencodeHandler)
        except OSError:
            if port:
                raise
            super().__init__(host, 0, OpencodeHandler)
        self.app, self.record = app, app.process.wire.record
        self.streams = EventStreams(app)
        self.origins: list[str] = []
        self.unanswered: set[ApiRequest] = set()

    def drain(self) -> None:
        """Waits until the events and answers from before an `exit` step have been sent."""

        def unsent() -> bool:
            return any(request.answer_is_due for request in tuple(self.unanswered))

        waiting.wait(lambda: not unsent(), ANSWER_SECONDS)
        waiting.wait(self.streams.drained, DRAIN_SECONDS)


class OpencodeHandler(HttpHandler):
    server: OpencodeServer

    def common_headers(self) -> dict[str, str]:
        origin = self.header("origin")
        allowed = origin and (origin in self.server.origins or re.fullmatch(OWN_ORIGINS, origin))
        varies = ["Access-Control-Request-Headers"] if self.header("access-control-request-headers") else []
        varies += ["Origin"] if allowed or not origin else []
        headers = {"access-control-allow-origin": origin if allowed else "", "vary": ", ".join(varies)}
        return {name: value for name, value in headers.items() if value}

    def do_OPTIONS(self) -> None:
        allowed = {
            "access-control-allow-methods": "GET, HEAD, PUT, PATCH, POST, DELETE",
            "access-control-max-age": "86400",
        }
        allowed["access-control-allow-headers"] = self.header("access-control-request-headers")
        self.respond(204, b"", allowed | ({"connection": "close"} if self.header("content-length").strip("0") else {}))

    def do_GET(self) -> None:
        app = self.server.app
        waiting.wait(lambda: not app.process.active_hangs)
        path, _, search = self.path.partition("?")
        query = dict(parse_qsl(search, keep_blank_values=True))
        if not (self._authorised(query) or (self.command == "GET" and path in PUBLIC)):
            # The body stays unread, so the connection cannot be used again.
            headers = {"www-authenticate": 'Basic realm="Secure Area"', "connection": "close"}
            if path.startswith("/api/"):
                self.respond(401, UNAUTHORIZED, headers | {"content-type": "application/json"})
            else:
                self.respond(401, b"", headers)
            return
        try:
            body = self.read_body()
        except ValueError as error:
            app.process.violation(f"{self.command} {path}: {error}")
            self.respond(400, b"", {"connection": "close"})
            return
        named = query.get("location[directory]" if path.startswith("/api/") else "directory")
        directory = named or unquote(self.header("x-opencode-directory")) or getcwd()
        request = ApiRequest(app, f"{self.command} {path}", directory, query, body)
        request.content_type = self.header("content-type").partition(";")[0].strip().lower() or request.content_type
        self.server.unanswered.add(request)
        try:
            self._answer(request)
        finally:
            self.server.unanswered.discard(request)
            waiting.wake()

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _answer(self, request: ApiRequest) -> None:
        try:
            if request.route in ("GET /event", "GET /global/event"):
                project = request.project if request.route == "GET /event" else None
                with self.server.streams.subscribe(project, self.client_has_gone) as queue:
                    self.respond_with_events(queue, NO_CACHE)
                return
            status, value = self._dispatch(request)
        except ApiError as error:
            status, value = error.status, error.body
        except ConfigError as error:
            status, value = 400, error.body
        if status == 204:
            self.respond(status, b"", {})
        elif value is None:  # opencode answers any path that is no route with its web page
            self.respond(status, PAGE, {"content-type": "text/html"})
        elif isinstance(value, EventSource):
            with value.subscribe(self.client_has_gone) as queue:
                self.respond_with_events(queue, NO_CACHE)
        elif isinstance(value, RawBody):
            self.respond(status, value.content, {"content-type": value.media_type})
        else:
            headers = {"content-type": "application/json", **request.headers}
            self.respond(status, jsontext.encode(jsontext.dumps(value)), headers)

    def _dispatch(self, request: ApiRequest) -> tuple[int, Any]:
        """Tells the streams of a request that sets a turn going, since its client may be about to subscribe."""
        streams, steps = self.server.streams, request.route.split("/")[1:]
        kind, id, action = [*steps, "", "", ""][:3]
        is_post = self.command == "POST"
        if is_post and kind in ("permission", "question") and (pending := request.project.requests.get(id)):
            streams.expect_subscriber(request.project, pending[0]["sessionID"])
        elif is_post and kind == "session" and action in ("prompt_async", "permissions"):
            streams.expect_subscriber(request.project, id)
        elif is_post and kind == "session" and action in ("message", "command", "init", "summarize"):
            with streams.answering(request.project, id, self.server.request_is_arriving):
                return routes.dispatch(request)
        elif kind in ("session", "permission", "question") and (self.command == "GET" or action == "abort"):
            streams.forget_missed()
        request.answer_is_due = is_post and not ACKNOWLEDGED.isdisjoint(steps)
        return routes.dispatch(request)

    def _authorised(self, query: dict[str, str]) -> bool:
        password = environ.get("OPENCODE_SERVER_PASSWORD")
        if not password:
            return True
        scheme, _, token = self.header("authorization").partition(" ")
        token = query.get("auth_token") or (token.strip() if scheme.lower() == "basic" else "")
        try:
            given = b64decode(token, validate=True)
        except ValueError:
            return False
        return compare_digest(given, fsencode(f"{environ.get('OPENCODE_SERVER_USERNAME') or 'opencode'}:{password}"))
