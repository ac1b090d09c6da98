"""The sessions that one opencode process has open."""

from emulators.dialects.opencode.project import OpencodeContext, Project
from emulators.dialects.opencode.session import OpencodeSession, create_session
from emulators.engine.process import Process
from emulators.hints import Callable, Json


class OpencodeApp(OpencodeContext):
    def __init__(self, process: Process, data: str, pure: bool, call_route: Callable[[str, str, Json], object]):
        super().__init__(process, data, pure, call_route)
        self.sessions: dict[str, OpencodeSession] = {}
        #: The sessions that are running a command of the user's own, and whether that is to be aborted.
        self.shells: dict[str, bool] = {}
        #: Is given each event that is for `/global/event` only: its type, its properties, and where it comes from.
        self.publish_global: Callable[[str, Json, Json], object] = lambda kind, properties, source: None

    def create(self, project: Project, **fields: object) -> OpencodeSession:
        session = create_session(project, self.sessions, None, fields)
        session.announce()
        return session

    def find(self, id: str) -> OpencodeSession | None:
        """Opens a session in its own directory. It is read again if another process has changed it."""
        with self.lock:
            session = self.sessions.get(id)
            if (session and session.active) or not (info := self.store.session(id)):
                return session
            if session is None:
                session = OpencodeSession(self.project(info["directory"]), info, self.sessions)
                session.announce(resumed=True)
            elif session.conversation.info["time"]["updated"] >= info["time"]["updated"]:
                return session
            session.conversation.info, session.prompts = info, 0
            for message in self.store.messages(id):
                session.conversation.restore(message)
            return session

    def close(self, id: str) -> None:
        """Ends the session's turn, if it has one, and forgets the session. It stays in the store."""
        if session := self.sessions.get(id):
            session.abort()
            if self.sessions.pop(id, None) and not session.parent:
                session.record({"event": "close"})

    def dispose(self, project: Project) -> None:
        """Forgets a directory, so that its config is read again at its next use."""
        for session in [session for session in list(self.sessions.values()) if session.project is project]:
            self.close(session.id)
        project.publish("server.instance.disposed", directory=project.directory)
        project.stop()
        self.projects.pop(project.directory, None)

    def delete(self, project: Project, info: Json) -> None:
        self.close(info["id"])
        for child in self.store.sessions(parent_id=info["id"]):
            self.delete(project, child)
        self.store.delete(info["id"])
        project.publish("session.deleted", sessionID=info["id"], info=info)
