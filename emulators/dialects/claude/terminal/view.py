"""claude's screen: the conversation above, and below it the input box with its footer, or a dialog."""

from __future__ import annotations

import os
from contextlib import suppress

from emulators import files
from emulators.dialects.claude import models, settings
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.dialects.claude.terminal.prompt_box import ClaudePromptBox, without_paste_tags
from emulators.dialects.claude.terminal.transcript import ClaudeTranscript, duration
from emulators.errors import EmulatorError
from emulators.hints import TYPE_CHECKING, Json
from emulators.protocols.terminal.screen import Row, Terminal
from emulators.protocols.terminal.text import clipped, width, wrapped
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.claude.terminal.dialogs import ClaudeDialog
    from emulators.dialects.claude.terminal.status_line import ClaudeStatusLine

MODE_LABELS = {
    "default": "⏸ manual mode on",
    "acceptEdits": "⏵⏵ accept edits on",
    "plan": "⏸ plan mode on",
    "auto": "⏵⏵ auto mode on",
    "bypassPermissions": "⏵⏵ bypass permissions on",
    "dontAsk": "⏵⏵ don't ask on",
}
SPINNER, TICK_SECONDS = "·✢*✶✻✽✽✻✶*✢·", 0.12
MARKER = "❯\xa0"
IDLE = "a prompt in its input box"


class ClaudeScreen:
    def __init__(self, app: ClaudeApp, terminal: Terminal) -> None:
        self.app, self._terminal, self._wire = app, terminal, app.process.wire
        self.session: ClaudeSession | None = None
        self.transcript, self.box = ClaudeTranscript(app.workspace.root), ClaudePromptBox(app.process.ids)
        #: The dialogs that wait for an answer. The first is shown.
        self.dialogs: list[ClaudeDialog] = []
        #: What stands in for the footer for a moment, and what is shown above the box.
        self.hint = self.upper_hint = ""
        self.has_failed = False
        #: How many keys have come.
        self.key_count = 0
        self._status: ClaudeStatusLine | None = None
        self._wait: waiting.WaitingFor | None = None
        self._drawn: object = None
        self._is_closed = False
        terminal.on_resize = lambda: self.draw(clear=True)

    def draw(self, clear: bool = False) -> None:
        with self._wire.lock:
            if not (session := self.session) or self._is_closed:
                return
            dialog = next(iter(self.dialogs), None)
            self._report_wait(f"a key in {dialog.name}" if dialog else None if session.active else IDLE)
            terminal, is_busy = self._terminal, session.active and not dialog
            lower, cursor = (dialog.rows(terminal.columns), None) if dialog else self._input(session)
            if cursor and is_busy:
                lower, cursor = ["", self._busy_line(), *lower], (cursor[0] + 2, cursor[1])
            room = max(terminal.rows - len(lower), 0)
            upper = self._conversation(session, room)[-room:] if room else []
            rows: list[Row] = [*upper, *[""] * (room - len(upper)), *lower]
            if cursor:  # claude hides the terminal's own
                text = lower[cursor[0]]
                before = clipped(text, cursor[1])
                after = text[len(before) :] or " "
                rows[room + cursor[0]] = [(before, ""), (after[0], "7"), (after[1:], "")]
            try:
                if not settings.env_flag("CLAUDE_CODE_DISABLE_TERMINAL_TITLE"):
                    glyph = "◐◑"[self._elapsed_ms() // 1000 % 2] if is_busy else "✳"
                    terminal.set_title(f"{glyph} {session.agent.title or 'Claude Code'}")
                if clear or rows != self._drawn:
                    self._drawn = rows
                    terminal.draw(rows, clear=clear)
            except EmulatorError:
                if os.isatty(1):  # else the end of its input ends the process
                    raise

    def close(self) -> None:
        has_lock = self._wire.lock.acquire(timeout=1)  # a turn may be stuck in a write or a hang
        self._is_closed = True
        if has_lock:
            with suppress(EmulatorError):  # the terminal was closed
                self._terminal.set_title("")
        self._terminal.restore()
        if has_lock:
            self._wire.lock.release()

    def start_busy_line(self) -> None:
        self.transcript.written, self.transcript.retry = 0, ""
        self.draw()
        waiting.spawn(self._tick, self.app.turn)

    def refresh_status(self) -> None:
        """Runs the status line command again, if there is one."""
        if self.session and "statusLine" in self.app.settings:
            from emulators.dialects.claude.terminal.status_line import ClaudeStatusLine

            self._status = self._status or ClaudeStatusLine(self.session, self.draw)
            self._status.refresh()

    def tasks(self) -> list[Json]:
        """The tasks that run in the background."""
        board = self.session and self.session.agent.tasks
        return [task.for_hooks() for task in list(board.running.values())] if board else []

    def _tick(self, turn: object) -> None:
        def has_ended() -> bool:
            return self.app.turn is not turn or not (self.session and self.session.active)

        while not waiting.wait(has_ended, TICK_SECONDS):
            self.draw()
            waiting.wait(lambda: not self.dialogs)

    def _report_wait(self, what: str | None) -> None:
        """Says what the screen waits for, if anything, so that a stuck run can be explained."""
        if self._wait and self._wait.what != what:
            self._wait.__exit__()
            self._wait = None
        if what and not self._wait:
            self._wait = waiting.WaitingFor(what, "idle" if what == IDLE else "other")
            self._wait.__enter__()

    def _elapsed_ms(self) -> int:
        return max(self.app.process.ids.now() - self.app.turn.began, 0) if self.app.turn.began else 0

    def _conversation(self, session: ClaudeSession, room: int) -> list[str]:
        app, columns = self.app, self._terminal.columns
        home, folder = files.expand_home("~"), app.workspace.root
        folder = f"~{folder.removeprefix(home)}" if f"{folder}/".startswith(f"{home}/") else folder
        about = (f"Claude Code v{app.version}", f"{models.title(session.model)} · API Usage Billing", folder)
        rows = ["", *(" " * 11 + text for text in about), "", *self.transcript.rows(columns, room)]
        for prompt in list(session.steering):
            rows += ["", *wrapped(without_paste_tags(prompt.text), columns - 1, "❯ ", "  ")]
            rows.append("  ⎿  Queued · ctrl+x ctrl+s to send now")
        return [*rows, ""] if self.dialogs else rows

    def _busy_line(self) -> str:
        if self.transcript.retry:
            return f"✻ {self.transcript.retry}"
        elapsed, tokens = self._elapsed_ms(), (self.transcript.written + 3) // 4
        detail = f" ({duration(elapsed)} · ↓ {tokens} tokens)" if tokens else ""
        return f"{SPINNER[elapsed // 120 % len(SPINNER)]} {self.transcript.activity}…{detail}"

    def _input(self, session: ClaudeSession) -> tuple[list[str], tuple[int, int]]:
        columns, title = self._terminal.columns, session.agent.title
        box, (row, column) = self.box.rows(columns - 2, MARKER, "  ")
        most = max(self._terminal.rows // 2 - 5, 3)
        first = max(row - most + 1, 0)
        box, row = box[first : first + most], row - first
        if not self.box.text and session.steering:
            box = [f"{MARKER}Press up to edit queued messages"]
        elif not self.box.text and self.has_failed and not session.active:
            box = [f"{MARKER}Send a message to try again"]
        top = f"{'─' * (columns - width(title) - 3)} {title} ─" if title else "─" * columns
        lower = [*(self._status.lines if self._status else ()), self.hint or self._footer(session)]
        above = self.upper_hint.rjust(columns - 2) if self.upper_hint else ""
        return [above, top, *box, "─" * columns, *(f"  {line}" for line in lower)], (row + 2, column)

    def _footer(self, session: ClaudeSession) -> str:
        is_manual = self.app.mode == "default"
        parts = [MODE_LABELS[self.app.mode] + ("" if is_manual else " (shift+tab to cycle)")]
        if shells := sum(task["type"] == "shell" for task in self.tasks()):
            parts = [MODE_LABELS[self.app.mode], f"{shells} shell{'s' if shells > 1 else ''}"]
        if session.active and not self.box.text:
            parts += ["esc to interrupt", "← for agents"]
        elif shells:
            parts.append("↓ to manage")
        elif not self.box.text:
            parts += ["? for shortcuts", "← for agents"] if is_manual and not self._status else ["← for agents"]
        while len(parts) > 1 and width(" · ".join(parts)) > self._terminal.columns - 4:
            parts.pop()
        return " · ".join(parts)
