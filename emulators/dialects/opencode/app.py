"""What one opencode process holds: its event bus, its store, and a project for each directory that it serves."""

from __future__ import annotations

import os
from _thread import RLock

from emulators.dialects.opencode import frames
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.session import OpencodeSession
from emulators.dialects.opencode.spec import SPEC
from emulators.dialects.opencode.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.engine.process import Process
    from emulators.types import Json

    #: Gets each event's project, type and properties, on the thread that made it. They may change afterwards.
    Listener = Callable[[Project, str, Json], object]

BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
STAMPS = 1 << 48


class App:
    def __init__(self, process: Process, pure: bool) -> None:
        self.process = process
        self.ids = process.ids
        self.version: str = process.settings.get("version", SPEC.version)
        #: Whether plugins are left out.
        self.pure = pure
        self.data = process.home("XDG_DATA_HOME", "opencode")
        self.config_home = process.home("XDG_CONFIG_HOME", "opencode")
        self.store = Store(self.data, process.ids)
        #: `run`, `serve` and `acp` are each a view of the events.
        self.listeners: list[Listener] = []
        #: Where `serve` listens.
        self.url = "http://localhost:4096"
        #: Whether the model is offered the `question` tool.
        self.takes_questions = True
        #: A file's content before and after, by the id of the call that asks to change it.
        self.proposals: dict[str, tuple[str, str]] = {}
        self.projects: dict[str, Project] = {}
        #: The conversations that this process has opened.
        self.sessions: dict[str, OpencodeSession] = {}
        self.lock = RLock()
        self._naming = RLock()
        self._stamp = 0

    def new_id(self, prefix: str) -> str:
        """Ids sort by their making; those of sessions, backwards."""
        with self._naming:
            stamp = self._stamp = max(self._stamp, self.ids.now() * 4096) + 1
        tail = "".join(BASE62[byte % 62] for byte in bytes.fromhex(self.ids.hex(28)))
        return f"{prefix}_{(~stamp if prefix == 'ses' else stamp) % STAMPS:012x}{tail}"

    def server_error(self) -> Json:
        """What a client is told of a request that went wrong inside opencode."""
        message = "Unexpected server error. Check server logs for details."
        return frames.error("UnknownError", message, ref=f"err_{self.ids.hex(8)}")

    def project(self, directory: str) -> Project:
        directory = os.path.realpath(directory)
        with self.lock:
            if directory not in self.projects:
                self.projects[directory] = Project(self, directory)
            return self.projects[directory]

    def create(self, project: Project, parent: OpencodeSession | None = None, **given: object) -> OpencodeSession:
        """A new session, with the given fields laid over the usual ones. The caller announces it."""
        now = self.ids.now()
        given = {key: value for key, value in given.items() if value is not None}
        info = {
            "id": self.new_id("ses"),
            "slug": f"scripted-{self.ids.hex(6)}",
            "version": self.version,
            "projectID": project.id,
            "directory": project.directory,
            "path": project.relative(project.directory),
            "title": frames.UNTITLED["parentID" in given] + self.ids.iso(now),
            "cost": 0,
            "tokens": frames.no_tokens(),
            "time": {"created": now, "updated": now},
            **given,
        }
        session = OpencodeSession(project, info, parent)
        self.sessions[session.id] = session
        project.save()
        self.store.save_session(info)
        session.publish("session.created", info=info)
        return session

    def find(self, id: str) -> OpencodeSession | None:
        """The session, opened in its own directory. It is read anew if another process has changed it."""
        with self.lock:
            session = self.sessions.get(id)
            if (session and session.active) or not (info := self.store.session(id)):
                return session
            if session is None:
                session = self.sessions[id] = OpencodeSession(self.project(info["directory"]), info)
                session.announce(resumed=True)
            elif session.info["time"]["updated"] >= info["time"]["updated"]:
                return session
            session.info, session.prompts = info, 0
            for message in self.store.messages(id):
                session.recall(message)
            return session

    def fork(self, project: Project, source: Json, before: str | None = None) -> OpencodeSession:
        """Copies a stored session's messages, up to the one with that id, into a new session."""
        title, mark, number = source["title"].rpartition(" (fork #")
        if not (mark and number.endswith(")") and number[:-1].isdecimal()):
            title, number = source["title"], "0)"
        session = self.create(project, title=f"{title} (fork #{int(number[:-1]) + 1})", metadata=source.get("metadata"))
        renamed: dict[str, str] = {}
        for message in self.store.messages(source["id"]):
            info = message["info"]
            if info["id"] == before:
                break
            id = renamed[info["id"]] = self.new_id("msg")
            parent = {"parentID": renamed[info["parentID"]]} if info.get("parentID") in renamed else {}
            session.save_message(info | parent | {"id": id, "sessionID": session.id})
            session.recall(message)
            for part in message["parts"]:
                session.save_part(part | {"id": self.new_id("prt"), "messageID": id, "sessionID": session.id})
                if part["type"] == "step-finish":
                    frames.add_step(session.info, part)
        self.store.save_session(session.info)
        session.announce(forked_from=source["id"])
        return session

    def close(self, id: str) -> None:
        """Ends the session's turn, if it has one, and forgets it. It stays in the store."""
        if session := self.sessions.get(id):
            session.abort()
            if self.sessions.pop(id, None) and not session.parent:
                session.record({"event": "close"})

    def dispose(self, project: Project) -> None:
        """Forgets a directory, so that its config is read anew at its next use."""
        for session in [session for session in list(self.sessions.values()) if session.project is project]:
            self.close(session.id)
        project.publish("server.instance.disposed", {"directory": project.directory})
        project.stop()
        self.projects.pop(project.directory, None)

    def delete(self, project: Project, info: Json) -> None:
        self.close(info["id"])
        for child in self.store.sessions(parent_id=info["id"]):
            self.delete(project, child)
        self.store.delete(info["id"])
        project.publish("session.deleted", {"sessionID": info["id"], "info": info})
