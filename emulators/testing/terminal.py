"""A command on a terminal, as a test drives it."""

import os
import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from emulators.real.conform.pty import KEYS, PtyProcess
from emulators.state import secrets

#: How long a command has to end once its terminal is closed.
HANGUP_SECONDS = 2.0


class TerminalCommand:
    """What `Emulation.terminal` returns."""

    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], size: tuple[int, int], wait_for: Callable[..., Any]
    ) -> None:
        self._pty, self._wait_for = PtyProcess(argv, os.getcwd(), {**env, "TERM": "xterm-256color"}, *size), wait_for
        self._is_open = True

    @property
    def text(self) -> str:
        """The history and the screen, as they are rendered."""
        return self._pty.text

    @property
    def title(self) -> str:
        return str(self._pty.state["title"])

    def type(self, text: str) -> None:
        self._pty.write(text)

    def paste(self, text: str) -> None:
        self._pty.paste(text)

    def press(self, *keys: str) -> None:
        for key in keys:
            if key not in KEYS and len(key) != 1:
                raise ValueError(f"{key!r} is not a key; give one character, or one of {', '.join(KEYS)}")
            self._pty.press(key)

    def resize(self, columns: int, rows: int) -> None:
        self._pty.resize(columns, rows)

    def expect(self, pattern: str, timeout: float = 30.0) -> re.Match[str]:
        """Waits until `text` has the regex, with `^` and `$` for each row."""
        __tracebackhide__ = True
        found: re.Match[str] = self._until(lambda: re.search(pattern, self.text, re.M), f"/{pattern}/", timeout)
        return found

    def wait(self, timeout: float = 30.0) -> int:
        """Waits for the command to end, and returns its status as `subprocess` gives it."""
        __tracebackhide__ = True
        self._until(lambda: self._pty.process.poll() is not None, "the command's exit", timeout)
        return self._pty.process.returncode

    def close(self) -> None:
        """Closes the terminal, as closing its window does, and kills the command if it stays."""
        if self._is_open:
            self._is_open = False
            with self._pty, suppress(subprocess.TimeoutExpired):
                self._pty.close()
                self._pty.process.wait(HANGUP_SECONDS)

    def _until(self, condition: Callable[[], object], what: str, timeout: float) -> Any:
        __tracebackhide__ = True
        try:
            return self._wait_for(condition, timeout)
        except TimeoutError as error:
            shown = secrets.hidden(f"gave up waiting for {what}; the terminal shows:\n{self.text}")
            raise TimeoutError(shown + "\n\n" + str(error).partition("\n")[2]) from None
