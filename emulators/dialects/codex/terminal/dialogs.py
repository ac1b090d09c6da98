"""The menus that take the place of the input box, or of the whole screen."""

from emulators.hints import Sequence
from emulators.protocols.terminal.inputs import Menu
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import width, wrapped

#: What Escape and Ctrl-C choose, unless a dialog has an option for them.
BACK, QUIT = -1, -2


class CodexDialog:
    """`name` says what a stuck run waits for. `shortcuts` has the option for each letter or key that chooses one."""

    #: What goes before each option's marker.
    indent = ""

    def __init__(
        self,
        name: str,
        lines: Sequence[str],
        options: Sequence[str],
        hint: str,
        shortcuts: dict[str, int] | None = None,
    ) -> None:
        self.name, self.lines, self.hint = name, lines, hint
        self.menu = Menu(options)
        self.shortcuts = {"escape": BACK, "ctrl-c": QUIT} | (shortcuts or {})
        #: The options whose digit only moves the marker, so that Enter has to follow.
        self.confirmed: Sequence[int] = ()
        self.choice: int | None = None

    def press(self, key: Key) -> None:
        if key.name == "paste":
            return
        if (shortcut := self.shortcuts.get(key.text or key.name)) is not None:
            self.choice = shortcut
        elif (choice := self.menu.press(key)) not in self.confirmed or key.name == "enter":
            self.choice = choice

    def rows(self, columns: int) -> list[str]:
        rows = [row for line in self.lines for row in wrapped(line, columns - 4, "  ", "  ")]
        for at, option in enumerate(self.menu.options):
            first = f"{self.indent}{'›' if at == self.menu.selected else ' '} {at + 1}. "
            rows += wrapped(option, columns, first, " " * width(first))
        return [*rows, *(f"  {line}" for line in self.hint.split("\n")), *[""] * bool(self.indent)]


def described(options: Sequence[tuple[str, str]]) -> list[str]:
    """Each label with its description, in two columns."""
    widest = max(width(label) for label, _ in options)
    return [f"{label}{' ' * (widest - width(label))}  {description}" for label, description in options]
