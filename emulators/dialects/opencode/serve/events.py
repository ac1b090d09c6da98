"""opencode's events as server-sent events. They go through the wire in place of stdout, so that faults act on them."""

from collections.abc import Iterator
from contextlib import contextmanager

from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.project import Project
from emulators.protocols.http import EventQueue, event
from emulators.runtime import waiting
from emulators.types import Json

HEARTBEAT_SECONDS = 10


class EventStreams:
    def __init__(self, app: OpencodeApp) -> None:
        self._app = app
        self._wire = app.process.wire
        #: Each client of `/event` with its project, and each of `/global/event` with None. Replaced, never changed.
        self._subscribers: dict[EventQueue, Project | None] = {}
        #: The project whose events are on the wire now.
        self._project: Project | None = None

    def start(self) -> None:
        self._wire.flush()
        self._wire.render, self._wire.sink = self._render, self._sink
        self._wire.heard = lambda: bool(self._subscribers)
        self._app.listeners.append(self._on_event)
        waiting.spawn(self._send_heartbeats)

    def drained(self) -> bool:
        return not any(subscriber.backlog for subscriber in self._subscribers)

    @contextmanager
    def subscribe(self, project: Project | None) -> Iterator[EventQueue]:
        subscriber = EventQueue()
        with self._wire.lock:
            self._wire.flush()
            self._send_own(subscriber, project, "server.connected")
            self._subscribers = self._subscribers | {subscriber: project}
        try:
            yield subscriber
        finally:
            subscriber.backlog.clear()
            with self._wire.lock:
                self._subscribers = {other: own for other, own in self._subscribers.items() if other is not subscriber}

    def _on_event(self, project: Project, kind: str, properties: Json) -> None:
        with self._wire.lock:
            if project is not self._project:
                self._wire.flush()
                self._project = project
            self._wire.send({"id": self._app.new_id("evt"), "type": kind, "properties": properties})
            if kind == "server.instance.disposed":
                self._wire.flush()
                for subscriber in self._subscribed_to(project):
                    subscriber.ended = True
                waiting.wake()

    def _render(self, frame: Json) -> bytes:
        """Renders an event. The wire carries one stream: `/event`, or `/global/event` if only that is open."""
        project, everywhere = self._project, self._subscribed_to(None)
        assert project is not None
        wrapped = {"directory": project.directory, "project": project.id, "payload": frame}
        if not self._subscribed_to(project):
            return event(wrapped)
        for subscriber in everywhere:
            subscriber.put(event(wrapped))
        return event(frame)

    def _sink(self, piece: bytes) -> None:
        for subscriber in self._subscribed_to(self._project) or self._subscribed_to(None):
            subscriber.put(piece)

    def _subscribed_to(self, project: Project | None) -> list[EventQueue]:
        return [subscriber for subscriber, own in self._subscribers.items() if own is project]

    def _send_own(self, subscriber: EventQueue, project: Project | None, kind: str) -> None:
        """Sends one of the server's own events, which do not go through the wire."""
        if self._wire.allowance is None:  # nothing follows a `cut`
            frame = {"id": self._app.new_id("evt"), "type": kind, "properties": {}}
            subscriber.put(event(frame if project else {"payload": frame}))

    def _send_heartbeats(self) -> None:
        while not waiting.wait(waiting.never, HEARTBEAT_SECONDS):
            with self._wire.lock:
                for subscriber, project in self._subscribers.items():
                    self._send_own(subscriber, project, "server.heartbeat")
