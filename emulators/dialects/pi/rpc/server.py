"""Reads the client's commands, and hands each to its method."""

from emulators import jsontext
from emulators.dialects.pi import frames
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.rpc.methods import METHODS, NULL, BadCommand, text_in
from emulators.dialects.pi.settings import lookup
from emulators.dialects.pi.surface import RPC_COMMANDS
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.runtime import waiting

#: How long the next command waits for one that an extension is still working on.
ORDER_SECONDS = 2


class PiRpcServer:
    def __init__(self, app: PiApp) -> None:
        self._app = app
        self._process = app.process
        self._events = app.events
        #: The `id()` of each command that is being served on a thread, and of each `bash` that is not aborted.
        self._busy: set[int] = set()
        self._shells: set[int] = set()

    def serve(self) -> int:
        self._events.on_shutdown = lambda: waiting.spawn(self._exit_when_idle)
        self._app.start_session()
        for line in self._process.lines():
            try:
                command = jsontext.loads(line)
            except ValueError as error:
                why = error if line.strip() else "Unexpected end of JSON input"
                self._refuse({"type": "parse"}, BadCommand(f"Failed to parse command: {why}"))
                continue
            if command is None:  # pi 1.10.0 crashes on this one value
                self._process.violation("a command is null")
                self._process.wire.error("TypeError: Cannot read properties of null (reading 'id')\n")
                return 1
            self._dispatch(command if isinstance(command, dict) else {})
        self._app.shut_down()
        return 0

    def _dispatch(self, command: Json) -> None:
        if (kind := str(command.get("type"))) in RPC_COMMANDS.names:  # pi refuses any other too
            self._process.check_surface(RPC_COMMANDS, [kind])
        if kind == "extension_ui_response":
            self._answer(command)
        elif self._events.host:  # an extension may open a dialog during any command, and its answer has to be read
            self._busy.add(id(command))
            waiting.spawn(self._serve, command)
            waiting.wait(lambda: id(command) not in self._busy or self._events.dialogs, ORDER_SECONDS)
        else:
            self._serve(command)

    def _serve(self, command: Json) -> None:
        kind = command.get("type", "undefined")
        try:
            if kind in ("prompt", "steer", "follow_up"):
                self._prompt(command)
            elif kind == "bash":
                self._bash(command)
            elif kind == "abort_retry":
                self._abort_retry(command)
            elif kind == "abort_bash":
                self._reply(command)
                self._shells.clear()
                waiting.wake()
            elif handler := METHODS.get(str(kind)):
                data = handler(self._app, command)
                self._reply(command, True, **({"data": None} if data is NULL else frames.present(data=data)))
            else:
                raise BadCommand(f"Unknown command: {kind if isinstance(kind, str) else jsontext.dumps(kind)}")
        except Refusal as refusal:
            self._refuse(command, refusal)
        if self._events.host:
            self._busy.discard(id(command))
            waiting.wake()

    def _answer(self, response: Json) -> None:
        """Passes on the client's answer to a dialog. One that no dialog waits for is dropped."""
        if (id := str(response.get("id"))) in self._events.dialogs:
            title, answer = self._events.dialogs.pop(id, None), response.get("value", response.get("confirmed"))
            if not response.get("cancelled"):
                self._app.session.record({"event": "ask", "question": str(title), "answer": answer})
            self._events.post("answer", response=response)

    def _prompt(self, command: Json) -> None:
        def respond(disposition: str) -> None:
            self._reply(command, data={"disposition": disposition})

        inbox = self._app.session.inbox
        text, images = text_in(command, "message"), frames.blocks_of(command.get("images"), "image")
        if command["type"] == "prompt":
            inbox.prompt(text, images, command.get("streamingBehavior"), respond)
        else:
            inbox.queue(text, images, "steer" if command["type"] == "steer" else "followUp", respond)

    def _abort_retry(self, command: Json) -> None:
        conversation = self._app.conversation
        with conversation.session.lock:  # so that the response comes before `agent_settled`
            if conversation.retrying:
                conversation.retrying = False
                conversation.end_retries("Retry cancelled")
                waiting.wake()
            self._reply(command)

    def _bash(self, command: Json) -> None:
        from emulators.dialects.pi.tools.shell import run_for_client

        conversation, events, session = self._app.conversation, self._app.events, self._app.session
        if not isinstance(command.get("command"), str):
            self._process.violation("bash: `command` must be a string")
        line, hidden = str(command.get("command", "undefined")), command.get("excludeFromContext")

        def show(delta: str) -> None:
            events.show("bash_execution_update", **frames.present(id=command.get("id"), delta=delta))

        def run(result: Json, operations: int | None) -> None:
            try:
                result = result or run_for_client(
                    conversation, line, operations, show, lambda: id(command) not in self._shells
                )
            except ValueError as error:
                self._refuse(command, Refusal(str(error)))
                return
            rest = frames.present(timestamp=session.ids.now(), excludeFromContext=hidden)
            conversation.add_side_message({"role": "bashExecution", "command": line, **result, **rest})
            self._reply(command, data=result)

        handled = events.run_handlers("user_bash", command=line, excludeFromContext=bool(hidden), cwd=session.cwd)
        if "error" in handled:
            raise Refusal(handled["error"])
        self._shells.add(id(command))
        waiting.spawn(run, lookup(handled, "result", {}), handled.get("operations"))

    def _reply(self, command: Json, success: bool = True, **fields: object) -> None:
        head = {**frames.pick(command, "id"), "type": "response"}
        if "type" in command:
            head["command"] = command["type"]
        self._process.wire.send({**head, "success": success, **fields})

    def _refuse(self, command: Json, refusal: Refusal) -> None:
        if isinstance(refusal, BadCommand):
            self._process.violation(refusal.explanation)
        self._reply(command, False, error=str(refusal).removeprefix("Error: "))

    def _exit_when_idle(self) -> None:
        waiting.wait(lambda: not self._busy)
        self._app.session.join()
        self._app.shut_down()
        self._process.exit(0)
