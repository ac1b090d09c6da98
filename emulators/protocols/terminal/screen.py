"""The terminal of a CLI: rows that scroll away as history, and below them rows that are drawn again and again."""

import _signal  # type: ignore[import-not-found]
import os
import select
import termios
import tty

from emulators.engine.process import Process, cleanups
from emulators.hints import Callable, Iterator, Sequence
from emulators.protocols.terminal.keys import ESCAPE_SECONDS, Key, KeyReader
from emulators.protocols.terminal.text import clipped, printable, width
from emulators.runtime import waiting

#: Text, or pieces of text, each with the parameters of its style: "1" is bold, "2" dim, and "" plain.
Row = str | Sequence[tuple[str, str]]
BRACKETED_PASTE, ALTERNATE_SCREEN = 2004, 1049
SHOW_CURSOR, HIDE_CURSOR = "\x1b[?25h", "\x1b[?25l"


class Terminal:
    """Only this class writes escape sequences. Whatever text it is given is made printable and cut to the width."""

    def __init__(self, process: Process) -> None:
        self._process, self._wire = process, process.wire
        #: Called after the size has changed.
        self.on_resize: Callable[[], object] = lambda: None
        self.columns, self.rows = _size()
        self._modes: Sequence[int] = ()
        self._title = ""
        #: How many rows were last drawn, and the one that the cursor is on.
        self._height = self._cursor_row = 0

    def open(self, modes: Sequence[int] = (BRACKETED_PASTE,)) -> None:
        """Takes over the terminal and turns these private modes on, until the process ends in any way."""
        self._saved, self._modes = termios.tcgetattr(0), modes
        cleanups.add(self.restore)
        tty.setraw(0, termios.TCSANOW)
        self._process.on_signal(_signal.SIGWINCH, self._resize)
        self._wire.write("".join(f"\x1b[?{mode}h" for mode in modes))

    def add_mode(self, mode: int) -> None:
        if mode not in self._modes:
            self._modes = (*self._modes, mode)
            self._wire.write(f"\x1b[?{mode}h")

    def restore(self) -> None:
        """Leaves the cursor below what was drawn. Output may be muted by now, so this does not use the wire."""
        if self.restore not in cleanups:
            return
        cleanups.discard(self.restore)
        below = "" if ALTERNATE_SCREEN in self._modes else "\r\n" * (self._height - self._cursor_row)
        ending = below + "".join(f"\x1b[?{mode}l" for mode in self._modes) + SHOW_CURSOR
        try:
            termios.tcsetattr(0, termios.TCSANOW, self._saved)
            if select.select([], [1], [], 1)[1]:
                os.write(1, ending.encode())
        except (OSError, termios.error):  # the terminal was closed
            pass

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._wire.write(f"\x1b]0;{' '.join(printable(title).splitlines())}\x07")

    def draw(
        self,
        rows: Sequence[Row],
        cursor: tuple[int, int] | None = None,
        history: Sequence[Row] = (),
        clear: bool = False,
    ) -> None:
        """Adds to the history, and shows `rows` in place of the last ones. `cursor` is a row of them, and a column.

        Rows that do not fit are left out at the top. `clear` first empties the screen and its history.
        """
        with self._wire.lock:
            hidden = max(0, len(rows) - self.rows)
            shown = [*rows[hidden:]] or [""]
            start = "\x1b[H\x1b[2J\x1b[3J" if clear else f"{_up(self._cursor_row)}\r\x1b[J"
            text = HIDE_CURSOR + start + "\r\n".join(map(self._rendered, (*history, *shown)))
            self._height, self._cursor_row = len(shown), len(shown) - 1
            if cursor:
                self._cursor_row = max(0, cursor[0] - hidden)
                text += f"{_up(len(shown) - 1 - self._cursor_row)}\x1b[{cursor[1] + 1}G{SHOW_CURSOR}"
            self._wire.write(text)

    def keys(self) -> Iterator[list[Key]]:
        """The keys, as many at a time as came together, until the terminal is closed."""
        reader = KeyReader()
        while True:
            data = b""
            if select.select([0], [], [], ESCAPE_SECONDS if reader.is_undecided else None)[0]:
                try:
                    data = os.read(0, 1 << 16)
                except OSError:
                    return
                if not data:
                    return
                self._wire.record("cli", data)
            waiting.wait(lambda: not self._process.active_hangs)
            if keys := reader.feed(data):
                yield keys

    def _resize(self, _: int) -> None:
        self.columns, self.rows = _size()
        self.on_resize()

    def _rendered(self, row: Row) -> str:
        room, pieces = self.columns, []
        for text, style in [(row, "")] if isinstance(row, str) else row:
            text = clipped(printable(text).replace("\n", " "), room)
            room -= width(text)
            pieces.append(f"\x1b[{style}m{text}\x1b[0m" if style else text)
        return "".join(pieces)


def _up(rows: int) -> str:
    return f"\x1b[{rows}A" if rows else ""


def _size() -> tuple[int, int]:
    """A terminal that was never given a size reports zeros."""
    try:
        columns, rows = os.get_terminal_size(1)
    except OSError:
        columns = rows = 0
    return columns or 80, rows or 24
