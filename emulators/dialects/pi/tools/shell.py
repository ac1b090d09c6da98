"""pi's `bash` tool, and the `bash` command that a client runs for itself."""

import os
import re
import tempfile
import time
from collections.abc import Callable

from emulators import files
from emulators.dialects.pi import frames
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.settings import PiSettings, expanded
from emulators.dialects.pi.tools import truncation
from emulators.dialects.pi.tools.base import PiToolRun
from emulators.engine.events import Call, ToolOutcome
from emulators.runtime import waiting
from emulators.state import secrets
from emulators.toolkit.commands import Command, bash
from emulators.types import Json

UPDATE_SECONDS = 0.1
STRUCTURED_CHARACTERS = 1 << 20
TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]")


class ShellOutput:
    """Makes the progress and the result of one call from its output."""

    #: The file that has the whole output, once that is too long to show.
    _log: str | None = None

    def progress(self, output: str) -> Json:
        text, details = _tail(output, self._log)
        self._log = details.get("fullOutputPath")
        return {"content": frames.text(text), "details": details}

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

    def stopped(self, output: str, why: str) -> ToolOutcome:
        text = self._with_note(output)[0]
        return frames.error(f"{text}\n\n{why}" if text else why)

    def exited(self, output: str, status: int, seconds: float) -> ToolOutcome:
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


class PiBashRun(PiToolRun):
    def __init__(self, conversation: PiConversation, call: Call, parent: str | None = None) -> None:
        super().__init__(conversation, call, parent)
        self._output = ShellOutput()

    def execute(self) -> ToolOutcome:
        session, timeout, started = self.session, self.call.input.get("timeout"), time.monotonic()
        self._show({"content": []})
        if self.call.name == "powershell":
            return frames.error("The powershell tool is only available on Windows.")
        about = {
            "PI_PROVIDER": self.conversation.model["provider"],
            "PI_MODEL": session.model,
            "PI_REASONING_LEVEL": session.effort,
            "PI_SESSION_ID": session.id,
            "PI_SESSION_FILE": self.conversation.store.path,
        }
        command = _start_own(self.conversation, self.call.input["command"], about, timeout)
        shown, due = 0, 0.0

        def progress(_: str) -> None:
            nonlocal shown, due
            session.wait(lambda: command.status is not None, due - time.monotonic())
            if len(command.out.pieces) > shown:
                shown, due = len(command.out.pieces), time.monotonic() + UPDATE_SECONDS
                self._show(self._output.progress(command.out.text))

        command.finish(session.wait, timeout, progress)
        if command.timed_out:
            return self._output.stopped(command.out.text, f"Command timed out after {timeout} seconds")
        return self._output.exited(command.out.text, command.exit_code, round(time.monotonic() - started, 1))

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        if self.call.name == "powershell":
            return super().scripted(output, failed)
        self._show({"content": []})
        if output:
            self._show(self._output.progress(output))
        return self._output.exited(output, int(failed), 0)

    def aborted(self, output: str) -> ToolOutcome:
        if self.started is None:
            return super().aborted(output)
        return self.reviewed(self._output.stopped(output, "Command aborted"))

    def _show(self, partial: Json) -> None:
        self.events.emit("tool_execution_update", **self.as_made, partialResult=partial)


def run_for_client(
    conversation: PiConversation,
    line: str,
    operations: int | None,
    on_output: Callable[[str], object],
    cancelled: Callable[[], bool],
) -> Json:
    """`operations` is the number of those that a `user_bash` handler has returned. Raises ValueError."""
    wait, host, pieces = waiting.interruptible(cancelled), conversation.events.host, list[str]()

    def take(piece: str) -> None:
        pieces.append(piece)
        on_output(TERMINAL_CODES.sub("", piece))

    try:
        if host and operations is not None:
            given = {"id": operations, "command": _prefixed(conversation.settings, line)}
            done = host.call("operate", given, wait)
            for piece in done["pieces"]:
                take(piece)
            if "error" in done:
                raise ValueError(done["error"])
            ending = frames.present(exitCode=done.get("exitCode"), cancelled=False)
        else:
            ending = {
                "exitCode": _start_own(conversation, line, {}).finish(wait, None, take).exit_code,
                "cancelled": False,
            }
    except waiting.Interrupted:
        ending = {"cancelled": True}
    secrets.notice("".join(pieces))
    output, details = _tail(TERMINAL_CODES.sub("", "".join(pieces)), None)
    return {"output": output, **ending, "truncated": bool(details)} | frames.pick(details, "fullOutputPath")


def start(shell: str, line: str, cwd: str, env: Json, timeout: float | None) -> Command:
    """Starts a command with just these variables. Raises ValueError, in pi's words."""
    if timeout is not None and timeout <= 0:
        raise ValueError("Invalid timeout: must be a finite number of seconds")
    if shell and not os.path.exists(shell):
        raise ValueError(f"Custom shell path not found: {shell}")
    if not os.path.isdir(cwd):
        raise ValueError(f"Working directory does not exist: {cwd}\nCannot execute bash commands.")
    variables = {name: str(value) for name, value in env.items() if value is not None}
    return Command([shell or bash(), "-c", line], cwd, variables, inherit=False)


def search_path(settings: PiSettings, path: str) -> str:
    """Returns a command's PATH, which has the `bin` of pi's home."""
    own = os.path.join(settings.home, "bin")
    return path if own in path.split(os.pathsep) else os.pathsep.join(filter(None, (own, path)))


def _start_own(conversation: PiConversation, line: str, about: Json, timeout: float | None = None) -> Command:
    settings, env = conversation.settings, conversation.events.environment() or dict(os.environ)
    env |= {"PATH": search_path(settings, env.get("PATH", "")), **about}
    shell = expanded(settings.get("shellPath", ""))
    return start(shell, _prefixed(settings, line), conversation.session.cwd, env, timeout)


def _prefixed(settings: PiSettings, line: str) -> str:
    return f"{prefix}\n{line}" if (prefix := settings.get("shellCommandPrefix", "")) else line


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
