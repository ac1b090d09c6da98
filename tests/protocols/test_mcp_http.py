import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from emulators.protocols.mcp import McpClient, McpError
from emulators.protocols.mcp_http import HttpTransport
from emulators.runtime import waiting

RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}},
    "tools/list": {"tools": [{"name": "add"}]},
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(
            [self.headers[name] for name in ("Authorization", "Mcp-Session-Id", "MCP-Protocol-Version")]
        )
        body = json.dumps({"id": message.get("id"), "result": RESULTS.get(message["method"])})
        self.send_response(307 if self.path.startswith("/moved/") else 200)
        self.send_header("Location", self.path.removeprefix("/moved/"))
        self.send_header("Mcp-Session-Id", "one")
        if self.path == "/events":
            self.send_header("Content-Type", "text/event-stream")
            body = f'id: 1\ndata:\n\ndata: {{"method": "notifications/message"}}\n\ndata: {body}\r\n\r\n'
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def connect(server, path):
    transport = HttpTransport(f"http://127.0.0.1:{server.server_port}{path}", {"Authorization": "1"})
    return McpClient("calc", transport).connect({}, "2025-11-25", waiting.wait)


@pytest.mark.parametrize("path", ["/json", "/events"])
def test_the_handshake_carries_the_session_and_version_on(server, path):
    assert list(connect(server, path).tools) == ["add"]
    assert server.seen == [["1", None, None], *[["1", "one", "2025-06-18"]] * 2]


def test_a_redirect_to_another_origin_drops_the_token(server):
    assert list(connect(server, f"/moved/http://localhost:{server.server_port}/json").tools) == ["add"]
    assert [token for token, *_ in server.seen[:2]] == ["1", None]


def test_a_redirect_is_not_followed_to_what_is_not_plain_http_on_loopback(server):
    with pytest.raises(McpError, match="loopback"):
        connect(server, f"/moved/https://127.0.0.1:{server.server_port}/json")
    assert len(server.seen) == 1


@pytest.mark.parametrize("url", ["http://mcp.invalid/", "http://localhost@mcp.invalid/", "http://[", "file:///mcp"])
def test_no_transport_is_made_for_anything_but_loopback(url):
    with pytest.raises(McpError):
        HttpTransport(url)
