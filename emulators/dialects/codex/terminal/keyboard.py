"""What each key and slash command does in the input box."""

import re

from emulators.dialects.codex.terminal import cells, prompt_history
from emulators.dialects.codex.terminal.chat import CodexChat
from emulators.dialects.codex.terminal.composer import COMMANDS, EMULATED_COMMANDS
from emulators.dialects.codex.terminal.dialogs import CodexDialog, described
from emulators.engine.events import Prompt
from emulators.protocols.terminal.keys import Key
from emulators.runtime import waiting
from emulators.toolkit.config import git_root

#: The keys that open a screen or change a setting of the real codex.
OTHER_KEYS = ("ctrl-t", "ctrl-g", "ctrl-r", "ctrl-v", "ctrl-o", "ctrl-z", "alt-,", "alt-.", "page-up", "page-down")
EDIT_HINT = "esc again to edit previous message"
PLACES = (
    ("Use current Git worktree", "Keep using the current working directory"),
    ("Create new Git worktree", "Create a separate checkout of this repository in another directory"),
)


class CodexKeyboard:
    def __init__(self, chat: CodexChat) -> None:
        self._chat, self._view, self._composer = chat, chat.view, chat.view.composer
        self.wants_exit = False

    def press(self, key: Key) -> None:
        chat, view, composer = self._chat, self._view, self._composer
        hint, view.hint, name = view.hint, "", key.name
        if name in OTHER_KEYS or (not composer.text and (key.text or name) in ("?", "left")):
            view.process.unemulated(f"key {key.text or name}", "the terminal")
        elif name == "ctrl-d" and not composer.text:
            self.wants_exit = True
        elif composer.press(key):
            pass
        elif name == "ctrl-c":
            self.wants_exit = not (composer.text or chat.interrupt())
            if composer.text:
                prompt_history.save(chat.client, composer.text)
                composer.take()
        elif name == "escape" and not (chat.interrupt(sends_steering=True) or composer.text):
            view.hint = EDIT_HINT if chat.session.prompts else ""
            if hint:
                view.process.unemulated("editing of an earlier message", "the terminal")
        elif name == "shift-tab" and not chat.session.active:
            chat.switch_mode()
        elif name in ("shift-left", "alt-up") and view.queued:
            composer.set(view.queued.pop())
        elif name == "tab" and composer.completion:
            composer.set(f"/{composer.completion} ")
        elif name in ("enter", "tab") and composer.text.strip():
            self._submit(queues=name == "tab")

    def _submit(self, queues: bool) -> None:
        chat, composer = self._chat, self._composer
        word = composer.text.split()[0]
        if composer.text.startswith("/") and "/" not in word[1:]:
            name = composer.completion or word[1:]
            if name in COMMANDS.split():
                self._run(name, composer.take().removeprefix(word).strip())
            else:
                self._view.add(
                    cells.note(f"• Unrecognized command '{word}'. Type \"/\" for a list of supported commands.")
                )
            return
        if re.search(r"(?<!\S)@\S*\Z", composer.text):
            self._view.process.unemulated("list of files after `@`, where Enter picks one", "the terminal")
        text = composer.take()
        prompt_history.save(chat.client, text)
        if text.startswith("!"):
            self._run_in_shell(text[1:].strip())
        elif queues:
            chat.queue(text)
        else:
            chat.send(text)

    def _run_in_shell(self, script: str) -> None:
        from emulators.dialects.codex.rpc import user_shell

        if script:
            user_shell.start(self._chat.session, script)

    def _run(self, name: str, rest: str) -> None:
        chat, view = self._chat, self._view
        if name in ("quit", "exit"):
            self.wants_exit = True
        elif name == "rename" and rest:
            chat.rename(rest)
        elif name not in EMULATED_COMMANDS or name == "rename":
            view.process.unemulated(f"slash command /{name}", "the terminal")
            view.add(cells.note(f"■ agentemu: /{name} is not emulated"))
        elif chat.session.active:
            view.add(cells.note(f"■ '/{name}' is disabled while a task is in progress."))
        elif name == "compact":
            chat.start(Prompt("", "compact"))
        elif name == "plan":
            if chat.session.thread.settings.mode != "plan":
                chat.switch_mode()
            if rest:
                chat.send(rest)
        elif name == "new" and git_root(chat.session.cwd):
            lines = ["Where should the new conversation run?", "", ""]
            dialog = CodexDialog("the menu of /new", lines, described(PLACES), "\nenter select · esc back")
            view.dialogs.append(dialog)
            waiting.spawn(self._choose_place, dialog)
        else:
            self._start_again("clear" if name == "clear" else "startup")

    def _choose_place(self, dialog: CodexDialog) -> None:
        with waiting.WaitingFor(f"a key in {dialog.name}"):
            waiting.wait(lambda: dialog.choice is not None)
        if dialog.choice == 1:
            self._view.process.unemulated("new Git worktree", "/new")
        if dialog.choice in (0, 1):
            self._start_again("startup")
        self._view.dialogs.remove(dialog)
        waiting.wake()
        self._view.draw()

    def _start_again(self, origin: str) -> None:
        with self._view.lock:
            self._view.transcript.cells, self._view.transcript.written = [], []
            self._view.draw(clear=not self._view.transcript.full_screen)
        self._chat.open(origin=origin)
