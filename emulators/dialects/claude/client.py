"""The client: what it is shown in each output format, and the requests that it is asked to answer."""

from __future__ import annotations

from emulators import jsontext
from emulators.runtime.pending import Pending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.process import Process
    from emulators.runtime.waiting import Wait
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json


def line(frame: object) -> bytes:
    """claude escapes the two characters that some readers take for line ends."""
    text = jsontext.dumps(frame)
    if not text.isascii():
        text = text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return jsontext.encode(text + "\n")


class Client:
    def __init__(self, process: Process, arguments: Arguments) -> None:
        self.wire = process.wire
        self.wire.render = line
        self.ids = process.ids
        self.format = arguments.get("--output-format") or "text"
        self.streams = self.format == "stream-json"
        #: Whether the client can send more than one prompt, and answers.
        self.listens = arguments.get("--input-format") == "stream-json"
        self.pending = Pending()
        if not self.listens:
            self.pending.close()
        #: The requests of the client's whose answers are still being worked out.
        self.owed: list[object] = []
        self._revocable: set[str] = set()
        self._kept: list[Json] | None = [] if self.format == "json" and "--verbose" in arguments else None

    def send(self, frame: Json, dated: bool = False) -> None:
        if self.streams:
            if dated:
                frame["written_at"] = self.ids.iso()
            self.wire.send(frame)
        elif self._kept is not None:
            self._kept.append(frame)

    def finish(self, result: Json, text: str) -> None:
        """Sends a turn's result. `text` is what the plain format prints for it."""
        if self.format == "text":
            self.wire.write(text)
        elif self._kept is not None:
            self.wire.write(line([*self._kept, result]))
        elif self.streams:
            self.send(result, dated=True)
        else:
            self.wire.send(result)

    def ask(self, request: Json, wait: Wait, timeout: float | None = None, envelope: Json | None = None) -> Json | None:
        """The client's response, a success or an error. None if it has gone, or the wait ends without one."""
        id = self.ids.uuid4()
        frame = {"type": "control_request", "request_id": id, "request": request, **(envelope or {})}

        def send() -> None:
            with self.wire.lock:
                if request["subtype"] != "mcp_message":
                    self._revocable.add(id)
                self.send(frame)

        try:
            return self.pending.ask(id, send, wait, timeout)
        finally:
            self._revoke(id)

    def answer(self, response: Json) -> None:
        """An answer that nothing waits for has lost a race with an interrupt, and is dropped."""
        id = str(response.get("request_id"))
        self._revocable.discard(id)
        self.pending.answer(id, response)

    def revoke_all(self) -> None:
        for id in tuple(self._revocable):
            self._revoke(id)

    def close(self) -> None:
        """No more answers will come."""
        self.listens = False
        self.pending.close()

    def _revoke(self, id: str) -> None:
        with self.wire.lock:
            if id in self._revocable:
                self._revocable.discard(id)
                if self.listens:
                    self.send({"type": "control_cancel_request", "request_id": id})
