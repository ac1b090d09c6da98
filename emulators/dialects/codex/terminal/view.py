"""What is on the screen, and how it is drawn. Any thread may change it."""

import os
import re
from time import monotonic

from emulators.dialects.codex.terminal import cells
from emulators.dialects.codex.terminal.cells import TranscriptCell
from emulators.dialects.codex.terminal.composer import EMULATED_COMMANDS, CodexComposer
from emulators.dialects.codex.terminal.dialogs import CodexDialog, described
from emulators.dialects.codex.terminal.transcript import TerminalTranscript
from emulators.dialects.codex.thread import ThreadSettings
from emulators.engine.process import Process
from emulators.hints import Wait
from emulators.protocols.terminal.screen import ALTERNATE_SCREEN, BRACKETED_PASTE, Row, Terminal
from emulators.protocols.terminal.text import width, wrapped
from emulators.runtime import waiting

SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
TICK_SECONDS = 0.1
LISTED = 8
STEERING = "• Messages to be submitted after next tool call (press esc to interrupt and send immediately)"


class CodexView:
    def __init__(self, process: Process, full_screen: bool) -> None:
        self.process, self.terminal = process, Terminal(process)
        self.transcript, self.composer = TerminalTranscript(full_screen), CodexComposer()
        #: None until a thread is open. A dialog has the whole screen until then.
        self.settings: ThreadSettings | None = None
        self.name = self.hint = ""
        self.warnings: set[str] = set()
        #: The first is shown.
        self.dialogs: list[CodexDialog] = []
        #: When the running turn started, what the busy line says of it, and the line below that.
        self.busy_since: float | None = None
        self.activity = self.hook_status = self.detail = ""
        #: The messages that wait for the turn's next step, and those that wait for its end.
        self.steering: list[str] = []
        self.queued: list[str] = []
        #: The ids of the commands that are running.
        self.commands: set[str] = set()
        #: The wire's own, since a fatal error closes the view while it holds that one.
        self.lock = process.wire.lock
        self._is_open = self._ticks = False

    def open(self) -> None:
        self.terminal.open([BRACKETED_PASTE, ALTERNATE_SCREEN] if self.transcript.full_screen else [BRACKETED_PASTE])
        self.terminal.on_resize, self._is_open = self._draw_again, True

    def _draw_again(self) -> None:
        """A terminal breaks its rows anew when it is resized, so the history is written again."""
        with self.lock:
            transcript = self.transcript
            transcript.cells, transcript.written = transcript.written + transcript.cells, []
            self.draw(clear=not transcript.full_screen)

    def close(self) -> None:
        """Leaves the transcript, unless it was on the full screen."""
        with self.lock:
            if self._is_open:
                self._is_open = False
                if not self.transcript.full_screen:
                    final, rest = self.transcript.take_rows(self.terminal.columns)
                    self.terminal.draw([], history=final + rest)
                self.terminal.set_title("")
                self.terminal.restore()

    def add(self, cell: TranscriptCell | None, item_id: str = "") -> None:
        with self.lock:
            self.transcript.add(cell, item_id)

    def add_before_item(self, cell: TranscriptCell, item_id: str) -> None:
        with self.lock:
            shown = self.transcript.cells
            shown.insert(next((at for at, one in enumerate(shown) if one.pending == item_id), len(shown)), cell)

    def choose(self, dialog: CodexDialog, wait: Wait = waiting.wait) -> int:
        """Shows the dialog until the thread that reads keys has given it a choice."""
        self.dialogs.append(dialog)
        try:
            self.draw()
            waiting.wake()
            with waiting.WaitingFor(f"a key in {dialog.name}"):
                wait(lambda: dialog.choice is not None)
        finally:
            self.dialogs.remove(dialog)
            waiting.wake()
            self.draw()
        return dialog.choice or 0

    def begin_work(self) -> None:
        with self.lock:
            self.busy_since, self.activity, self.detail = monotonic(), "", ""
            if not self._ticks:
                self._ticks = True
                waiting.spawn(self._tick)

    def _tick(self) -> None:
        while True:
            waiting.wait(waiting.never, 1 if self.dialogs else TICK_SECONDS)
            waiting.wait(lambda: not self.process.active_hangs)
            with self.lock:
                if self.busy_since is None:
                    self._ticks = False
                    return
                self.draw()

    def draw(self, clear: bool = False) -> None:
        with self.lock:
            if not self._is_open:
                return
            terminal, dialog = self.terminal, next(iter(self.dialogs[:1]), None)
            columns, cursor = terminal.columns, None
            if dialog:
                bottom: list[Row] = ["", *[""] * bool(self.settings), *dialog.rows(columns)]
            elif self.settings:
                bottom, cursor = self._input_rows(self.settings, columns)
            else:
                return
            history: list[str] = []
            if not self.transcript.full_screen:
                history, top = self.transcript.take_rows(columns)
            elif self.settings:
                room = terminal.rows - len(bottom)
                top = self.transcript.last_rows(columns, room) if room > 0 else []
            else:
                top, bottom = [], bottom + [""] * (terminal.rows - len(bottom))
            if self.settings:
                terminal.set_title(self._title(self.settings.cwd))
            terminal.draw([*top, *bottom], cursor and (len(top) + cursor[0], cursor[1]), history, clear)

    def _title(self, cwd: str) -> str:
        name = self.name if len(self.name) <= 48 else f"{self.name[:45]}..."
        title = " | ".join(filter(None, (name, os.path.basename(cwd))))
        if self.busy_since is None:
            return title
        seconds = monotonic() - self.busy_since
        if self.dialogs:
            return f"[ {'!.'[int(seconds) % 2]} ] Action Required | {title}"
        return f"{SPINNER[int(seconds / TICK_SECONDS) % len(SPINNER)]} {title}"

    def _input_rows(self, settings: ThreadSettings, columns: int) -> tuple[list[Row], tuple[int, int]]:
        composer, rule = self.composer, [("─" * columns, "2")]
        above: list[Row] = ["", *self._status_rows(columns)]
        if listed := [(f"/{name}", EMULATED_COMMANDS.get(name, "")) for name in composer.completions]:
            marked = (composer.marked or 0) % len(listed)
            rows = [("› " if at == marked else "  ") + row for at, row in enumerate(described(listed))]
            above += rows[max(0, marked + 1 - LISTED) :][:LISTED]
        typed, (row, column) = composer.rows(columns - 1, "› ", "  ")
        if composer.text.startswith("!"):
            typed[0], column = f"! {typed[0][3:]}", column if row else max(2, column - 1)
        box: list[Row] = [*typed] if composer.text else [[("›", "1"), (" ", ""), ("Ask Codex to do anything", "2")]]
        footer = [] if listed else [self._hints(settings, columns)]
        cursor = len(above) + 1 + row, column
        return [*above, rule, *box, rule, *self._status_line(settings, columns), *footer], cursor

    def _status_rows(self, columns: int) -> list[str]:
        rows = []
        if self.busy_since is not None:
            seconds = monotonic() - self.busy_since
            glyph, took = "•◦"[int(seconds / 0.6) % 2], cells.elapsed(int(seconds))
            rows += [f"{glyph} {self.activity or 'Working'} ({took} • esc to interrupt)"]
            rows[0] += f" · {self.hook_status}" if self.hook_status else ""
            if count := len(self.commands):
                rows[0] += f" · {count} background terminal{'s' * (count > 1)} running · /ps to view · /stop to close"
            rows += [*(wrapped(self.detail, columns, "  └ ", "    ")[:3] if self.detail else ()), ""]
        for title, texts in ((STEERING, self.steering), ("• Queued follow-up inputs", self.queued)):
            if texts:
                rows += wrapped(title, columns, "", "  ")
                rows += [row for text in texts for row in wrapped(text[:1000], columns, "  ↳ ", "    ")[:3]]
                rows += ["    shift+← edit last queued message", ""] if texts is self.queued else [""]
        return rows

    def _status_line(self, settings: ThreadSettings, columns: int) -> list[str]:
        model = settings.model_info.name or settings.model
        parts = (f"{model} {settings.effort or 'default'}", short_path(settings.cwd), self.name)
        rows = ["  "]
        for piece in re.split(r"(?<=[ /-])", " · ".join(filter(None, parts))):
            if width(rows[-1] + piece.rstrip()) > columns - 1:
                rows.append("  ")
            rows[-1] += piece
        return rows

    def _hints(self, settings: ThreadSettings, columns: int) -> str:
        left = "← for agents · ? for shortcuts"
        if self.composer.text:
            left = "" if self.busy_since is None else "tab to queue message"
        left, count = f"  {self.hint or left}", len(self.warnings)
        parts = ["Plan mode (shift+tab to cycle)"] if settings.mode == "plan" else []
        parts = ["Shell mode"] if self.composer.text.startswith("!") else parts
        parts += [f"⚠ {count} warning{'s' * (count > 1)} · f2 to view"] if count else []
        if width(left) + width(right := " · ".join(parts)) > columns - 2:
            left = left.removesuffix(" · ? for shortcuts")
        room = columns - 1 - width(left) - width(right)
        return left + " " * room + right if right and room > 0 else left


def short_path(path: str) -> str:
    home = os.environ.get("HOME", "").rstrip("/")
    return "~" + path[len(home) :] if home and f"{path}/".startswith(f"{home}/") else path
