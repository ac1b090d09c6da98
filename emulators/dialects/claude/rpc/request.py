"""A client's control request, and the ways to answer it."""

from emulators.dialects.claude.session import ClaudeSession
from emulators.hints import Callable, Json
from emulators.runtime import waiting


class ControlRequest:
    """One request. A handler answers it with `succeed` or `fail`, before whatever else it shows."""

    def __init__(self, session: ClaudeSession, frame: Json) -> None:
        self.session, self.app = session, session.app
        self.fields: Json = frame["request"]
        self.id = {"request_id": frame["request_id"]} if "request_id" in frame else {}

    def succeed(self, response: Json | None = None, **extra: object) -> None:
        self._respond("success", extra if response is None else {"response": response, **extra})

    def fail(self, error: str, **extra: object) -> None:
        self._respond("error", {"error": error, **extra})

    def reject(self, error: str, code: str, **extra: object) -> None:
        """Fails the request, and journals it as a protocol violation."""
        self.session.process.violation(error)
        self.fail(error, error_code=code, **extra)

    def succeed_when_connected(self, response: Callable[[], Json | None]) -> None:
        self.when_connected(lambda: self.succeed(response()))

    def when_connected(self, answer: Callable[[], object]) -> None:
        """Answers once the MCP servers have connected, on another thread, since SDK servers and hooks need this one."""

        def run() -> None:
            if self.app.mcp:
                self.app.mcp.wait_until_settled()
            answer()
            self.session.wire.flush()
            self.app.client.unanswered.remove(self)
            waiting.wake()

        self.app.client.unanswered.append(self)
        waiting.spawn(run)

    def _respond(self, subtype: str, fields: Json) -> None:
        self.app.client.send({"type": "control_response", "response": {"subtype": subtype, **self.id, **fields}})
