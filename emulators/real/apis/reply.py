"""One HTTP response to a CLI's request."""

import os
from http.server import BaseHTTPRequestHandler

from emulators import jsontext
from emulators.engine.events import Block, Call, Failure, Usage
from emulators.runtime import waiting
from emulators.types import Json


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(12).hex()}"


class Reply:
    """Each API's subclass implements the methods that raise. Writing to a CLI that has hung up does nothing."""

    #: How the ids of this API's tool calls begin.
    call_prefix = ""

    def __init__(self, handler: BaseHTTPRequestHandler, body: Json) -> None:
        self._handler = handler
        self.body = body
        self.model: str = body["model"]
        self.opened = False
        self.done = False
        #: Whether the CLI hung up before the end.
        self.gone = False

    def open(self, usage: Usage) -> None:
        raise NotImplementedError

    def hold(self) -> None:
        """Called before the model pauses in mid-message."""

    def begin(self, block: Block) -> None:
        raise NotImplementedError

    def add(self, block: Block, piece: str) -> None:
        raise NotImplementedError

    def end(self, block: Block) -> None:
        raise NotImplementedError

    def call(self, call: Call) -> None:
        raise NotImplementedError

    def close(self, usage: Usage) -> None:
        raise NotImplementedError

    def schema_error(self, schema: Json) -> str | None:
        raise NotImplementedError

    def close_full(self, usage: Usage, window: int) -> None:
        """Ends the reply with all of the context window used, and says that the model has more to send."""
        self.close(Usage(window, usage.output, usage.cache_read, usage.cache_write))

    def refuse(self, failure: Failure, retry: bool) -> None:
        """Ends the reply with the service's error: as an event, if it is open."""
        raise NotImplementedError

    def say(self, text: str) -> None:
        """Sends a whole message that uses no tokens."""
        block = Block("text", text, 0, True)
        self.open(Usage())
        self.begin(block)
        self.add(block, text)
        self.end(block)
        self.close(Usage())

    def make_call(self, call: Call) -> None:
        """Sends a whole message with one call, which uses no tokens."""
        self.open(Usage())
        self.call(call)
        self.close(Usage())

    def finish(self) -> None:
        self.done = True
        waiting.wake()

    def _head(self, status: int, kind: str, headers: dict[str, str]) -> None:
        fields = {"content-type": kind, "request-id": new_id("req"), "connection": "close", **headers}
        reason = self._handler.responses.get(status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {status} {reason}", *(f"{name}: {value}" for name, value in fields.items())]
        self._write("\r\n".join(lines) + "\r\n\r\n")

    def _whole(self, status: int, body: str, headers: dict[str, str] | None = None) -> None:
        self._head(status, "application/json", {"content-length": str(len(jsontext.encode(body))), **(headers or {})})
        self._write(body)
        self.finish()

    def _event(self, kind: str, /, **fields: object) -> None:
        self._stream(f"event: {kind}\ndata: {jsontext.dumps({'type': kind, **fields})}\n\n")

    def _stream(self, text: str) -> None:
        if not self.opened:
            self.opened = True
            self._head(200, "text/event-stream", {})
        self._write(text)

    def _write(self, text: str) -> None:
        try:
            if not self.done:
                self._handler.wfile.write(jsontext.encode(text))
        except (OSError, ValueError):
            pass
