"""One tool call's way through pi. There are no permission rules: only the tools that are on, and extensions."""

from __future__ import annotations

from emulators.dialects.pi import frames, tools, validation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json


class Execution:
    def __init__(self, session: PiSession, call: Call) -> None:
        self.session = session
        self.call = call
        self.named: Json = {"toolCallId": call.id, "toolName": call.name}
        #: As the model gave them. `call.input` becomes what validation and the extensions make of them.
        self._given = call.input
        self._started: int | None = None

    def permit(self) -> Outcome | None:
        session, call = self.session, self.call
        session.emit("tool_execution_start", **self.named, args=self._given)
        if call.name not in session.toolbox.active:
            return frames.error(f"Tool {call.name} not found", allowed=False)
        try:
            call.input = validation.checked(call, session.toolbox.declaration(call.name)["parameters"])
        except validation.Invalid as invalid:
            return frames.error(str(invalid))
        refusal = session.agent.extensions and session.agent.extensions.before_call(call)
        session.check()
        return refusal or None

    def run(self) -> Outcome:
        self._started = self.session.ids.now()
        added = self.session.toolbox.added.get(self.call.name)
        return self._reviewed((added[1] if added else tools.execute)(self.session, self.call))

    def pretend(self, output: str, failed: bool) -> Outcome:
        self._started = self.session.ids.now()
        return self._reviewed(tools.pretend(self.session, self.call, output, failed))

    def aborted(self, output: str) -> Outcome:
        if self._started is None or self.call.name != "bash":
            return frames.error("Operation aborted")
        from emulators.dialects.pi.shell import Output

        return self._reviewed(Output().stopped(output, "Command aborted"))

    def update(self, partial: Json) -> Json:
        """The fields of a `tool_execution_update`."""
        return {**self.named, "args": self._given, "partialResult": partial}

    def finish(self, outcome: Outcome) -> Json:
        """Shows the end, and returns the `toolResult` message. A call that never ran has no duration."""
        now, result = self.session.ids.now(), outcome.native
        ending = {"isError": outcome.failed, **({} if self._started is None else {"durationMs": now - self._started})}
        self.session.emit("tool_execution_end", **self.named, result=result, **ending)
        kept = {"content": [], **{key: result[key] for key in ("content", "details", "usage") if key in result}}
        return {"role": "toolResult", **self.named, **kept, **ending, "timestamp": now}

    def _reviewed(self, outcome: Outcome) -> Outcome:
        extensions = self.session.agent.extensions
        return extensions.after_call(self.call, outcome) if extensions else outcome
