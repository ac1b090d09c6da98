"""pi's `bash` tool, and the `bash` command that a client runs for itself."""

from __future__ import annotations

import os
import re
import time

from emulators.dialects.pi import frames
from emulators.dialects.pi.tools import truncation
from emulators.runtime import waiting
from emulators.toolkit.commands import Command, bash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json

UPDATE_SECONDS = 0.1
STRUCTURED_CHARACTERS = 1 << 20
TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]")


class Output:
    """A command's output as pi shows it: its end, with the whole in a file once it is too long."""

    def __init__(self) -> None:
        self._path: str | None = None

    def fitted(self, output: str) -> tuple[str, Json]:
        """The part that is shown, and its `details`."""
        cut = truncation.cut(output, from_end=True)
        return (cut["content"], {"truncation": cut, **self._saved(output)}) if cut else (output, {})

    def noted(self, output: str) -> tuple[str, Json]:
        """The same, with a note of what is left out."""
        text, details = self.fitted(output)
        if not details:
            return text, details
        cut, last = details["truncation"], details["truncation"]["totalLines"]
        if cut["lastLinePartial"]:
            whole = truncation.size(len(truncation.encoded(output.removesuffix("\n").rpartition("\n")[2])))
            shown = f"last {truncation.size(cut['outputBytes'])} of line {last} (line is {whole})"
        else:
            shown = f"lines {last - cut['outputLines'] + 1}-{last} of {last}{truncation.limit_note(cut)}"
        error = details.get("fullOutputError")
        where = f"Could not save the full output: {error}" if error else f"Full output: {self._path}"
        return f"{text}\n\n[Showing {shown}. {where}]", details

    def show(self, session: PiSession, output: str | None) -> None:
        partial: Json = {"content": []}
        if output is not None:
            text, details = self.fitted(output)
            partial = {"content": frames.text(text), "details": details}
        session.emit("tool_execution_update", **session.execution.update(partial))

    def stopped(self, output: str, why: str) -> Outcome:
        text = self.noted(output)[0]
        return frames.error(f"{text}\n\n{why}" if text else why)

    def ended(self, output: str, status: int, seconds: float) -> Outcome:
        text, details = self.noted(output)
        text = (text or "(no output)") + (f"\n\nCommand exited with code {status}" if status else "")
        long = len(output) > STRUCTURED_CHARACTERS
        structured = frames.present(
            output=output[-STRUCTURED_CHARACTERS:],
            truncated=long,
            full_output_path=self._path if long else None,
            exit_code=status,
            wall_time_seconds=seconds or 0,
        )
        outcome = frames.success(
            text, details=details or None, structuredContent=structured, isError=bool(status) or None
        )
        if not output and not status:
            outcome.output = ""  # a script's `{output}` is the command's
        return outcome

    def _saved(self, output: str) -> Json:
        import tempfile

        try:
            if self._path is None:
                descriptor, self._path = tempfile.mkstemp(prefix="pi-bash-", suffix=".log")
                os.close(descriptor)
            with open(self._path, "wb") as file:
                file.write(truncation.encoded(output))
        except OSError as error:
            return {"fullOutputError": str(error)}
        return {"fullOutputPath": self._path}


def run(session: PiSession, call: Call) -> Outcome:
    timeout, started, output = call.input.get("timeout"), time.monotonic(), Output()
    output.show(session, None)
    if call.name == "powershell":
        return frames.error("The powershell tool is only available on Windows.")
    if timeout is not None and timeout <= 0:
        return frames.error("Invalid timeout: must be a finite number of seconds")
    if not os.path.isdir(session.cwd):
        return frames.error(f"Working directory does not exist: {session.cwd}\nCannot execute bash commands.")
    about = frames.present(
        PI_PROVIDER=session.selected["provider"],
        PI_MODEL=session.model,
        PI_REASONING_LEVEL=session.effort,
        PI_SESSION_ID=session.id,
        PI_SESSION_FILE=session.store.path,
    )
    command = _start(session, call.input["command"], about)
    shown, due = 0, 0.0

    def progress(_: str) -> None:
        nonlocal shown, due
        session.wait(lambda: command.status is not None, due - time.monotonic())
        if len(command.out.pieces) > shown:
            shown, due = len(command.out.pieces), time.monotonic() + UPDATE_SECONDS
            output.show(session, command.out.text)

    command.finish(session.wait, timeout, progress)
    if command.timed_out:
        return output.stopped(command.out.text, f"Command timed out after {timeout} seconds")
    return output.ended(command.out.text, command.exit_code, round(time.monotonic() - started, 1))


def pretend(session: PiSession, text: str, failed: bool) -> Outcome:
    output = Output()
    output.show(session, None)
    if text:
        output.show(session, text)
    return output.ended(text, int(failed), 0)


def run_for_client(
    session: PiSession, line: str, on_output: Callable[[str], object], cancelled: Callable[[], bool]
) -> Json:

    command, status, wait = _start(session, line, {}), None, waiting.interruptible(cancelled)
    try:
        status = command.finish(wait, None, lambda piece: on_output(TERMINAL_CODES.sub("", piece))).exit_code
    except waiting.Interrupted:
        pass
    output, details = Output().fitted(TERMINAL_CODES.sub("", command.out.text))
    path = details.get("fullOutputPath")
    return frames.present(
        output=output, exitCode=status, cancelled=status is None, truncated=bool(details), fullOutputPath=path
    )


def _start(session: PiSession, line: str, env: Json) -> Command:
    settings = session.app.settings
    prefix = settings.get("shellCommandPrefix", "")
    return Command(
        [settings.get("shellPath", "") or bash(), "-c", f"{prefix}\n{line}" if prefix else line], session.cwd, env
    )
