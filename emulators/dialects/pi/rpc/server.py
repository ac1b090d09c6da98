"""Reads the client's commands, and hands each to its method."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.pi import frames
from emulators.dialects.pi.rpc import methods
from emulators.dialects.pi.rpc.methods import NULL, Malformed, text_in
from emulators.errors import Refusal
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.app import App
    from emulators.dialects.pi.hooks import Extensions
    from emulators.types import Json

#: How long the next command waits for one that an extension is still working on.
ORDER_SECONDS = 2


class Server:
    def __init__(self, app: App) -> None:
        self.app = app
        self.process = app.process
        #: The commands that are being served on threads of their own, and of those the shell commands.
        self._busy: list[Json] = []
        self._shells: list[object] = []

    def serve(self) -> int:
        if self.app.extensions:
            self.app.extensions.on_shutdown = self._leave_when_idle
        self.app.greet()
        for line in self.process.lines():
            try:
                command = jsontext.loads(line)
            except ValueError as error:
                why = error if line.strip() else "Unexpected end of JSON input"
                self._refuse({"type": "parse"}, Malformed(f"Failed to parse command: {why}"))
                continue
            if command is None:  # pi 1.10.0 crashes on this one value
                self.process.violation("a command is null")
                self.process.wire.error("TypeError: Cannot read properties of null (reading 'id')\n")
                return 1
            command = command if isinstance(command, dict) else {}
            if command.get("type") == "extension_ui_response":
                if self.app.extensions:
                    self.app.extensions.answer(command)
            elif self.app.extensions:
                self._serve_aside(command, self.app.extensions)
            else:
                self._serve(command)
        self.app.shut_down()
        return 0

    def _serve_aside(self, command: Json, extensions: Extensions) -> None:
        """An extension may put a question to the client in any command, and the answer has to be read meanwhile."""

        def serve() -> None:
            self._serve(command)
            self._busy[:] = [other for other in self._busy if other is not command]
            waiting.wake()

        self._busy.append(command)
        waiting.spawn(serve)
        waiting.wait(lambda: all(other is not command for other in self._busy) or extensions.dialogs, ORDER_SECONDS)

    def _serve(self, command: Json) -> None:
        kind = command.get("type", "undefined")
        try:
            if kind == "prompt":
                self._prompt(command)
            elif kind == "bash":
                self._bash(command)
            elif kind == "abort_retry":
                with self.app.session.lock:
                    self.app.session.cancel_retry()
                    self._reply(command)
            elif kind == "abort_bash":
                self._reply(command)
                self._shells.clear()
                waiting.wake()
            elif handler := methods.METHODS.get(str(kind)):
                data = handler(self.app, command)
                self._reply(command, True, **({} if data is None else {"data": None if data is NULL else data}))
            else:
                raise Malformed(f"Unknown command: {kind if isinstance(kind, str) else jsontext.dumps(kind)}")
        except Refusal as refusal:
            self._refuse(command, refusal)

    def _prompt(self, command: Json) -> None:
        self.app.session.inbox.prompt(
            text_in(command, "message"),
            frames.blocks_of(command.get("images"), "image"),
            command.get("streamingBehavior"),
            lambda disposition: self._reply(command, data={"disposition": disposition}),
        )

    def _bash(self, command: Json) -> None:
        from emulators.dialects.pi.tools import shell

        session, extensions, token = self.app.session, self.app.extensions, object()
        if not isinstance(command.get("command"), str):
            self.process.violation("bash: `command` must be a string")
        line, hidden = str(command.get("command", "undefined")), command.get("excludeFromContext")

        def show(delta: str) -> None:
            session.show("bash_execution_update", **frames.present(id=command.get("id"), delta=delta))

        def run(result: Json | None) -> None:
            result = result or shell.run_for_client(session, line, show, lambda: token not in self._shells)
            rest = frames.present(timestamp=session.ids.now(), excludeFromContext=hidden)
            session.add_aside({"role": "bashExecution", "command": line, **result, **rest})
            self._reply(command, data=result)

        given = extensions.user_bash(line, bool(hidden)) if extensions else None
        self._shells.append(token)
        waiting.spawn(run, given)

    def _reply(self, command: Json, success: bool = True, **fields: object) -> None:
        head: Json = {"id": command["id"], "type": "response"} if "id" in command else {"type": "response"}
        if "type" in command:
            head["command"] = command["type"]
        self.process.wire.send({**head, "success": success, **fields})

    def _refuse(self, command: Json, refusal: Refusal) -> None:
        if isinstance(refusal, Malformed):
            self.process.violation(refusal.explanation)
        self._reply(command, False, error=str(refusal).removeprefix("Error: "))

    def _leave_when_idle(self) -> None:
        def leave() -> None:
            waiting.wait(lambda: not self._busy)
            self.app.session.join()
            self.app.shut_down()
            self.process.exit(0)

        waiting.spawn(leave)
