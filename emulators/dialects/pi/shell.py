"""pi's `bash` tool, and the `bash` command that a client runs for itself."""

from __future__ import annotations

import os
import re
import time

from emulators.dialects.pi import frames, truncation
from emulators.engine import waiting
from emulators.engine.commands import Command, bash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json

UPDATE_SECONDS = 0.1
STRUCTURED_CHARACTERS = 1 << 20
TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]")


def run(session: PiSession, call: Call) -> Outcome:
    timeout, started = call.input.get("timeout"), time.monotonic()
    _show(session, None)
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

    def progress(_: str = "") -> None:
        nonlocal shown, due
        session.wait(lambda: command.status is not None, due - time.monotonic())
        if len(command.out.pieces) > shown:
            shown, due = len(command.out.pieces), time.monotonic() + UPDATE_SECONDS
            _show(session, command.out.text)

    command.finish(session.wait, timeout, progress)
    if command.timed_out:
        return stopped(command.out.text, f"Command timed out after {timeout} seconds")
    return _ended(command.out.text, _status(command), round(time.monotonic() - started, 1))


def pretend(session: PiSession, output: str, failed: bool) -> Outcome:
    _show(session, None)
    if output:
        _show(session, output)
    return _ended(output, int(failed), 0)


def stopped(output: str, why: str) -> Outcome:
    text = _fitted(output)[0]
    return frames.error(f"{text}\n\n{why}" if text else why)


def run_for_client(
    session: PiSession, line: str, on_output: Callable[[str], object], cancelled: Callable[[], bool]
) -> Json:
    def wait(until: Callable[[], object], timeout: float | None = None) -> bool:
        held = waiting.wait(lambda: cancelled() or until(), timeout)
        if cancelled():
            raise waiting.Interrupted
        return held

    command, status = _start(session, line, {}), None
    try:
        status = _status(command.finish(wait, None, lambda piece: on_output(TERMINAL_CODES.sub("", piece))))
    except waiting.Interrupted:
        pass
    output = TERMINAL_CODES.sub("", command.out.text)
    cut = truncation.cut(output, from_end=True)
    return frames.present(
        output=cut["content"] if cut else output,
        exitCode=status,
        cancelled=status is None,
        truncated=bool(cut),
        fullOutputPath=cut and _saved(output).get("fullOutputPath"),
    )


def _start(session: PiSession, line: str, env: Json) -> Command:
    settings = session.agent.settings
    prefix = settings.get("shellCommandPrefix", "")
    return Command(
        [settings.get("shellPath", "") or bash(), "-c", f"{prefix}\n{line}" if prefix else line], session.cwd, env
    )


def _status(command: Command) -> int:
    status = command.status or 0
    return status if status >= 0 else 128 - status


def _show(session: PiSession, output: str | None) -> None:
    partial: Json = {"content": []}
    if output is not None:
        cut = truncation.cut(output, from_end=True)
        partial = {"content": frames.text(cut["content"] if cut else output), "details": frames.present(truncation=cut)}
    session.emit("tool_execution_update", **session.execution.update(partial))


def _ended(output: str, status: int, seconds: float) -> Outcome:
    text, details = _fitted(output)
    text = (text or "(no output)") + (f"\n\nCommand exited with code {status}" if status else "")
    long = len(output) > STRUCTURED_CHARACTERS
    structured = frames.present(
        output=output[-STRUCTURED_CHARACTERS:],
        truncated=long,
        full_output_path=details.get("fullOutputPath") if long else None,
        exit_code=status,
        wall_time_seconds=seconds or 0,
    )
    outcome = frames.success(text, details=details or None, structuredContent=structured, isError=bool(status) or None)
    if not output and not status:
        outcome.output = ""  # a script's `{output}` is the command's
    return outcome


def _fitted(output: str) -> tuple[str, Json]:
    """The end of the output, with a note and `details` if that is not all of it."""
    cut = truncation.cut(output, from_end=True)
    if not cut:
        return output, {}
    details, last = {"truncation": cut, **_saved(output)}, cut["totalLines"]
    if cut["lastLinePartial"]:
        whole = truncation.size(len(truncation.encoded(output.removesuffix("\n").rpartition("\n")[2])))
        note = f"last {truncation.size(cut['outputBytes'])} of line {last} (line is {whole})"
    else:
        note = f"lines {last - cut['outputLines'] + 1}-{last} of {last}{truncation.limit_note(cut)}"
    if "fullOutputPath" in details:
        return f"{cut['content']}\n\n[Showing {note}. Full output: {details['fullOutputPath']}]", details
    return (
        f"{cut['content']}\n\n[Showing {note}. Could not save the full output: {details['fullOutputError']}]",
        details,
    )


def _saved(output: str) -> Json:
    import tempfile

    try:
        with tempfile.NamedTemporaryFile(prefix="pi-bash-", suffix=".log", delete=False) as file:
            file.write(truncation.encoded(output))
    except OSError as error:
        return {"fullOutputError": str(error)}
    return {"fullOutputPath": file.name}
