"""Finds the thread for `codex resume` and `codex fork`: by its id or name, the last one, or from a list."""

import os
import time

from emulators.dialects.codex import history, store
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.terminal.client import CodexTerminalClient
from emulators.dialects.codex.terminal.dialogs import QUIT, CodexDialog
from emulators.errors import Refusal
from emulators.hints import Iterator
from emulators.protocols.terminal.inputs import InputBox
from emulators.protocols.terminal.keys import Key
from emulators.runtime.ids import is_uuid
from emulators.toolkit.flags import Arguments

LISTED = 25


def named(client: CodexTerminalClient, action: str, target: str) -> ThreadHistory:
    home = client.home
    past = (
        history.load(home, store.find(home, target.lower())) if is_uuid(target) else history.latest(home, target, None)
    )
    if not past:
        advice = f"Run `codex {action}` without an ID to choose from existing sessions."
        raise Refusal(f"ERROR: No saved session found with ID {target}. {advice}")
    return past


def recent(client: CodexTerminalClient, arguments: Arguments, cwd: str) -> Iterator[ThreadHistory]:
    """The newest first. Without flags, only those that a person has started in this folder."""
    sources = ("cli", "vscode", "exec") if "--include-non-interactive" in arguments else ("cli", "vscode")
    for past in history.recent(client.home):
        if past.meta.get("source") in sources and ("--all" in arguments or past.cwd == cwd):
            yield past


def working_folder(client: CodexTerminalClient, action: str, past: ThreadHistory, current: str) -> str | None:
    """Asks, if the thread was last used in another folder. None if the user quits."""
    if (earlier := past.cwd) == current:
        return current
    options = [f"Use session directory ({earlier})", f"Use current directory ({current})"]
    options += ["Always use session directory", "Always use current directory"]
    hint = "\nenter continue · esc use session · ^c quit"
    dialog = CodexDialog("the choice of a working folder", [f"Working directory · {action}", ""], options, hint)
    if (choice := client.view.choose(dialog)) > 1:
        client.process.unemulated("saving of the choice of a working folder", f"codex {action}")
    return None if choice == QUIT else current if choice in (1, 3) else earlier


class ThreadPicker(CodexDialog):
    def __init__(self, action: str, home: str, threads: list[ThreadHistory]) -> None:
        super().__init__("the list of sessions", [], [], f" enter {action}   esc new   ^c quit")
        self._action, self._search = action, InputBox()
        self._names = [store.read_notes(home, one.meta["id"]).get("name") or one.preview for one in threads]
        self._ages = [_age(time.time() - os.path.getmtime(one.path)) for one in threads]
        self._found = [*range(len(threads))]

    def press(self, key: Key) -> None:
        if key.name in ("up", "down"):
            step = 1 if key.name == "down" else -1
            self.menu.selected = max(0, min(self.menu.selected + step, len(self._found) - 1))
        elif key.name == "enter":
            self.choice = self._found[self.menu.selected] if self._found else None
        elif key.name in self.shortcuts:
            self.choice = self.shortcuts[key.name]
        elif self._search.press(key):
            wanted, self.menu.selected = self._search.text.lower(), 0
            self._found = [at for at, name in enumerate(self._names) if wanted in name.lower()]

    def rows(self, columns: int) -> list[str]:
        search = f"Search: {self._search.text}" if self._search.text else "Type to search"
        listed = [
            f"  {'›' if place == self.menu.selected else ' '} {self._ages[at]:11} {self._names[at]}"
            for place, at in enumerate(self._found)
        ]
        title = f" {self._action.capitalize()} a previous session"
        return [title, "", f" {search}", "", *(listed or ["  No sessions yet"]), "", self.hint]


def _age(seconds: float) -> str:
    size, unit = next(one for one in ((86400, "d"), (3600, "h"), (60, "m"), (1, "s")) if max(seconds, 1) >= one[0])
    return f"{int(seconds // size)}{unit} ago"
