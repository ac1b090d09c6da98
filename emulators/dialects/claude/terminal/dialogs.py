"""What the dialogs of a turn have in common."""

from emulators.dialects.claude.tools.outcomes import REJECTED
from emulators.hints import Json, Sequence
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import wrapped

#: The answer that ends the turn.
CANCELLED: Json = {"behavior": "deny", "message": REJECTED, "interrupt": True}


class ClaudeDialog:
    def __init__(self, name: str) -> None:
        #: What the report of a stuck run calls it.
        self.name = name
        #: As a client would answer `can_use_tool`.
        self.answer: Json | None = None
        self._has_had_ctrl_c = False

    def take(self, key: Key) -> None:
        if key.name == "escape" or (key.name == "ctrl-c" and self._has_had_ctrl_c):
            self.answer = CANCELLED
        elif key.name != "ctrl-c":
            self.press(key)
        self._has_had_ctrl_c = key.name == "ctrl-c"

    def key_help(self, text: str) -> str:
        return "ctrl+c again to cancel" if self._has_had_ctrl_c else text

    def press(self, key: Key) -> None:
        raise NotImplementedError

    def rows(self, columns: int) -> list[str]:
        raise NotImplementedError


def option_rows(labels: Sequence[str], selected: int, columns: int, indent: str) -> list[str]:
    """A label's further lines go below its text."""
    rows = []
    for at, label in enumerate(labels):
        marker = f"{indent}{'❯' if at == selected else ' '} {at + 1}. "
        rows += wrapped(label, columns - 1, marker, " " * len(marker))
    return rows
