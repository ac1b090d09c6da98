"""What the dialogs of a turn have in common."""

from time import monotonic

from emulators.dialects.claude.tools.outcomes import REJECTED
from emulators.hints import Callable, Json, Sequence
from emulators.protocols.terminal.inputs import Menu
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import wrapped

#: The answer that ends the turn.
CANCELLED: Json = {"behavior": "deny", "message": REJECTED, "interrupt": True}
#: For about this long after a dialog has opened, the real CLI may drop a key.
OPENING_SECONDS = 0.5


class ClaudeDialog:
    def __init__(self, name: str) -> None:
        #: What the report of a stuck run calls it.
        self.name = name
        #: As a client would answer `can_use_tool`.
        self.answer: Json | None = None
        self._has_had_ctrl_c = False
        self._opened = monotonic()

    @property
    def is_opening(self) -> bool:
        return monotonic() - self._opened < OPENING_SECONDS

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


class ClaudeExitDialog(ClaudeDialog):
    """Comes up on the way out while tasks run in the background. `choose` is given an option's number, from 0."""

    def __init__(self, tasks: list[str], choose: Callable[[int], None]) -> None:
        super().__init__("the dialog about work in the background")
        self._tasks, self._choose = tasks, choose
        self._menu = Menu(("Exit and stop tasks", "Move to background and exit", "Stay"))

    def take(self, key: Key) -> None:
        if (chosen := 2 if key.name in ("escape", "ctrl-c") else self._menu.press(key)) is not None:
            self._choose(chosen)

    def rows(self, columns: int) -> list[str]:
        lines = ["Background work is running", "The following will stop when you exit:", "", *self._tasks, ""]
        options = option_rows(self._menu.options, self._menu.selected, columns, "  ")
        return ["▔" * columns, *(f"  {line}" for line in lines), *options, "", "  enter to confirm · esc to cancel"]


def option_rows(labels: Sequence[str], selected: int, columns: int, indent: str) -> list[str]:
    """A label's further lines go below its text."""
    rows = []
    for at, label in enumerate(labels):
        marker = f"{indent}{'❯' if at == selected else ' '} {at + 1}. "
        rows += wrapped(label, columns - 1, marker, " " * len(marker))
    return rows
