"""The client of a scenario's command that runs on a terminal: it types keys, and looks at the screen."""

import re
import signal
import time
from collections.abc import Callable
from typing import Any

from emulators.real.conform import patterns
from emulators.real.conform.pty import PtyProcess
from emulators.real.conform.scenario import ScenarioStuck, TerminalAction
from emulators.real.conform.workspace import ScenarioWorkspace
from emulators.types import Json

#: How long the screen must rest after a key or before a look, on the real CLI and on the emulator; and the longest
#: wait for that, since a spinner never rests.
REAL_REST_SECONDS, REST_SECONDS, MOST_SECONDS = 0.3, 0.15, 1.0


class TerminalRun:
    def __init__(self, workspace: ScenarioWorkspace, terminal: PtyProcess, timeout: float) -> None:
        self._workspace, self._terminal, self._timeout = workspace, terminal, timeout
        self.frames: list[Json] = []

    def play(self, actions: list[TerminalAction]) -> None:
        for action in actions:
            self._act(action.kind, patterns.filled(getattr(action, action.kind), self._workspace.variables))
        self._wait(lambda: self._terminal.process.poll() is not None, "its exit")
        self._rest()
        self.frames.append({"left": self._terminal.state})

    def _act(self, kind: str, given: Any) -> None:
        terminal = self._terminal
        match kind:
            case "type" | "paste":
                (terminal.write if kind == "type" else terminal.paste)(given)
                self._rest()
            case "press":
                for key in given:
                    terminal.press(key)
                    self._rest()
            case "keys":
                for key in given:
                    terminal.press(key)
            case "expect":
                self._workspace.variables.update(self._find(given).groupdict())
            case "gone":
                self._wait(lambda: not re.search(given, terminal.text, re.MULTILINE), f"a screen without /{given}/")
            case "look":
                self._find(given)
                self._rest()
                rows = self._find(given)[0].split("\n")
                self.frames.append({"rows": [row for row in rows if row], "title": terminal.state["title"]})
            case "resize":
                terminal.resize(*given)
            case "close":
                terminal.close()
            case "signal":
                terminal.process.send_signal(signal.Signals[given])
            case "touch":
                self._workspace.path(given).touch()
            case "exists":
                self._wait(self._workspace.path(given).exists, f"the file {given}")

    def _find(self, pattern: str) -> re.Match[str]:
        found: re.Match[str] = self._wait(lambda: re.search(pattern, self._terminal.text, re.M), f"/{pattern}/")
        return found

    def _rest(self) -> None:
        self._terminal.settle(REAL_REST_SECONDS if self._workspace.real else REST_SECONDS, MOST_SECONDS)

    def _wait(self, until: Callable[[], Any], what: str) -> Any:
        deadline = time.monotonic() + self._timeout
        while not (found := until()):
            if self._terminal.process.poll() is not None:
                deadline = min(deadline, time.monotonic() + MOST_SECONDS)
            if time.monotonic() > deadline:
                raise ScenarioStuck(f"the terminal never gave {what}; it shows:\n{self._terminal.text}")
            time.sleep(0.02)
        return found
