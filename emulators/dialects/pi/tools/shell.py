"""pi's `bash` tool, and the `bash` command that a client runs for itself."""

import os
import re
import tempfile
import time
from collections.abc import Callable

from emulators import files
from emulators.dialects.pi import frames
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.tools import truncation
from emulators.dialects.pi.tools.base import PiToolRun
from emulators.engine.events import ToolOutcome
from emulators.runtime import waiting
from emulators.state import secrets
from emulators.toolkit.commands import Command, bash
from emulators.types import Json

UPDATE_SECONDS = 0.1
STRUCTURED_CHARACTERS = 1 << 20
TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]")


class PiBashRun(PiToolRun):
    #: The file that has the whole output, once that is too long to show.
    _log: str | None = None

    def execute(self) -> ToolOutcome:
        session, timeout, started = self.session, self.call.input.get("timeout"), time.monotonic()
        self._show_progress(content=[])
        if self.call.name == "powershell":
            return frames.error("The powershell tool is only available on Windows.")
        if timeout is not None and timeout <= 0:
            return frames.error("Invalid timeout: must be a finite number of seconds")
        if not os.path.isdir(session.cwd):
            return frames.error(f"Working directory does not exist: {session.cwd}\nCannot execute bash commands.")
        env = frames.present(
            PI_PROVIDER=self.conversation.model["provider"],
            PI_MODEL=session.model,
            PI_REASONING_LEVEL=session.effort,
            PI_SESSION_ID=session.id,
            PI_SESSION_FILE=self.conversation.store.path,
        )
        command = _start(self.conversation, self.call.input["command"], env)
        shown, due = 0, 0.0

        def progress(_: str) -> None:
            nonlocal shown, due
            session.wait(lambda: command.status is not None, due - time.monotonic())
            if len(command.out.pieces) > shown:
                shown, due = len(command.out.pieces), time.monotonic() + UPDATE_SECONDS
                self._show_output(command.out.text)

        command.finish(session.wait, timeout, progress)
        if command.timed_out:
            return self._stopped(command.out.text, f"Command timed out after {timeout} seconds")
        return self._exited(command.out.text, command.exit_code, round(time.monotonic() - started, 1))

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        if self.call.name == "powershell":
            return super().scripted(output, failed)
        self._show_progress(content=[])
        if output:
            self._show_output(output)
        return self._exited(output, int(failed), 0)

    def aborted(self, output: str) -> ToolOutcome:
        if self.started is None:
            return super().aborted(output)
        return self.reviewed(self._stopped(output, "Command aborted"))

    def _show_progress(self, **partial: object) -> None:
        self.events.emit("tool_execution_update", **self.conversation.tool_call, partialResult=partial)

    def _show_output(self, output: str) -> None:
        text, details = _tail(output, self._log)
        self._log = details.get("fullOutputPath")
        self._show_progress(content=frames.text(text), details=details)

    def _with_note(self, output: str) -> tuple[str, Json]:
        """Returns the end of the output with a note of what is left out, and its `details`."""
        text, details = _tail(output, self._log)
        if not details:
            return text, details
        cut, last = details["truncation"], details["truncation"]["totalLines"]
        if cut["lastLinePartial"]:
            whole = truncation.size(len(truncation.encoded(output.removesuffix("\n").rpartition("\n")[2])))
            shown = f"last {truncation.size(cut['outputBytes'])} of line {last} (line is {whole})"
        else:
            shown = f"lines {last - cut['outputLines'] + 1}-{last} of {last}{truncation.limit_note(cut)}"
        error = details.get("fullOutputError")
        where = f"Could not save the full output: {error}" if error else f"Full output: {details['fullOutputPath']}"
        return f"{text}\n\n[Showing {shown}. {where}]", details

    def _stopped(self, output: str, why: str) -> ToolOutcome:
        text = self._with_note(output)[0]
        return frames.error(f"{text}\n\n{why}" if text else why)

    def _exited(self, output: str, status: int, seconds: float) -> ToolOutcome:
        text, details = self._with_note(output)
        text = (text or "(no output)") + (f"\n\nCommand exited with code {status}" if status else "")
        long = len(output) > STRUCTURED_CHARACTERS
        structured = frames.present(
            output=output[-STRUCTURED_CHARACTERS:],
            truncated=long,
            full_output_path=details.get("fullOutputPath") if long else None,
            exit_code=status,
            wall_time_seconds=seconds or 0,
        )
        outcome = frames.success(
            text, details=details or None, structuredContent=structured, isError=status > 0 or None
        )
        if not output and not status:
            outcome.output = ""  # a script's `{output}` is the command's
        return outcome


def run_for_client(
    conversation: PiConversation, line: str, on_output: Callable[[str], object], cancelled: Callable[[], bool]
) -> Json:
    command, wait = _start(conversation, line, {}), waiting.interruptible(cancelled)
    try:
        status = command.finish(wait, None, lambda piece: on_output(TERMINAL_CODES.sub("", piece))).exit_code
    except waiting.Interrupted:
        status = None
    output, details = _tail(TERMINAL_CODES.sub("", command.out.text), None)
    result = frames.present(output=output, exitCode=status, cancelled=status is None, truncated=bool(details))
    return result | frames.pick(details, "fullOutputPath")


def _start(conversation: PiConversation, line: str, env: Json) -> Command:
    shell, prefix = conversation.settings.get("shellPath", ""), conversation.settings.get("shellCommandPrefix", "")
    return Command([shell or bash(), "-c", f"{prefix}\n{line}" if prefix else line], conversation.session.cwd, env)


def _tail(output: str, log: str | None) -> tuple[str, Json]:
    """Returns the part that is shown, and its `details`. A longer output is saved in `log`, or else in a new file."""
    cut = truncation.truncate(output, from_end=True)
    if not cut["truncated"]:
        return output, {}
    try:
        log = log or os.path.join(tempfile.gettempdir(), f"pi-bash-{os.urandom(8).hex()}.log")
        files.replace(log, truncation.encoded(secrets.hidden(output)))
    except OSError as error:
        return cut["content"], {"truncation": cut, "fullOutputError": str(error)}
    return cut["content"], {"truncation": cut, "fullOutputPath": log}
