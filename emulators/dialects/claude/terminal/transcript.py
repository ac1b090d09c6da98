"""The conversation as the screen shows it, from frames, or on a resume from the rows of a session file."""

from __future__ import annotations

import re
import time

from emulators.dialects.claude import frames, settings
from emulators.dialects.claude.store import FEEDBACK
from emulators.dialects.claude.terminal.prompt_box import without_paste_tags
from emulators.hints import TYPE_CHECKING, Json, Literal
from emulators.protocols.terminal.text import wrapped

if TYPE_CHECKING:
    from emulators.dialects.claude.terminal.call_rows import ShownCall

ItemKind = Literal["prompt", "reply", "event", "thought", "notice", "output", "done", "calls"]
INTERRUPTED = "Interrupted · What should Claude do instead?"
BELOW = "  ⎿ \xa0"
MARKERS = {"prompt": "❯ ", "reply": "● ", "event": "● ", "thought": "  ", "notice": "∷ ", "output": BELOW, "done": "✻ "}


class TranscriptItem:
    def __init__(self, kind: ItemKind, text: str = "") -> None:
        self.kind, self.text = kind, text
        self.calls: list[ShownCall] = []
        self._rows: list[str] = []
        self._drawn_for: object = None

    def rows(self, columns: int) -> list[str]:
        state = columns, self.text, [call.result is None for call in self.calls]
        if state != self._drawn_for:
            self._drawn_for, self._rows = state, self._render(columns)
        return self._rows

    def _render(self, columns: int) -> list[str]:
        if self.calls:
            from emulators.dialects.claude.terminal import call_rows

            return call_rows.rows(self.calls, columns)
        text, marker = self.text, MARKERS[self.kind]
        if self.kind == "reply":
            from emulators.dialects.claude.terminal import markdown

            text = markdown.plain(text)
        rows = wrapped(text, columns - (self.kind == "prompt"), marker, " " * len(marker))
        return rows if self.kind == "output" else ["", *rows]


class ClaudeTranscript:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._items: list[TranscriptItem] = []
        self._calls: dict[str, ShownCall] = {}
        self._was_reset = False
        #: The text that the model is writing, in pieces.
        self._pieces: list[str] = []
        #: What the busy line says, and how many characters the model has written in this turn.
        self.activity, self.written = "Working", 0
        #: What stands in for the busy line while a request is tried again.
        self.retry = ""

    def rows(self, columns: int, room: int) -> list[str]:
        """At least the last `room` rows, if there are so many."""
        items = self._items + ([TranscriptItem("reply", "".join(self._pieces))] if self._pieces else [])
        rows: list[str] = []
        while items and len(rows) < room:
            rows = items.pop().rows(columns)[-room:] + rows
        return rows

    def add(self, kind: ItemKind, text: str) -> None:
        self._items.append(TranscriptItem(kind, text))

    def add_prompt(self, text: str) -> None:
        self.add("prompt", without_paste_tags(text))

    def add_notification(self, text: str) -> None:
        for summary in re.findall("<summary>(.*?)</summary>", text):
            self.add("event", summary)

    def ends_with(self, kind: ItemKind) -> bool:
        return bool(self._items) and self._items[-1].kind == kind and not self._pieces

    def withdraw_prompt(self) -> str:
        """Removes the last prompt, and the line that says that it was interrupted. Returns its text."""
        at = max((at for at, item in enumerate(self._items) if item.kind == "prompt"), default=len(self._items))
        withdrawn = self._items[at:]
        self._items[at:] = [item for item in withdrawn[1:] if item.text != INTERRUPTED]
        return withdrawn[0].text if withdrawn else ""

    def add_row(self, row: Json) -> None:
        text = frames.text_of(settings.table(row, "message").get("content"))
        if row.get("subtype") == "turn_duration":
            self.add("done", f"Worked for {duration(row.get('durationMs'))} · done {_clock(row.get('timestamp'))}")
        elif settings.table(row, "attachment").get("commandMode") == "prompt":
            self.add_prompt(frames.text_of(row["attachment"].get("prompt")))
        elif text.startswith("<task-notification>"):
            self.add_notification(text)
        elif command := re.search(r"<command-name>(.*?)<(?:.*<command-args>(.*)</command-args>)?", text, re.S):
            self.add_prompt(" ".join(filter(None, command.groups())))
        elif "promptSource" in row:
            self.add_prompt(text)
        elif row.get("type") in ("user", "assistant"):
            self.add_frame(row)

    def add_frame(self, frame: Json) -> None:
        content = settings.table(frame, "message").get("content")
        blocks = frames.text(content) if isinstance(content, str) else settings.objects(content)
        match frame:
            case {"event": {"delta": {"text": piece}}}:
                self._pieces.append(piece)
                self.written += len(piece)
            case {"type": "assistant"}:
                self._end_text(keep=_is_error(frame))
                for block in blocks:
                    self._add_model_block(block, frame)
            case {"type": "user"}:
                self._end_text(keep=True)
                for block in blocks:
                    self._add_user_block(block, frame)
            case {"type": "conversation_reset"}:
                self._was_reset = True
            case {"subtype": "init"} if self._was_reset:  # the hooks of /clear have run
                self._items, self._calls, self._was_reset = [], {}, False
            case {"subtype": "api_retry"}:
                why = f"{frame['error_status'] or 'API'} {'Overloaded' if frame['error'] == 'overloaded' else 'error'}"
                delay = duration(max(frame["retry_delay_ms"], 1000))
                self.retry = f"{why} · retrying in {delay} · attempt {frame['attempt']}/{frame['max_retries']}"
            case {"event": {"type": "message_start"}}:
                self.retry = ""
            case {"subtype": "informational" | "model_fallback", "content": text}:
                self.add("notice", text)
            case {"subtype": "status", "status": status}:
                self.activity = "Compacting conversation" if status == "compacting" else "Working"

    def _end_text(self, keep: bool) -> None:
        text, self._pieces = "".join(self._pieces), []
        if keep and text:
            self.add("reply", text)

    def _add_model_block(self, block: Json, frame: Json) -> None:
        text = str(block.get("text", ""))
        if block.get("type") == "thinking":
            took = frame.get("thinking_duration_ms") or frame.get("thinkingDurationMs")
            self.add("thought", f"Thought for {duration(max(took if isinstance(took, int) else 0, 1000))}")
        elif block.get("type") == "tool_use":
            from emulators.dialects.claude.terminal.call_rows import ShownCall

            call = self._calls[str(block.get("id"))] = ShownCall(block, self._cwd)
            self.written += len(str(block.get("input")))
            if not (call.is_grouped and self.ends_with("calls") and self._items[-1].calls[-1].is_grouped):
                self._items.append(TranscriptItem("calls"))
            self._items[-1].calls.append(call)
        elif text.strip():
            self.add("notice" if _is_error(frame) else "output" if "local_command_source" in frame else "reply", text)

    def _add_user_block(self, block: Json, frame: Json) -> None:
        text = str(block.get("text", ""))
        if call := self._calls.get(str(block.get("tool_use_id"))):
            call.finish(block, frame)
        elif text == "[Request interrupted by user]":
            self.add("notice", INTERRUPTED)
        elif text.startswith("<local-command-stdout>Compacted"):
            self.add("output", "Compacted (ctrl+o to see full summary)")
        elif text.startswith(FEEDBACK):
            self.add("notice", "Ran 1 stop hook")
            self.add("output", f"Stop hook reported a problem\n{text.removeprefix(FEEDBACK).rstrip()}")


def duration(milliseconds: object) -> str:
    minutes, seconds = divmod(milliseconds // 1000 if isinstance(milliseconds, int) else 0, 60)
    return f"{minutes}m {seconds}s" if minutes else f"{seconds}s"


def _is_error(frame: Json) -> bool:
    return bool(frame.get("is_api_error_message") or frame.get("isApiErrorMessage"))


def _clock(timestamp: object) -> str:
    from datetime import datetime

    try:
        moment = time.localtime(datetime.fromisoformat(str(timestamp)).timestamp())
    except ValueError:
        moment = time.localtime()
    return time.strftime("%I:%M %p", moment).lstrip("0")
