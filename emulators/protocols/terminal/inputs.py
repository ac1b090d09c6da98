"""The input box and the menus, apart from how a CLI draws them."""

import re

from emulators.hints import Sequence
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import printable, width, wrapped

#: The keys of readline, by the keys that they stand for.
SYNONYMS = {
    "ctrl-a": "home", "ctrl-e": "end", "ctrl-b": "left", "ctrl-f": "right", "ctrl-d": "delete",
    "ctrl-p": "up", "ctrl-n": "down", "alt-backspace": "ctrl-w",
}  # fmt: skip


class InputBox:
    def __init__(self) -> None:
        self.text = ""
        self.cursor = 0
        #: The texts that were sent, which Up and Down go through.
        self.history: list[str] = []
        self._recalled = 0

    def set(self, text: str) -> None:
        self.text, self.cursor = text, len(text)

    def insert(self, text: str) -> None:
        self._replace(self.cursor, self.cursor, printable(re.sub(r"\r\n?", "\n", text)))

    def take(self) -> str:
        """Empties the box, and returns what it held."""
        text, self._recalled = self.text, 0
        if text.strip():
            self.history.append(text)
        self.set("")
        return text

    def press(self, key: Key) -> bool:
        """Returns whether it is a key that edits or moves."""
        text, at = self.text, self.cursor
        start, end = text.rfind("\n", 0, at) + 1, f"{text}\n".index("\n", at)
        name = SYNONYMS.get(key.name, key.name)
        moves = {"left": max(at - 1, 0), "right": min(at + 1, len(text)), "home": start, "end": end}
        removes = {
            "backspace": moves["left"],
            "delete": moves["right"],
            "ctrl-u": moves["left"] if at == start else start,
            "ctrl-k": moves["right"] if at == end else end,
        }
        if name in ("text", "paste"):
            self.insert(key.text)
        elif name in moves:
            self.cursor = moves[name]
        elif name in removes:
            self._replace(min(at, removes[name]), max(at, removes[name]), "")
        elif name == "ctrl-w":
            kept = text[:at].rstrip()
            self._replace(max(kept.rfind(" "), kept.rfind("\n")) + 1, at, "")
        elif name == "up" and start:
            self.cursor = min(text.rfind("\n", 0, start - 1) + 1 + at - start, start - 1)
        elif name == "down" and end < len(text):
            self.cursor = min(end + 1 + at - start, f"{text}\n".index("\n", end + 1))
        elif name in ("up", "down"):
            self._recall(self._recalled + (1 if name == "up" else -1))
        else:
            return False
        return True

    def rows(self, columns: int, first: str, rest: str) -> tuple[list[str], tuple[int, int]]:
        """The text behind these prefixes, and the cursor's row and column."""
        before = wrapped(self.text[: self.cursor], columns, first, rest)
        return wrapped(self.text, columns, first, rest), (len(before) - 1, width(before[-1]))

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text, self.cursor = self.text[:start] + text + self.text[end:], start + len(text)

    def _recall(self, back: int) -> None:
        if 0 <= back <= len(self.history):
            self._recalled = back
            self.set(self.history[-back] if back else "")


class Menu:
    def __init__(self, options: Sequence[str], selected: int = 0, *, numbered: bool = True) -> None:
        self.options, self.selected, self.numbered = options, selected, numbered

    def press(self, key: Key) -> int | None:
        """The option that the key chooses, if it does: Enter the selected one, and a digit its own."""
        name = {"j": "down", "k": "up"}.get(key.text) or SYNONYMS.get(key.name, key.name)
        if name in ("up", "down"):
            self.selected = (self.selected + (1 if name == "down" else -1)) % len(self.options)
        elif self.numbered and name == "text" and key.text in map(str, range(1, len(self.options) + 1)):
            self.selected = int(key.text) - 1
            return self.selected
        return self.selected if name == "enter" else None
