"""The drill's unexpected dialog, which comes before a terminal mode draws anything.

    dialog  {above: [row], options: [row], selected, marker, below: [row], exits?}

`marker` goes before the selected option. Choosing the option with the index `exits` ends the process.
"""

from emulators.engine.fault_injection import FaultProcess
from emulators.engine.process import SIGHUP
from emulators.hints import Json
from emulators.protocols.terminal.inputs import Menu
from emulators.protocols.terminal.screen import Terminal
from emulators.runtime.waiting import WaitingFor


class TerminalFaultProcess(FaultProcess):
    def begin(self) -> None:
        super().begin()
        if (dialog := self.injection.effect.get("dialog")) and self.injection.claim():
            self.injection.record()
            terminal = Terminal(self)
            terminal.open()
            with WaitingFor("a key in the drill's dialog"):
                chosen = self._ask(terminal, dialog)
            terminal.draw([])
            terminal.restore()
            if chosen is not None and chosen == dialog.get("exits"):
                self.exit(0)

    def _ask(self, terminal: Terminal, dialog: Json) -> int | None:
        """The chosen option, or None for Escape."""
        options, marker = dialog["options"], dialog["marker"]
        menu = Menu(options, dialog["selected"], numbered=options[0].startswith("1."))

        def draw() -> None:
            rows = [(marker if at == menu.selected else " " * len(marker)) + row for at, row in enumerate(options)]
            terminal.draw([*dialog["above"], *rows, *dialog["below"]])

        terminal.on_resize = draw
        draw()
        for keys in terminal.keys():  # noqa: SIM118
            for key in keys:
                if (chosen := menu.press(key)) is not None or key.name in ("escape", "ctrl-c"):
                    terminal.on_resize = lambda: None
                    return chosen
            draw()
        return self.die(SIGHUP)
