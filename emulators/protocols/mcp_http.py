"""MCP's HTTP transports, for servers on this machine only: an emulator never reaches the network."""

import base64
import http.client
import ipaddress
import socket
from contextlib import contextmanager, suppress
from urllib.parse import urljoin, urlsplit

from emulators import jsontext
from emulators.engine import process
from emulators.hints import Callable, Iterator, Json, Mapping, Wait
from emulators.protocols.mcp import META
from emulators.protocols.mcp_transport import McpError, McpHttpError, Transport, is_request
from emulators.runtime import waiting

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
EVENTS = {"Accept": "text/event-stream"}
SESSION, VERSION = "Mcp-Session-Id", "MCP-Protocol-Version"
MAX_REDIRECTS = 20
#: How long the server has to open its own stream, and to end a session.
BRIEF_SECONDS = 1
FAILURES = (OSError, ValueError, AttributeError, http.client.HTTPException)


class NotLoopback(McpError):
    """The URL, or one that it redirects to, is not contacted."""


def is_loopback(host: str) -> bool:
    """By its spelling alone: no name is looked up."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _place(url: str) -> tuple[str, int, str]:
    """The host, the port and the request's target."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or 80
    except ValueError:
        raise McpError(f"Invalid URL: {url}") from None
    if parts.scheme != "http" or not is_loopback(host):
        raise NotLoopback("agentemu: an emulator reaches only http:// servers on this machine's loopback")
    return host, port, (parts.path or "/") + (f"?{parts.query}" if parts.query else "")


class HttpTransport(Transport):
    """Streamable HTTP: each message is a POST, answered with JSON or events. A GET opens the server's own stream."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None, deletes: bool = False) -> None:
        """With `deletes`, it ends its session with a DELETE."""
        _place(url)
        self._url, self._headers, self._deletes = url, dict(headers or {}), deletes
        #: The session and the version, once they are agreed on.
        self._agreed: dict[str, str] = {}
        self._sockets: set[socket.socket] = set()
        self._answers: dict[str, Json] = {}
        process.cleanups.add(self.close)

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        """The request runs on a thread of its own, so that an interrupt need not wait for the server."""
        key = jsontext.dumps(message["id"]) if is_request(message) else ""
        ended = self._start(lambda: self._post(message))
        wait(lambda: key in self._answers or self._is_over(message, ended), timeout)
        if key not in self._answers and ended and ended[0]:
            raise ended[0]
        if message.get("method") == "notifications/initialized":
            self._open_stream()
        answer = self._answers.pop(key, None)
        match answer:
            case {"result": {"protocolVersion": str(version)}} if message["method"] == "initialize":
                self._agreed[VERSION] = version
        return answer

    def restart(self) -> None:
        self._hang_up()
        self._agreed, self._answers = {}, {}

    def close(self) -> None:
        process.cleanups.discard(self.close)
        if self._deletes and SESSION in self._agreed:
            with suppress(McpError, *FAILURES), self._request("DELETE", self._url, {}, timeout=BRIEF_SECONDS):
                pass
        self.restart()

    def _is_over(self, message: Json, ended: list[McpError | None]) -> bool:
        """Whether no answer can come any more."""
        return bool(ended)

    def _start(self, work: Callable[[], object]) -> list[McpError | None]:
        """The list gets one item when the work has ended: its error, or None."""
        ended: list[McpError | None] = []

        def run() -> None:
            try:
                work()
                ended.append(None)
            except McpError as error:
                ended.append(error)
            except FAILURES as error:
                ended.append(McpError(f"Unable to connect: {error}"))
            waiting.wake()

        waiting.spawn(run)
        return ended

    def _open_stream(self) -> None:
        """Waits until it is open or refused, since a server drops what it would have sent there until then."""
        opened: list[object] = []

        def listen() -> None:
            with self._request("GET", self._url, EVENTS) as response:
                opened.append(response)
                waiting.wake()
                self._read(response)

        ended = self._start(listen)
        waiting.wait(lambda: opened or ended, BRIEF_SECONDS)

    def _post(self, message: Json) -> None:
        body, own = jsontext.encode(jsontext.dumps(message)), _stateless_headers(message)
        try:
            with self._request("POST", self._url, HEADERS | own, body) as response:
                if session := response.getheader(SESSION):
                    self._agreed[SESSION] = session
                if is_request(message):
                    self._read(response)
        except McpHttpError as error:
            if not (own and self._take(error.body)):  # a stateless server sends its errors with a status of 4xx
                raise

    def _read(self, response: http.client.HTTPResponse) -> None:
        if response.getheader("Content-Type", "").startswith("text/event-stream"):
            for _, data in _events(response):
                self._take(data)
        else:
            self._take(response.read())

    def _take(self, data: bytes | str) -> bool:
        """Whether it is a message that has an id or a method."""
        try:
            message = jsontext.loads(data)
        except ValueError:
            return False
        if not isinstance(message, dict) or ("method" not in message and message.get("id") is None):
            return False
        if "method" in message:
            self.receive(message)
        else:
            self._answers[jsontext.dumps(message["id"])] = message
            waiting.wake()
        return True

    @contextmanager
    def _request(
        self, method: str, url: str, own: dict[str, str], body: bytes | None = None, timeout: float | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        """Follows redirects on loopback. As with `fetch`, another origin does not get the credentials."""
        headers, origin = self._headers | self._agreed | own, _place(url)[:2]
        for _ in range(MAX_REDIRECTS):
            host, port, target = _place(url)
            if (host, port) != origin:
                headers = {
                    key: value for key, value in headers.items() if key.lower() not in ("authorization", "cookie")
                }
            connection = http.client.HTTPConnection(host, port, timeout=timeout)
            connection.connect()
            self._sockets.add(line := connection.sock)
            try:
                connection.request(method, target, body, headers)
                response = connection.getresponse()
                if response.status < 300:
                    yield response
                    return
                if response.status not in (301, 302, 303, 307, 308) or not response.getheader("Location"):
                    expired = response.status == 404 and SESSION in headers
                    raise McpHttpError(response.status, response.read().decode("utf-8", "replace"), expired)
                url = urljoin(url, response.getheader("Location"))
                if response.status < 307:
                    method, body = "GET", None
            finally:
                self._sockets.discard(line)
                connection.close()
        raise McpError("Too many redirects")

    def _hang_up(self) -> None:
        for line in tuple(self._sockets):
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)


class SseTransport(HttpTransport):
    """The older transport: all that the server says comes in one stream, whose first event says where to POST."""

    _endpoint = ""
    _stream: list[McpError | None] | None = None

    @property
    def ended(self) -> bool:
        return bool(self._stream)

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        stream = self._stream = self._start(self._listen) if self._stream is None else self._stream
        wait(lambda: self._endpoint or stream, timeout)
        if not self._endpoint:
            raise (stream and stream[0]) or McpError("The server has named no endpoint")
        return super().exchange(message, wait, timeout)

    def restart(self) -> None:
        super().restart()
        self._endpoint, self._stream = "", None

    def _open_stream(self) -> None: ...

    def _listen(self) -> None:
        with self._request("GET", self._url, EVENTS) as response:
            for kind, data in _events(response):
                if kind != b"endpoint":
                    self._take(data)
                elif _place(endpoint := urljoin(self._url, data.decode()))[:2] == _place(self._url)[:2]:
                    self._endpoint = endpoint
                    waiting.wake()
                else:
                    raise McpError(f"Endpoint origin does not match connection origin: {endpoint}")

    def _post(self, message: Json) -> None:
        with self._request("POST", self._endpoint, HEADERS, jsontext.encode(jsontext.dumps(message))):
            pass

    def _is_over(self, message: Json, ended: list[McpError | None]) -> bool:
        return bool(self._stream or (ended and (ended[0] or not is_request(message))))


def _stateless_headers(message: Json) -> dict[str, str]:
    params = message.get("params", {})
    if not (version := params.get("_meta", {}).get(META + "protocolVersion")):
        return {}
    headers = {VERSION: version, "Mcp-Method": message["method"]}
    if name := params.get("name") or params.get("uri"):
        plain = name.isascii() and name.isprintable() and name == name.strip()
        headers["Mcp-Name"] = name if plain else f"=?base64?{base64.b64encode(jsontext.encode(name)).decode()}?="
    return headers


def _events(response: http.client.HTTPResponse) -> Iterator[tuple[bytes, bytes]]:
    """The type and the data of each event that has any, as it arrives."""
    kind, data = b"", b""
    for line in response:
        if line.startswith(b"data:"):
            data += line[5:]
        elif line.startswith(b"event:"):
            kind = line[6:].strip()
        elif not line.strip():
            if data.strip():
                yield kind, data.strip()
            kind, data = b"", b""
