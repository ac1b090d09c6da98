"""MCP's streamable HTTP transport, for servers on this machine only: an emulator never reaches the network."""

import http.client
import ipaddress
from urllib.parse import urlsplit

from emulators import jsontext
from emulators.hints import Iterator, Json, Mapping, Wait
from emulators.protocols.mcp import McpError, Transport
from emulators.runtime import waiting

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def is_loopback(host: str) -> bool:
    """By its spelling alone: no name is looked up."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class HttpTransport(Transport):
    """Each message is one POST, which is answered with JSON or an event stream. Redirects are not followed."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port or 80
        except ValueError:
            raise McpError(f"Invalid URL: {url}") from None
        if parts.scheme != "http" or not is_loopback(self._host):
            raise McpError("agentemu: an emulator reaches only http:// servers on this machine's loopback")
        self._target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        self._headers = HEADERS | dict(headers or {})

    def exchange(self, message: Json, wait: Wait, timeout: float | None) -> Json | None:
        """The request runs on a thread of its own, so that an interrupt need not wait for the server."""
        results: list[Json | McpError | None] = []

        def post() -> None:
            try:
                results.append(self._post(message))
            except McpError as error:
                results.append(error)
            except (OSError, ValueError, http.client.HTTPException) as error:
                results.append(McpError(f"Unable to connect: {error}"))
            waiting.wake()

        waiting.spawn(post)
        if not wait(lambda: results, timeout):
            return None
        if isinstance(results[0], McpError):
            raise results[0]
        return results[0]

    def _post(self, message: Json) -> Json | None:
        connection = http.client.HTTPConnection(self._host, self._port)
        try:
            connection.request("POST", self._target, jsontext.encode(jsontext.dumps(message)), self._headers)
            response = connection.getresponse()
            if response.status >= 300:
                raise McpError(f"HTTP {response.status} {response.reason}")
            if session := response.getheader("Mcp-Session-Id"):
                self._headers["Mcp-Session-Id"] = session
            if "id" not in message:
                return None
            streamed = response.getheader("Content-Type", "").startswith("text/event-stream")
            for body in _events(response) if streamed else [response.read()]:
                answer = jsontext.loads(body)
                match answer:
                    case {"result": {"protocolVersion": str(version)}}:
                        self._headers["MCP-Protocol-Version"] = version
                if isinstance(answer, dict) and answer.get("id") == message["id"] and "method" not in answer:
                    return answer
            return None
        finally:
            connection.close()


def _events(response: http.client.HTTPResponse) -> Iterator[bytes]:
    """The data of each event that has any, as it arrives."""
    data = b""
    for line in response:
        if line.startswith(b"data:"):
            data += line[5:]
        elif not line.strip():
            if data.strip():
                yield data
            data = b""
