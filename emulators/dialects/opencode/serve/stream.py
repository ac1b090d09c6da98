"""The bus as server-sent events. It takes the wire over from stdout, so that faults act on it."""

from __future__ import annotations

from collections import deque
from contextlib import contextmanager
from typing import TYPE_CHECKING

from emulators import jsontext
from emulators.runtime import waiting

if TYPE_CHECKING:
    from collections.abc import Iterator

    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.project import Project
    from emulators.types import Json

HEARTBEAT_SECONDS = 10
#: A subscriber that falls this far behind is dropped.
MAX_BACKLOG_BYTES = 256 << 20


class Subscriber:
    """A client of `/event`, or with no project of `/global/event`. One that reads slowly holds up no turn."""

    def __init__(self, project: Project | None) -> None:
        self.project = project
        self.backlog: deque[bytes] = deque()
        self.ended = False
        self._queued = self._taken = 0

    def put(self, piece: bytes) -> None:
        if piece and not self.ended:
            self._queued += len(piece)
            self.backlog.append(piece)
            self.ended = self._queued - self._taken > MAX_BACKLOG_BYTES
            waiting.wake()

    def pieces(self) -> Iterator[bytes]:
        """Each stays in the backlog until it has been written."""
        while waiting.wait(lambda: self.backlog or self.ended) and self.backlog:
            yield self.backlog[0]
            self._taken += len(self.backlog.popleft())
            if not self.backlog:
                waiting.wake()


class Streams:
    def __init__(self, app: App) -> None:
        self._app = app
        self._wire = app.process.wire
        self._subscribers: list[Subscriber] = []
        #: The project whose events are on the wire now.
        self._project: Project | None = None

    def take_over(self) -> None:
        self._wire.flush()
        self._wire.render, self._wire.sink = self._render, self._sink
        self._wire.heard = lambda: bool(self._subscribers)
        self._app.listeners.append(self._hear)
        waiting.spawn(self._beat)

    def drained(self) -> bool:
        return not any(subscriber.backlog for subscriber in self._subscribers)

    @contextmanager
    def subscribe(self, project: Project | None) -> Iterator[Iterator[bytes]]:
        subscriber = Subscriber(project)
        with self._wire.lock:
            self._wire.flush()
            self._greet(subscriber, "server.connected")
            self._subscribers = [*self._subscribers, subscriber]
        try:
            yield subscriber.pieces()
        finally:
            subscriber.backlog.clear()
            with self._wire.lock:
                self._subscribers = [other for other in self._subscribers if other is not subscriber]

    def _hear(self, project: Project, kind: str, properties: Json) -> None:
        with self._wire.lock:
            if project is not self._project:
                self._wire.flush()
                self._project = project
            self._wire.send({"id": self._app.new_id("evt"), "type": kind, "properties": properties})
            if kind == "server.instance.disposed":
                self._wire.flush()
                for subscriber in self._following(project):
                    subscriber.ended = True
                waiting.wake()

    def _render(self, event: Json) -> bytes:
        """The wire carries one form of the stream: `/event`, or `/global/event` if that is all that is open."""
        project, everywhere = self._project, self._following(None)
        assert project is not None
        wrapped = {"directory": project.directory, "project": project.id, "payload": event}
        if not self._following(project):
            return _data(wrapped)
        for subscriber in everywhere:
            subscriber.put(_data(wrapped))
        return _data(event)

    def _sink(self, piece: bytes) -> None:
        for subscriber in self._following(self._project) or self._following(None):
            subscriber.put(piece)

    def _following(self, project: Project | None) -> list[Subscriber]:
        return [subscriber for subscriber in self._subscribers if subscriber.project is project]

    def _greet(self, subscriber: Subscriber, kind: str) -> None:
        if self._wire.allowance is None:  # nothing follows a `cut`
            event = {"id": self._app.new_id("evt"), "type": kind, "properties": {}}
            subscriber.put(_data(event if subscriber.project else {"payload": event}))

    def _beat(self) -> None:
        while not waiting.wait(waiting.never, HEARTBEAT_SECONDS):
            with self._wire.lock:
                for subscriber in self._subscribers:
                    self._greet(subscriber, "server.heartbeat")


def _data(value: Json) -> bytes:
    return jsontext.encode(f"data: {jsontext.dumps(value)}\n\n")
