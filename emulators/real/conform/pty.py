"""A command on a pseudo-terminal, and its screen as a terminal emulator renders it."""

import copy
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyte

from emulators.types import Json

KEYS = {
    "enter": "\r", "escape": "\x1b", "tab": "\t", "shift-tab": "\x1b[Z", "backspace": "\x7f", "alt-enter": "\x1b\r",
    "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F",
    **{f"ctrl-{chr(code + 96)}": chr(code) for code in range(1, 27)},
}  # fmt: skip
#: Sequences of newer terminals, which pyte would print a part of.
UNKNOWN = re.compile(rb"\x1b(?:\[[<=>][\d;]*[a-z]|\[\?[\d;]*(?:u|\$p|m)|\[\d* q|[P_].*?\x1b\\)", re.DOTALL)
UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*|[P_][^\x1b]*\x1b?)?\Z")
ALTERNATE_SCREEN, BRACKETED_PASTE = 1049, 2004
HISTORY_ROWS = 10_000
#: The longest wait for the rest of an ended command's output, since a child that it left may write for ever.
DRAIN_SECONDS = 5.0


class _RenderedScreen(pyte.Screen):
    """Adds what pyte lacks: answers to queries, the alternate screen, scrolling commands and plain history."""

    def __init__(self, columns: int, rows: int, master: int) -> None:
        self._master, self._main = master, dict[int, Any]()
        self.scrolled: deque[str] = deque(maxlen=HISTORY_ROWS)
        super().__init__(columns, rows)

    def write_process_input(self, data: str) -> None:
        with suppress(OSError):
            os.write(self._master, data.encode())

    def row(self, number: int) -> str:
        return "".join(self.buffer[number][column].data for column in range(self.columns)).rstrip()

    def has_mode(self, mode: int) -> bool:
        return mode << 5 in self.mode

    def set_mode(self, *modes: int, **keys: Any) -> None:
        if ALTERNATE_SCREEN in modes and not self.has_mode(ALTERNATE_SCREEN):
            self._main = copy.deepcopy(dict(self.buffer))
            self.save_cursor()
            self.buffer.clear()
        super().set_mode(*modes, **keys)

    def reset_mode(self, *modes: int, **keys: Any) -> None:
        if ALTERNATE_SCREEN in modes and self.has_mode(ALTERNATE_SCREEN):
            self.buffer.clear()
            self.buffer.update(self._main)
            self.restore_cursor()
        super().reset_mode(*modes, **keys)

    def index(self) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        if self.cursor.y == bottom and top == 0 and not self.has_mode(ALTERNATE_SCREEN):
            self.scrolled.append(self.row(0))
        super().index()

    def erase_in_display(self, how: int = 0, *more: Any, **keys: Any) -> None:
        if how == 3:
            self.scrolled.clear()
        else:
            super().erase_in_display(how, *more, **keys)

    def scroll_up(self, count: int = 1, **_: Any) -> None:
        self._scroll(count, up=True)

    def scroll_down(self, count: int = 1, **_: Any) -> None:
        self._scroll(count, up=False)

    def _scroll(self, count: int, up: bool) -> None:
        (top, bottom), row = self.margins or (0, self.lines - 1), self.cursor.y
        self.cursor.y = bottom if up else top
        for _ in range(count or 1):
            (self.index if up else self.reverse_index)()
        self.cursor.y = row


class _ScreenInput(pyte.ByteStream):
    csi = pyte.ByteStream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class PtyProcess:
    def __init__(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], columns: int = 100, rows: int = 40
    ) -> None:
        self._master, self._slave = os.openpty()
        self._screen, self._lock = _RenderedScreen(columns, rows, self._master), threading.Lock()
        self._changed = time.monotonic()
        #: Whether output has been read that is not on the screen yet.
        self._rendering = False
        self._closed, self._closing = threading.Event(), os.pipe()
        self.resize(columns, rows)
        self._settings = termios.tcgetattr(self._slave)
        self.process = subprocess.Popen(
            argv, cwd=cwd, env={"TERM": "xterm-256color", **env}, preexec_fn=lambda: os.login_tty(self._slave)
        )
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self) -> "PtyProcess":
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.close()
        for descriptor in (self._slave, *self._closing):
            os.close(descriptor)

    @property
    def text(self) -> str:
        """The history and the screen, without trailing white space."""
        self._drain()
        with self._lock:
            screen = self._screen
            history = [] if screen.has_mode(ALTERNATE_SCREEN) else screen.scrolled
            return "\n".join([*history, *map(screen.row, range(screen.lines))]).rstrip()

    @property
    def state(self) -> Json:
        """What a program may change of its terminal."""
        self._drain()
        return {
            "title": self._screen.title,
            "restored": self._closed.is_set() or termios.tcgetattr(self._slave) == self._settings,
            "alternate_screen": self._screen.has_mode(ALTERNATE_SCREEN),
            "bracketed_paste": self._screen.has_mode(BRACKETED_PASTE),
            "cursor_shown": not self._screen.cursor.hidden,
        }

    def write(self, text: str) -> None:
        data = text.encode()
        while data:
            data = data[os.write(self._master, data) :]

    def press(self, key: str) -> None:
        self.write(KEYS.get(key, key))

    def paste(self, text: str) -> None:
        self.write(f"\x1b[200~{text}\x1b[201~")

    def resize(self, columns: int, rows: int) -> None:
        with self._lock:
            self._screen.resize(rows, columns)
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def settle(self, seconds: float, at_most: float) -> None:
        """Waits until there has been no output for so long."""
        start = time.monotonic()
        while (now := time.monotonic()) < min(max(start, self._changed) + seconds, start + at_most):
            time.sleep(min(0.02, start + at_most - now))

    def close(self) -> None:
        """Closes the terminal, as closing its window does."""
        os.write(self._closing[1], b"x")
        self._closed.wait()

    def _drain(self) -> None:
        """If the command has ended, waits until all that it wrote is on the screen."""
        if self.process.poll() is None:
            return
        deadline = time.monotonic() + DRAIN_SECONDS
        while not self._closed.is_set() and time.monotonic() < deadline:
            if not select.select([self._master], [], [], 0)[0] and not self._rendering:
                return
            time.sleep(0.005)

    def _read(self) -> None:
        stream, held = _ScreenInput(self._screen, strict=False), b""
        try:
            while self._closing[0] not in select.select([self._master, self._closing[0]], [], [])[0]:
                self._rendering = True
                data = held + os.read(self._master, 1 << 16)
                end = found.start() if (found := UNFINISHED.search(data)) else len(data)
                data, held = data[:end], data[end:]
                with self._lock:
                    stream.feed(UNKNOWN.sub(b"", data))
                    self._changed = time.monotonic()
                self._rendering = False
        finally:
            os.close(self._master)
            self._closed.set()
