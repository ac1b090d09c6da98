"""Requests that the CLI has sent to its client, and whose answers a turn waits for."""

from emulators.hints import Callable, Json, Wait
from emulators.runtime import waiting


class PendingRequests:
    def __init__(self) -> None:
        #: Each open request by its id, with its answer once that has come.
        self.open: dict[str | int, Json | None] = {}
        self._closed = False

    def ask(self, id: str | int, send: Callable[[], object], wait: Wait, timeout: float | None = None) -> Json | None:
        """Sends the request and waits. None if the client has gone, or the time passes."""
        self.open[id] = None
        try:
            send()
            wait(lambda: self._closed or self.open[id] is not None, timeout)
            return self.open[id]
        finally:
            del self.open[id]

    def answer(self, id: object, answer: Json) -> bool:
        """Hands over the client's answer. False if nothing waits for that id."""
        if not isinstance(id, str | int) or id not in self.open:
            return False
        self.open[id] = answer
        waiting.wake()
        return True

    def close(self) -> None:
        """No more answers will come."""
        self._closed = True
        waiting.wake()
