"""A call's way to its tool. pi has no permission rules: only the tools that are on, and extensions."""

from __future__ import annotations

import os

from emulators.dialects.pi import frames, shapes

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
            call.input = shapes.checked(call, session.toolbox.declaration(call.name)["parameters"])
        except shapes.Invalid as invalid:
            return frames.error(str(invalid))
        refusal = session.app.extensions and session.app.extensions.before_call(call)
        session.check()
        return refusal or None

    def run(self) -> Outcome:
        self._started = self.session.ids.now()
        added = self.session.toolbox.added.get(self.call.name)
        return self._reviewed((added[1] if added else _checked)(self.session, self.call))

    def pretend(self, output: str, failed: bool) -> Outcome:
        self._started = self.session.ids.now()
        return self._reviewed(_pretend(self.session, self.call, output, failed))

    def aborted(self, output: str) -> Outcome:
        if self._started is None or self.call.name != "bash":
            return frames.error("Operation aborted")
        from emulators.dialects.pi.tools.shell import Output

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
        extensions = self.session.app.extensions
        return extensions.after_call(self.call, outcome) if extensions else outcome


def resolved(path: str, cwd: str) -> str:
    path = path.removeprefix("@")
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path) if path[:2] in ("~", "~/") else path))


def _checked(session: PiSession, call: Call) -> Outcome:
    try:
        if session.app.extensions:  # one of them may have changed the arguments since they were checked
            call.input = shapes.checked(call, session.toolbox.declaration(call.name)["parameters"])
        return _execute(session, call)
    except (shapes.Invalid, ValueError, OverflowError) as error:
        return frames.error(str(error))


def _pretend(session: PiSession, call: Call, output: str, failed: bool) -> Outcome:
    """A scripted `output`, in the shape of the tool's own result."""
    if call.name == "bash":
        from emulators.dialects.pi.tools import shell

        return shell.pretend(session, output, failed)
    if failed:
        return frames.error(output)
    details = {"diff": "", "patch": ""} if call.name == "edit" else None
    return frames.success(output, details=details, structuredContent=output if call.name == "read" else None)


def _execute(session: PiSession, call: Call) -> Outcome:
    if call.name in ("bash", "powershell"):
        from emulators.dialects.pi.tools import shell

        return shell.run(session, call)
    path = resolved(call.input.get("path") or ".", session.cwd)
    if call.name == "read":
        from emulators.dialects.pi.tools import reading

        return reading.read(path, call.input)
    if call.name in ("write", "edit"):
        from emulators.dialects.pi.tools import writing

        return (writing.write if call.name == "write" else writing.edit)(path, call.input)
    from emulators.dialects.pi.tools import search

    if call.name != "find" and not os.path.exists(path):
        return frames.error(f"Path not found: {path}")
    return search.TOOLS[call.name](path, call.input)
