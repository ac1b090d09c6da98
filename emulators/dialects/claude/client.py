"""The connection to the client: frames in each output format, and the control requests that it has to answer."""

from emulators import jsontext
from emulators.dialects.claude.settings import env_flag
from emulators.engine.process import Process
from emulators.hints import Json, Wait
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments


def line(frame: object) -> bytes:
    """Encodes a frame. claude escapes the two characters that some readers take for line ends."""
    return jsontext.encode(jsontext.dumps(frame).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n")


class ClaudeClient:
    #: Whether it is a person at a terminal.
    is_terminal = False

    def __init__(self, process: Process, arguments: Arguments) -> None:
        self.wire, self.ids = process.wire, process.ids
        self.wire.render = line
        #: The id that goes on every frame, a subagent's too.
        self.session_id = ""
        self.format = arguments.get("--output-format") or "text"
        self.streams = self.format == "stream-json"
        #: Whether more prompts, and answers to requests, can still come.
        self.input_open = arguments.get("--input-format") == "stream-json"
        #: Whether it has sent `initialize`, and so has a list of commands to keep up to date.
        self.is_initialized = False
        #: The client's requests that are still to be answered.
        self.unanswered: list[object] = []
        #: Each request that waits for the client, by its id, with its response once that has come.
        self._responses: dict[str, Json | None] = {}
        self._cancellable: set[str] = set()
        self._shows_state = env_flag("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS")
        self._state = "idle" if self._shows_state or env_flag("CLAUDE_CODE_SDK_READS_SESSION_STATE") else None
        self._buffered: list[Json] | None = [] if self.format == "json" and "--verbose" in arguments else None

    def send(self, frame: Json, dated: bool = False) -> None:
        if self.streams:
            self.wire.send(frame | {"written_at": self.ids.iso()} if dated else frame)
        elif self._buffered is not None:
            self._buffered.append(frame)

    def emit(self, frame: Json, dated: bool = False) -> None:
        """Sends a frame with the session's id and a uuid."""
        self.send(frame | {"session_id": self.session_id, "uuid": frame.get("uuid") or self.ids.uuid4()}, dated)

    def notify(self, subtype: str, **fields: object) -> None:
        self.emit({"type": "system", "subtype": subtype, **fields}, dated=True)

    def report_state(self, state: str) -> None:
        if self._state not in (None, state):
            self._state = state
            self.notify("session_state_changed", state=state, **({} if self._shows_state else {"sdk_host_only": True}))

    def report_prompt(self, uuid: object, state: str, **fields: object) -> None:
        """Reports a prompt's progress, if the client gave it a uuid."""
        if isinstance(uuid, str):
            self.emit({"type": "command_lifecycle", "command_uuid": uuid, "state": state, **fields}, dated=True)

    def send_result(self, result: Json, text: str) -> None:
        """Sends a turn's result. `text` is what the text format prints for it."""
        if self.format == "text":
            self.wire.write(text)
        elif self._buffered is not None:
            self.wire.write(line([*self._buffered, result]))
        elif self.streams:
            self.send(result, dated=True)
        else:
            self.wire.send(result)

    def ask(self, request: Json, wait: Wait, timeout: float | None = None, **envelope: object) -> Json | None:
        """Sends a request and returns the response. None if the client has gone, or the wait ends without one."""
        id = self.ids.uuid4()
        self._responses[id] = None
        try:
            with self.wire.lock:
                if request["subtype"] != "mcp_message":
                    self._cancellable.add(id)
                self.send({"type": "control_request", "request_id": id, "request": request, **envelope})
            with waiting.WaitingFor(f"an answer to its request {request['subtype']}"):
                wait(lambda: not self.input_open or self._responses[id] is not None, timeout)
            return self._responses[id]
        finally:
            del self._responses[id]
            self.cancel_requests({id})

    def answer(self, response: Json) -> None:
        """Takes the client's response. One that came too late, as after an interrupt, is dropped."""
        id = str(response.get("request_id"))
        self._cancellable.discard(id)
        if id in self._responses:
            self._responses[id] = response
            waiting.wake()

    def cancel_requests(self, ids: set[str] | None = None) -> None:
        """Tells the client that these open requests, or all, need no answer any more."""
        with self.wire.lock:
            for id in self._cancellable & (ids or self._cancellable):
                self._cancellable.discard(id)
                if self.input_open:
                    self.send({"type": "control_cancel_request", "request_id": id})

    def close(self) -> None:
        self.input_open = False
        waiting.wake()
