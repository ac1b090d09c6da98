"""codex's input box: long pastes, keys that come too fast to have been typed, and the list of slash commands."""

from time import monotonic

from emulators.protocols.terminal.inputs import InputBox
from emulators.protocols.terminal.keys import Key

LONG_PASTE = 1000
#: For so long after several characters that came at once, or after a single one, Enter is part of a paste.
BURST_SECONDS, CHARACTER_SECONDS = 0.12, 0.008
NEWLINES = ("ctrl-j", "alt-enter", "shift-enter")
EMULATED_COMMANDS = {
    "new": "start a new chat",
    "compact": "summarize the conversation",
    "plan": "switch to Plan mode",
    "rename": "rename the thread",
    "quit": "exit Codex",
    "exit": "exit Codex",
    "clear": "clear the terminal and start a new chat",
}
#: In the order of codex's list.
COMMANDS = """
    model fast presets ide permissions keymap vim experimental approve memories skills import hooks review rename new
    archive delete resume fork app init compact config recap plan voice goal agents subagents side btw copy export raw
    diff mention status usage cd pwd debug-config title statusline theme pets mcp apps plugins logout quit exit feedback
    ps stop clear personality
"""


class CodexComposer(InputBox):
    def __init__(self) -> None:
        super().__init__()
        self.detects_bursts = True
        self._burst_until = 0.0
        #: The text that each placeholder stands for.
        self._pastes: dict[str, str] = {}
        #: What Ctrl-Y puts back.
        self._cut = ""
        #: The marked one of the listed commands; None once Escape has closed the list.
        self.marked: int | None = 0

    @property
    def completions(self) -> list[str]:
        """The commands that start with what is typed, the same name first."""
        if self.marked is None or not self.text.startswith("/") or self.text != self.text.strip():
            return []
        names = [name for name in COMMANDS.split() if name.startswith(self.text[1:])]
        return sorted(names, key=lambda name: name != self.text[1:])

    @property
    def completion(self) -> str | None:
        listed = self.completions
        return listed[(self.marked or 0) % len(listed)] if listed else None

    def press(self, key: Key) -> bool:
        before = self.text
        if key.name in ("up", "down", "escape") and self.completions and not self._recalled:
            self.marked = None if key.name == "escape" else (self.marked or 0) + (1 if key.name == "down" else -1)
            return True
        used = self._edit(Key("paste", self._cut) if key.name == "ctrl-y" else key)
        if self.text != before:
            self.marked = 0
            if key.name in ("ctrl-u", "ctrl-k", "ctrl-w", "alt-backspace"):
                self._cut = before[self.cursor : self.cursor + len(before) - len(self.text)]
        return used

    def _edit(self, key: Key) -> bool:
        now = monotonic()
        in_burst = self.detects_bursts and now < self._burst_until and not self.text.startswith("/")
        if in_burst and key.name in ("enter", "tab", "ctrl-j"):
            key = Key("text", "\t" if key.name == "tab" else "\n")
        elif key.name in NEWLINES:
            key = Key("paste", "\n")
        self._burst_until = 0
        if key.name == "text":
            self._burst_until = now + (BURST_SECONDS if in_burst or len(key.text) > 1 else CHARACTER_SECONDS)
        if key.name not in ("text", "paste"):
            return super().press(key)
        text = key.text.replace("\r\n", "\n").replace("\r", "\n")
        if len(text) > LONG_PASTE:
            label = f"[Pasted Content {len(text)} chars]"
            same = sum(one.startswith(label) for one in self._pastes)
            label += f" #{same + 1}" if same else ""
            self._pastes[label], text = text, label
        self.insert(text)
        return True

    def take(self) -> str:
        for label, text in reversed(self._pastes.items()):
            self.text = self.text.replace(label, text, 1)
        self._pastes, self.marked = {}, 0
        return super().take().strip()
