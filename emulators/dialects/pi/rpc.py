"""`pi --mode rpc`: commands on stdin, responses and events on stdout."""

from __future__ import annotations

from emulators import jsontext
from emulators.engine.events import Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.pi.session import PiSession
    from emulators.types import Json


class Server:
    def __init__(self, session: PiSession) -> None:
        self.session = session
        self.process = session.process

    def serve(self) -> int:
        for line in self.process.lines():
            try:
                command = jsontext.loads(line)
            except ValueError as error:
                self._refuse({"type": "parse"}, f"Failed to parse command: {error}")
                continue
            if handler := COMMANDS.get(command.get("type")):
                handler(self, command)
            else:
                self._refuse(command, f"Unknown command: {command.get('type', 'undefined')}")
        self.process.wire.mute()  # pi shuts down at once, and only the session file hears of it
        self.session.interrupt()
        self.session.join(1)
        return 0

    def reply(self, command: Json, success: bool = True, **fields: object) -> None:
        id = {"id": command["id"]} if "id" in command else {}
        self.process.wire.send({**id, "type": "response", "command": command.get("type"), "success": success, **fields})

    def _refuse(self, command: Json, error: str) -> None:
        self.process.violation(error)
        self.reply(command, False, error=error)

    def prompt(self, command: Json) -> None:
        with self.session.lock:
            if self.session.active:
                return self._refuse(command, "Agent is already processing.")
            self.reply(command, data={"disposition": "started"})
            return self.session.start(Prompt(command["message"]))

    def steer(self, command: Json) -> None:
        with self.session.lock:
            self.session.steer(Prompt(command["message"], "steer"))
            self.session.show_queues()
            self.reply(command, data={"disposition": "queued"})

    def abort(self, command: Json) -> None:
        self.session.interrupt()
        self.session.join()
        self.reply(command)

    def set_thinking_level(self, command: Json) -> None:
        self.session.effort = command["level"]
        self.reply(command)


COMMANDS: dict[str, Callable[[Server, Json], None]] = {
    "prompt": Server.prompt,
    "steer": Server.steer,
    "abort": Server.abort,
    "set_thinking_level": Server.set_thinking_level,
}
