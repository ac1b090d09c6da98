"""Serves the built-in tools that an extension builds for itself, with `createBashTool` and the like (js/tools.mjs)."""

from collections.abc import Callable
from typing import Any

from emulators.dialects.pi import frames, toolbox, validation
from emulators.dialects.pi.events import PiEvents
from emulators.dialects.pi.settings import PiSettings, resolved
from emulators.dialects.pi.tools import base, reading, shell, truncation, writing
from emulators.engine.events import ToolOutcome
from emulators.runtime import waiting
from emulators.toolkit.node import JavaScriptError
from emulators.types import Json


class BuiltInTools:
    def __init__(self, settings: PiSettings, events: PiEvents) -> None:
        self._settings = settings
        self._events = events
        #: By the numbers that JavaScript gives them: the output of each call of `bash`, and the commands to end.
        self._outputs: dict[int, shell.ShellOutput] = {}
        self._stopped: set[int] = set()

    def functions(self) -> dict[str, Callable[..., Any]]:
        return {
            "declaration": toolbox.declaration,
            "truncate": truncation.truncate,
            "format_size": truncation.size,
            "resolve": resolved,
            "edit_arguments": validation.edit_arguments,
            "file_tool": self._run_file_tool,
            "show_text": lambda text, given: _result(lambda: reading.shown(text, given)),
            "edit_text": self._edit_text,
            "search_path": lambda path: shell.search_path(self._settings, path),
            "run_command": self._run_command,
            "stop_command": self._stop_command,
            "shell_progress": lambda id, output: self._outputs.setdefault(id, shell.ShellOutput()).progress(output),
            "shell_stopped": lambda id, **end: _result(lambda: self._ended(id).stopped(**end)),
            "shell_exited": lambda id, **end: self._ended(id).exited(**end).native,
        }

    def _run_file_tool(self, name: str, given: Json, cwd: str) -> Json:
        return _result(lambda: base.run_file_tool(name, given, cwd, self._settings.process))

    def _edit_text(self, text: str, given: Json) -> Json:
        written: list[str] = []
        return {"result": _result(lambda: writing.edit_text(text, given, written.append)), "text": written[0]}

    def _ended(self, id: int) -> shell.ShellOutput:
        return self._outputs.pop(id, shell.ShellOutput())

    def _run_command(self, id: int, line: str, cwd: str, env: Json, path: str = "", timeout: Any = None) -> Json:
        try:
            command = shell.start(path, line, cwd, env, timeout)
            wait = waiting.interruptible(lambda: id in self._stopped)
            command.finish(wait, timeout, lambda piece: self._events.post("output", id=id, text=piece))
        except ValueError as error:
            raise JavaScriptError(str(error)) from None
        except waiting.Interrupted:
            raise JavaScriptError("aborted") from None
        if command.timed_out:
            raise JavaScriptError(f"timeout:{timeout}")
        return {"exitCode": command.exit_code}

    def _stop_command(self, id: int) -> None:
        self._stopped.add(id)
        waiting.wake()


def _result(run: Callable[[], ToolOutcome]) -> Json:
    """Returns a tool's result, or throws its error in JavaScript."""
    try:
        outcome = run()
    except (ValueError, OverflowError) as error:
        outcome = frames.error(str(error))
    if outcome.failed:
        raise JavaScriptError(outcome.output)
    return dict(outcome.native)
