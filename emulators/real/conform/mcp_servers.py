"""A scenario's MCP servers over HTTP."""

import json
import threading
from contextlib import ExitStack, suppress
from functools import partial

from emulators.real.conform.helpers import mcp
from emulators.real.conform.helpers.full_mcp import FullMcpServer, Send
from emulators.real.loopback import JsonHandler, LoopbackServer
from emulators.types import Json

LOGGED_HEADERS = ("mcp-session-id", "mcp-protocol-version", "authorization")


def serve_plain(log: str, stack: ExitStack) -> str:
    """Starts the server with three tools, and returns its URL."""

    class McpHandler(JsonHandler):
        def do_GET(self) -> None:
            self.respond(405)

        do_DELETE = do_GET

        def do_POST(self) -> None:
            response = mcp.answer(self.rfile.read(int(self.headers["content-length"])), log)
            self.respond(*((200, json.dumps(response)) if response else (202, "")))

    return f"{stack.enter_context(LoopbackServer(McpHandler)).url}/mcp"


def serve_full(log: str, stack: ExitStack) -> str:
    """Returns a URL with `FullMcpServer`s below it, whose tool `end` makes them forget their session.

    `/moved` redirects to `/mcp`, `/locked` wants the bearer token `key`, and `/sse` has the older transport.
    """
    sessions, closed = dict.fromkeys(("/mcp", "/locked", "/messages"), 1), threading.Event()
    streams: list[Send] = []

    def end(path: str) -> bool:
        sessions[path] += 1
        return True

    servers = {path: FullMcpServer(log, {"name": path[1:]}, partial(end, path)) for path in sessions}

    class FullMcpHandler(JsonHandler):
        def do_GET(self) -> None:
            if self.path != "/sse":
                return self.head(405 if self.path in ("/mcp", "/moved", "/locked") else 404)
            streams.append(self.event)
            self.head(200, {"Content-Type": "text/event-stream"})
            self.wfile.write(b"event: endpoint\ndata: /messages\n\n")
            closed.wait()
            return None

        def do_DELETE(self) -> None:
            self.head(200)

        def do_POST(self) -> None:
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path == "/moved":
                return self.head(307, {"Location": "/mcp"})
            if self.path == "/locked" and self.headers["authorization"] != "Bearer key":
                return self.head(401)
            if self.path not in servers:
                return self.head(405 if self.path == "/sse" else 404)
            server, session = servers[self.path], str(sessions[self.path])
            server.log(message | {name: self.headers[name] for name in LOGGED_HEADERS if name in self.headers})
            if self.headers.get("mcp-session-id", session) != session:
                return self.head(404)
            if self.path == "/messages" or not message.keys() >= {"id", "method"}:
                self.head(202)
                return server.handle(message, lambda answer: streams[-1](answer))
            own = {"Mcp-Session-Id": session} if message["method"] == "initialize" else {}
            self.head(200, {"Content-Type": "text/event-stream"} | own)
            server.handle(message, self.event)
            if message.get("params", {}).get("name") == "hang":
                closed.wait()
            return None

        def head(self, status: int, headers: dict[str, str] | None = None) -> None:
            self.send_response(status)
            for name, value in ((headers or {}) | {"Connection": "close"}).items():
                self.send_header(name, value)
            if "Content-Type" not in (headers or {}):
                self.send_header("Content-Length", "0")
            self.end_headers()

        def event(self, message: Json) -> None:
            with suppress(OSError):
                self.wfile.write(f"event: message\ndata: {json.dumps(message)}\n\n".encode())

    url = stack.enter_context(LoopbackServer(FullMcpHandler)).url
    stack.callback(closed.set)
    return url
