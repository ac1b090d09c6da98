"""`codex`, `codex resume` and `codex fork`: from the command line to the input box, and the loop that reads keys."""

from __future__ import annotations

import os
from itertools import islice

from emulators.dialects.codex import flags, surface_terminal
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.terminal import command_line, first_questions, prompt_history
from emulators.dialects.codex.terminal.chat import CodexChat
from emulators.dialects.codex.terminal.client import CodexTerminalClient
from emulators.dialects.codex.terminal.dialogs import QUIT
from emulators.dialects.codex.terminal.keyboard import CodexKeyboard
from emulators.dialects.codex.terminal.view import CodexView
from emulators.engine.process import SIGHUP, Process
from emulators.errors import NotEmulated, Refusal
from emulators.hints import TYPE_CHECKING
from emulators.protocols.terminal.keys import Key
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments

if TYPE_CHECKING:
    from emulators.dialects.codex.history import ThreadHistory


def run(process: Process, command: str, arguments: Arguments) -> int:
    client = CodexTerminalClient(process, arguments)
    cwd = os.path.realpath(arguments.get("--cd") or ".")
    config = command_line.checked(client, command, arguments, cwd)
    if not process.logged_in:
        process.unemulated("sign-in screen (each turn fails instead)", "the terminal")
    surface_terminal.record_gaps(process, config)
    if os.environ.get("TERM") == "dumb":
        first_questions.confirm_dumb_terminal(process)
    process.begin()
    tui = config.get("tui", {})
    inline = "--no-alt-screen" in arguments or tui.get("alternate_screen") == "never"
    view = client.view = CodexView(process, full_screen=not inline)
    view.composer.detects_bursts = not tui.get("disable_paste_burst", config.get("disable_paste_burst"))
    view.composer.history = prompt_history.load(client)

    def report(message: str) -> None:
        view.close()
        process.wire.error(f"{message}\n")

    process.on_fatal_error = report
    view.open()
    try:
        lines = _Startup(client, arguments, cwd).serve(command.removeprefix("codex").strip(), config)
    except InvalidRequest as error:
        if "active writer" in str(error):
            raise NotEmulated("viewing a thread that another codex has open") from None
        raise Refusal(f"Error: {error}") from None
    finally:
        view.close()
        process.on_fatal_error = None
    process.wire.write("".join(f"{line}\n" for line in lines))
    return 0


class _Startup:
    def __init__(self, client: CodexTerminalClient, arguments: Arguments, cwd: str) -> None:
        self._client, self._view, self._arguments, self._cwd = client, client.view, arguments, cwd
        self._chat = CodexChat(client, flags.thread_parameters(arguments, cwd))
        self._keyboard = CodexKeyboard(self._chat)
        self._is_ready = False

    def serve(self, action: str, config: CodexConfig) -> list[str]:
        """Returns what to print once the terminal is restored."""
        client, arguments = self._client, self._arguments
        waiting.spawn(self._read_keys)
        if not first_questions.trust_folder(client, config, self._cwd):
            return []
        target, prompt = flags.target_and_prompt(arguments, reopens=bool(action))
        past = self._find_thread(action, target) if action else None
        if self._keyboard.wants_exit:
            return []
        config = client.settings.load(self._cwd) if past or config.trust.level is None else config
        if first_questions.is_no_project(config, self._cwd) and not (past and action == "resume"):
            self._chat.params |= command_line.outside_a_project(config, self._chat.params)
        if config.has_hooks and "--dangerously-bypass-hook-trust" not in arguments:
            first_questions.trust_hooks(client, config)
        self._chat.open(past, fork=action == "fork")
        if prompt and prompt.strip():
            prompt_history.save(client, prompt)
            self._chat.send(prompt, flags.image_paths(arguments))
        self._view.draw()
        self._is_ready = True
        waiting.wake()
        view, keyboard = self._view, self._keyboard
        while not keyboard.wants_exit:
            with waiting.WaitingFor("a message in the input box", "idle"):
                waiting.wait(lambda: keyboard.wants_exit or view.dialogs)
            waiting.wait(lambda: keyboard.wants_exit or not view.dialogs)
        waiting.wait(lambda: not client.process.exit_blockers)
        return self._chat.close()

    def _find_thread(self, action: str, target: str | None) -> ThreadHistory | None:
        from emulators.dialects.codex.terminal import picker

        client, recent = self._client, picker.recent(self._client, self._arguments, self._cwd)
        if target or "--last" in self._arguments:
            past = picker.named(client, action, target) if target else next(recent, None)
        else:
            threads = [*islice(recent, picker.LISTED)]
            choice = self._view.choose(picker.ThreadPicker(action, client.home, threads))
            past, self._keyboard.wants_exit = threads[choice] if choice >= 0 else None, choice == QUIT
        if past and "--cd" not in self._arguments:
            cwd = picker.working_folder(client, action, past, self._cwd)
            self._keyboard.wants_exit, self._cwd = not cwd, cwd or self._cwd
            self._chat.params = flags.thread_parameters(self._arguments, self._cwd)
        return past

    def _read_keys(self) -> None:
        waiting.wait(lambda: self._is_ready or self._view.dialogs)
        batches = self._view.terminal.keys()
        for keys in batches:
            for key in keys:
                self._press(key)
            if self._is_ready or self._view.dialogs:
                self._view.draw()
        self._client.process.die(SIGHUP)

    def _press(self, key: Key) -> None:
        view = self._view
        # A key belongs to whatever comes after a dialog that has its choice.
        waiting.wait(lambda: all(one.choice is None for one in view.dialogs[:]) and (self._is_ready or view.dialogs))
        if dialog := next(iter(view.dialogs[:1]), None):
            for one in [Key("text", character) for character in key.text] if key.name == "text" else [key]:
                if dialog.choice is None:
                    dialog.press(one)
        elif not self._keyboard.wants_exit:
            self._keyboard.press(key)
        waiting.wake()
