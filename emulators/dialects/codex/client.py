"""Whoever a thread reports to. A thread speaks the app server's protocol, and `exec` translates it, as in codex."""

from __future__ import annotations

from emulators.dialects.codex import models
from emulators.dialects.codex.settings import BadSettings, Settings
from emulators.dialects.codex.spec import SPEC

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.process import Process
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json


class Rejected(Exception):
    """A request is refused, with this message. `breach` is true if no correct client could have sent it."""

    def __init__(self, message: str, breach: bool = False) -> None:
        super().__init__(message)
        self.breach = breach


class Client:
    #: How rollouts name it.
    originator = ""
    source = ""
    #: Whether it can steer, and answer requests.
    interactive = False
    #: Whether it has asked for the experimental part of the protocol.
    experimental = False

    def __init__(self, process: Process, arguments: Arguments) -> None:
        self.process = process
        self.home = process.home("CODEX_HOME")
        self.settings = Settings(self.home, arguments)
        self.version: str = process.settings.get("version", SPEC.version)
        self.models = models.catalogue(process.settings)
        #: The loaded threads, by their ids.
        self.threads: dict[str, CodexSession] = {}
        #: Those that it has unsubscribed from.
        self.unheard: set[str] = set()

    def configuration(self, cwd: str, more: Json | None = None) -> Json:
        try:
            return self.settings.load(cwd, more)
        except BadSettings as error:
            raise Rejected(f"failed to load configuration: {error}") from None

    def notify(self, method: str, params: Json) -> None:
        raise NotImplementedError

    def ask(self, session: CodexSession, method: str, params: Json) -> Json | None:
        """The result of a request to the client; None if it answers with an error."""
        return None
