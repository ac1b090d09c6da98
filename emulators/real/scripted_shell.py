"""Stands in for a real CLI's shell, so that a command with a scripted result is checked as usual but never runs."""

import shlex
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from emulators import files, jsontext
from emulators.engine.events import Call, is_pretended
from emulators.errors import EmulatorError


class ScriptedShell:
    def __init__(
        self, folder: Path, command_in: Callable[[str], str | None], restored: dict[str, str | None], tool: str = "bash"
    ) -> None:
        """`command_in` finds the command in the shell's last argument. It returns None for the CLI's own set-up.

        The folder keeps each call with a scripted result until it is over, for a process that resumes it.
        """
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._tool = tool
        self._command_in = command_in
        #: The variables as they would be without the stand-in. None is for one that would not be set.
        self.restored = restored
        #: The calls for which the shell may still be started.
        self._expected: dict[str, Call] = {}
        self._lock = threading.RLock()

    def expect(self, call: Call) -> None:
        if call.name.lower() == self._tool and isinstance(call.input, dict):
            with self._lock:
                self._expected[call.id] = call
            if is_pretended(call.step):
                files.replace(self._folder / f"{call.id}.call", jsontext.line([call.name, call.input, call.step]))

    def forget(self, id: str) -> None:
        """Only for a call that certainly will not start the shell again."""
        with self._lock:
            if self._expected.pop(id, None):
                (self._folder / f"{id}.call").unlink(missing_ok=True)

    def resolve(self, argv: list[str]) -> list[str]:
        """What to run for this call of the shell. While a scripted result is due, only known commands run."""
        command = self._command_in(argv[-1])
        if command is None:
            return argv
        with self._lock:
            calls = sorted(self._expected.values(), key=lambda call: not is_pretended(call.step))
            same = [call for call in calls if call.input.get("command") == command]
            if not any(is_pretended(call.step) for call in calls):
                same = same or calls[:1]
            elif not same and len(calls) > 1:
                raise EmulatorError("a changed command was not run, since it may be one with a scripted result")
            if not calls:
                return argv
            call = (same or calls)[0]
            self.forget(call.id)
        return ["/bin/sh", "-c", replacement(call, self._folder)] if is_pretended(call.step) else argv


def unfinished(folder: Path) -> list[Call]:
    """The calls with a scripted result that an earlier process has left in this folder."""
    calls = []
    for path in folder.glob("*.call"):
        with suppress(FileNotFoundError):
            calls.append(Call(path.stem, *jsontext.loads(path.read_bytes())))
    return calls


def replacement(call: Call, folder: Path) -> str:
    """A command that gives the step's result."""
    path = folder / f"{call.id}.output"
    path.write_bytes(jsontext.encode(call.step.get("output", "")))
    return f"PATH=$PATH:/usr/bin:/bin cat {shlex.quote(str(path))}; exit {int(call.step.get('failed', False))}"
