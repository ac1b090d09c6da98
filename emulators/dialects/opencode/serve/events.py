"""opencode's events as server-sent events. They go through the wire in place of stdout, so that faults act on them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from emulators import jsontext
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.serve.late import MissedEvents
from emulators.protocols.http import EventQueue, event
from emulators.runtime import waiting
from emulators.types import Json

HEARTBEAT_SECONDS = 10


def _wrapped(project: Project, frame: str) -> str:
    """An event's JSON as `/global/event` has it."""
    return f'{{"directory":{jsontext.dumps(project.directory)},"project":"{project.id}","payload":{frame}}}'


class EventStreams:
    def __init__(self, app: OpencodeApp) -> None:
        self._app = app
        self._wire = app.process.wire
        #: Each client of `/event` with its project, and each of `/global/event` with None. Replaced, never changed.
        self._subscribers: dict[EventQueue, Project | None] = {}
        #: The project whose events are on the wire now.
        self._project: Project | None = None
        self._missed = MissedEvents()
        #: The session of each request that waits for a turn's answer.
        self._awaited: list[str] = []
        #: An answer cannot wait for the wire's lock, which an `exit` or `hang` after the turn keeps.
        self._awaited_lock = Lock()

    def start(self) -> None:
        self._wire.flush()
        self._wire.render, self._wire.sink = self._render, self._sink
        self._wire.heard = lambda: bool(self._subscribers)
        self._app.listeners.append(self._on_event)
        self._app.publish_global = self._publish_global
        waiting.spawn(self._send_heartbeats)

    def drained(self) -> bool:
        return not any(subscriber.backlog for subscriber in self._subscribers)

    @contextmanager
    def answering(self, project: Project, session: str, arriving: Callable[[], bool]) -> Iterator[None]:
        """Surrounds a request that waits for a turn's answer."""
        self._missed.hold_turn(arriving)
        with self._wire.lock, self._awaited_lock:
            self.expect_subscriber(project, session)
            self._awaited.append(session)
        try:
            yield
            self._missed.hold_answer(session, arriving)
        finally:
            with self._awaited_lock:
                self._awaited.remove(session)
                if session not in self._awaited:
                    self._missed.forget(session)

    def expect_subscriber(self, project: Project, session: str) -> None:
        """Keeps the session's next events for a subscriber that comes late, unless there are enough already."""
        with self._wire.lock:
            if not (session in self._app.sessions and self._app.sessions[session].active):
                self._missed.forget(session)  # the events of a turn that is over
            if (listening := self._listening(project)) <= len({*self._awaited} - {session}):
                self._missed.expect(project, session, listening)

    def forget_missed(self) -> None:
        """The client is asking how things stand, so it no longer counts on the events of what it does not wait for."""
        with self._wire.lock:
            if not self._awaited:
                self._missed.forget()

    @contextmanager
    def subscribe(self, project: Project | None, gone: Callable[[], bool]) -> Iterator[EventQueue]:
        subscriber = EventQueue(gone)
        with self._wire.lock:
            self._wire.flush()
            self._send_own(subscriber, project, "server.connected")
            self._subscribers = self._subscribers | {subscriber: project}
            for own, frame in self._missed.replay(project, bool(self._awaited)):
                if self._wire.allowance is None:
                    subscriber.put(event(frame if project else _wrapped(own, frame)))
            if self._listening(project) >= len({*self._awaited}):
                self._missed.forget()
                waiting.wake()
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

    def _publish_global(self, kind: str, properties: Json, source: Json) -> None:
        with self._wire.lock:
            self._wire.flush()
            frame = {"id": self._app.new_id("evt"), "type": kind, "properties": properties}
            for subscriber in self._subscribed_to(None) if self._wire.allowance is None else ():
                subscriber.put(event(jsontext.dumps(source | {"payload": frame})))

    def _render(self, frame: Json) -> bytes:
        """Renders an event. The wire carries one stream: `/event`, or `/global/event` if only that is open."""
        project, everywhere = self._project, self._subscribed_to(None)
        assert project is not None
        text, session = jsontext.dumps(frame), self._app.sessions.get(frame.get("properties", {}).get("sessionID"))
        if session:
            self._missed.add((session.parent or session).id, text)
        if not self._subscribed_to(project):
            return event(_wrapped(project, text))
        for subscriber in everywhere:
            subscriber.put(event(_wrapped(project, text)))
        return event(text)

    def _sink(self, piece: bytes) -> None:
        for subscriber in self._subscribed_to(self._project) or self._subscribed_to(None):
            subscriber.put(piece)

    def _subscribed_to(self, project: Project | None) -> list[EventQueue]:
        return [subscriber for subscriber, own in self._subscribers.items() if own is project]

    def _listening(self, project: Project | None) -> int:
        return sum(own in (project, None) and not one.gone() for one, own in self._subscribers.items())

    def _send_own(self, subscriber: EventQueue, project: Project | None, kind: str) -> None:
        """Sends one of the server's own events, which do not go through the wire."""
        if self._wire.allowance is None:  # nothing follows a `cut`
            frame = {"id": self._app.new_id("evt"), "type": kind, "properties": {}}
            subscriber.put(event(jsontext.dumps(frame if project else {"payload": frame})))

    def _send_heartbeats(self) -> None:
        while not waiting.wait(waiting.never, HEARTBEAT_SECONDS):
            with self._wire.lock:
                for subscriber, project in self._subscribers.items():
                    self._send_own(subscriber, project, "server.heartbeat")
