"""The main agent's session on a terminal: what the screen shows of a turn's start and end."""

import os
from _thread import allocate_lock

from emulators.dialects.claude import frames, settings, store
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.dialects.claude.store import ClaudeStore
from emulators.dialects.claude.terminal.view import ClaudeScreen
from emulators.engine.events import Message, Prompt, Turn
from emulators.hints import Json, Step
from emulators.runtime import waiting
from emulators.toolkit.rows import read_rows

IDLE_MS = 60_000
MODE_FLAGS = ("--permission-mode", "--dangerously-skip-permissions")


class ClaudeTerminalSession(ClaudeSession):
    def __init__(self, app: ClaudeApp, store: ClaudeStore) -> None:
        super().__init__(app, store)
        self.writer.partial = True
        self.screen: ClaudeScreen
        #: Held by the thread that ends the process.
        self.ending = allocate_lock()

    def show_on(self, screen: ClaudeScreen) -> None:
        self.screen, screen.session = screen, self
        if os.path.exists(self.agent.store.path):
            self._resume(read_rows(self.agent.store.path))
        for row in self.agent.store.current_chain():
            screen.transcript.add_row(row)
        screen.draw(clear=True)
        screen.refresh_status()

    def on_turn_start(self, turn: Turn) -> None:
        self._echo(turn.prompt)
        super().on_turn_start(turn)
        self.app.turn.interrupted_by["via"] = "terminal"
        self.screen.start_busy_line()

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt is not self.turn.prompt:
            self._echo(prompt)
        super().on_prompt(prompt)

    def is_call(self, step: Step) -> bool:
        if step["do"] == "subagent" and not step.get("background") and not settings.env_flag(settings.NO_BACKGROUND):
            self.process.unemulated("moving every subagent to the background", "the terminal")
        return super().is_call(step)

    def on_interrupt(self, message: Message | None, output: str) -> None:
        """A prompt that has had no answer yet goes back into the box."""
        screen = self.screen
        is_withdrawn = not (self.steering or screen.box.text) and screen.transcript.ends_with("prompt")
        super().on_interrupt(message, output)
        if is_withdrawn:
            screen.box.set(screen.transcript.withdraw_prompt())

    def on_turn_end(self, turn: Turn) -> None:
        if self.signal:
            return
        screen, record = self.screen, self.app.turn
        if turn.reason == "blocked_by_hook" and not screen.box.text:
            screen.box.set(screen.transcript.withdraw_prompt())
        screen.has_failed = turn.outcome == "failed"
        if turn.outcome not in ("failed", "interrupted") and record.num_turns:
            row = {"type": "system", "subtype": "turn_duration", "durationMs": self.ids.now() - record.began}
            row |= {"isMeta": False, "uuid": self.ids.uuid4(), "timestamp": self.ids.iso()}
            self.agent.store.add(row)
            screen.transcript.add_row(row)
        super().on_turn_end(turn)
        screen.draw()
        screen.refresh_status()
        if not self.active and record.num_turns and self.agent.has_hooks("Notification"):
            waiting.spawn(self._notify_when_idle, turn, screen.key_count)

    def _resume(self, rows: list[Json]) -> None:
        """Takes up the session's name and, unless a flag says otherwise, its mode."""
        app, mode = self.app, store.last(rows, "permission-mode").get("permissionMode")
        self.agent.title = self.agent.title or str(store.last(rows, "custom-title").get("customTitle", ""))
        if mode in ("default", "acceptEdits") and not any(flag in app.arguments for flag in MODE_FLAGS):
            app.mode = str(mode)

    def _echo(self, prompt: Prompt) -> None:
        if prompt.kind == "notification":
            self.screen.transcript.add_notification(prompt.text)
        for frame in prompt.native if prompt.kind in ("prompt", "steer") else ():
            self.screen.transcript.add_prompt(frames.text_of(frame["message"]["content"]))

    def _notify_when_idle(self, turn: Turn, key_count: int) -> None:
        given = (settings.read(f"{self.app.home}/.claude.json") or {}).get("messageIdleNotifThresholdMs")
        seconds = (given if isinstance(given, int) else IDLE_MS) / 1000
        if not waiting.wait(lambda: self.turn is not turn or self.screen.key_count != key_count, seconds):
            fields = {"message": "Claude is waiting for your input", "notification_type": "idle_prompt"}
            self.agent.run_hooks("Notification", "idle_prompt", fields, waiting.wait)
