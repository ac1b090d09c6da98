"""An ACP agent whose sessions are the engine's: it reads the input, finds a request's session, and ends their turns."""

from emulators.engine.process import Process
from emulators.engine.session import AgentSession
from emulators.hints import Mapping
from emulators.protocols.acp import AcpAgent
from emulators.protocols.jsonrpc import RpcError, RpcRequest
from emulators.runtime import waiting

#: How long a turn may go on after the input has ended, and how long one may take to stop.
GRACE_SECONDS = 0.5


class AcpSessionAgent(AcpAgent):
    #: Those that are open, by id. A subclass fills it.
    sessions: Mapping[str, AgentSession]

    def __init__(self, process: Process) -> None:
        super().__init__(process.wire, process.violation)
        self.process, self.sessions = process, {}
        process.on_fatal_error = self.fail_unanswered

    def unknown_session(self, request: RpcRequest) -> RpcError:
        raise NotImplementedError

    def session_id(self, request: RpcRequest) -> str:
        """The request's `sessionId`. Raises RpcError unless that session is open."""
        if request.params["sessionId"] not in self.sessions:
            raise self.unknown_session(request)
        return str(request.params["sessionId"])

    def cancel(self, session: str) -> None:
        if session in self.sessions:
            self.sessions[session].interrupt()

    def serve(self, grace: float = GRACE_SECONDS) -> None:
        """Answers requests until the input ends. A turn that lasts `grace` seconds longer is interrupted."""
        for line in self.process.lines():
            self.receive(line)
        self.close()
        waiting.wait(lambda: all(session.join(0) for session in self.sessions.values()), grace)
        for session in [session for session in self.sessions.values() if session.interrupt()]:
            session.join(GRACE_SECONDS)
