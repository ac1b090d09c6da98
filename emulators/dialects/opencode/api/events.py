"""Numbers, stores and streams the events as the routes under `/api` show them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import RLock

from emulators import jsontext
from emulators.dialects.opencode.api import messages
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.serve.late import MissedEvents
from emulators.protocols.http import EventQueue, event
from emulators.runtime import waiting
from emulators.toolkit.rows import RowFile, read_rows
from emulators.types import Json

HEARTBEAT, HEARTBEAT_SECONDS = b": heartbeat\n\n", 15
#: The events of the older routes that are numbered too, but are in no session's history.
NUMBERED = (
    *("session.created", "session.updated", "session.deleted"),
    *("message.updated", "message.removed", "message.part.updated", "message.part.removed"),
)
SECOND_VERSION = ("session.next.step.ended", "session.next.step.failed")


class SessionLog:
    """One session's stored events, and the messages that follow from them."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.events = read_rows(path) if os.path.isfile(path) else []
        self.messages: dict[str, Json] = {}
        for one in self.events:
            messages.apply(self.messages, one)
        #: The number of the latest event. The session's creation has 0.
        self.number = self.events[-1]["durable"]["seq"] if self.events else 0

    def delete(self) -> None:
        self.events, self.messages = [], {}
        with suppress(OSError):
            os.unlink(self._path)

    def append(self, stored: Json) -> None:
        file = RowFile(self._path)
        file.append(stored)
        file.close()
        self.events.append(stored)
        messages.apply(self.messages, stored)


class ApiEvents:
    def __init__(self, app: OpencodeApp) -> None:
        self._app = app
        #: Held to read a log.
        self.lock = RLock()
        self.missed = MissedEvents()
        self._logs: dict[str, SessionLog] = {}
        #: Each client, with the session that it follows; None for `/api/event`.
        self._subscribers: dict[EventQueue, str | None] = {}
        app.listeners.append(self._on_event)
        waiting.spawn(self._send_heartbeats)

    def log(self, session: str) -> SessionLog:
        with self.lock:
            if session not in self._logs:
                name = f"{session.encode(errors='replace').hex()}.jsonl"
                self._logs[session] = SessionLog(os.path.join(self._app.data, "agentemu-events", name))
            return self._logs[session]

    def expect_subscriber(self, project: Project, session: str) -> None:
        with self.lock:
            if all(one.gone() for one in self._subscribers):
                self.missed.expect(project, session, listening=0)

    @contextmanager
    def subscribe(self, session: str | None, after: int, gone: Callable[[], bool]) -> Iterator[EventQueue]:
        queue = EventQueue(gone)
        with self.lock:
            if session:
                frames = [jsontext.dumps(one) for one in self.log(session).events if one["durable"]["seq"] > after]
            else:
                frames = [jsontext.dumps({"id": self._app.new_id("evt"), "type": "server.connected", "data": {}})]
                frames += [frame for _, frame in self.missed.replay(None, awaited=False)]
                self.missed.forget()
            for frame in frames:
                queue.put(event(frame))
            if not session:
                queue.put(HEARTBEAT)
            self._subscribers[queue] = session
        try:
            yield queue
        finally:
            with self.lock:
                del self._subscribers[queue]

    def _on_event(self, project: Project, kind: str, properties: Json) -> None:
        session = properties.get("sessionID", "")
        is_stored = kind.startswith(messages.PREFIX) and not kind.endswith(".delta")
        with self.lock:
            frame: Json = {"id": self._app.new_id("evt"), "type": kind}
            if is_stored or kind in NUMBERED:
                log = self.log(session)
                if kind != "session.created":
                    log.number += 1
                version = 2 if kind in SECOND_VERSION else 1
                frame["durable"] = {"aggregateID": session, "seq": log.number, "version": version}
            own = jsontext.dumps(frame | {"data": properties})
            located = jsontext.dumps(frame | {"location": {"directory": project.directory}, "data": properties})
            if is_stored:
                self.log(session).append(jsontext.loads(own))
            elif kind == "session.deleted":
                self.log(session).delete()
            self.missed.add(session, located)
            for queue, followed in self._subscribers.items():
                if followed is None or (is_stored and followed == session):
                    queue.put(event(own if followed else located))

    def _send_heartbeats(self) -> None:
        while not waiting.wait(waiting.never, HEARTBEAT_SECONDS):
            with self.lock:
                for queue, followed in self._subscribers.items():
                    if not followed:
                        queue.put(HEARTBEAT)
