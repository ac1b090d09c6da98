"""What each key does in the input box, and how a prompt is sent."""

from itertools import groupby

from emulators.dialects.claude import prompts, surface
from emulators.dialects.claude.terminal.prompt_box import MOST_CHARACTERS
from emulators.dialects.claude.terminal.session import ClaudeTerminalSession
from emulators.dialects.claude.terminal.view import ClaudeScreen
from emulators.hints import Callable, Json, NoReturn
from emulators.protocols.terminal.keys import Key
from emulators.runtime import waiting

#: How soon a key that has to be pressed twice must come again.
TWICE_SECONDS = 0.8
#: In this many characters that come at once, Enter is a newline.
BURST_LENGTH = 64
IN_TEXT = {"text": "", "enter": "\r", "ctrl-j": "\n", "tab": "\t"}
NEWLINE_KEYS = ("ctrl-j", "alt-enter", "shift-enter")
#: The real CLI acts on these.
UNEMULATED_KEYS = ("ctrl-g", "ctrl-o", "ctrl-r", "ctrl-s", "ctrl-t", "ctrl-v", "ctrl-x", "ctrl-y", "ctrl-z", "alt-p")
#: The real CLI opens a panel for these, unless they have an argument.
PANELS = ("context", "cost", "effort", "mcp", "model", "output-style", "stats", "usage")


class ClaudeKeyboard:
    def __init__(self, session: ClaudeTerminalSession, screen: ClaudeScreen, leave: Callable[[bool], NoReturn]) -> None:
        """`leave` ends the process. It is told whether keys have asked for that, or a command."""
        self._session, self._app, self._screen, self._box, self._leave = session, session.app, screen, screen.box, leave
        #: The key that acts if it is pressed again now.
        self._armed: Key | None = None

    def take(self, keys: list[Key]) -> None:
        screen = self._screen
        for key in _with_bursts_joined(keys):
            screen.key_count += 1
            dialog = next((dialog for dialog in list(screen.dialogs) if not dialog.answer), None)
            if dialog:
                if dialog.is_opening:
                    message = f"a key came just as {dialog.name} opened, and the real claude may drop such a key"
                    screen.app.process.journal.record({"event": "warning", "message": message})
                dialog.take(key)
            else:
                self._press(key)
        waiting.wake()
        screen.draw()

    def send(self, text: str) -> None:
        session = self._session
        if text.startswith(("/", "!")) and self._run_command(text):
            return
        frame: Json = {"message": {"content": text}, "origin": {"kind": "human"}, "promptSource": "typed"}
        if session.active and not text.startswith("/"):  # its hooks run now, and not when its turn comes
            frame["promptSource"], hooks = "queued", prompts.submit(session.writer, text, waiting.wait)
            if hooks and hooks.blocked:
                prompts.report_blocked(session.writer, text, hooks)
                return
        with session.lock:
            if session.active:
                session.agent.store.add_metadata("queue-operation", operation="enqueue", content=text)
                session.steer(prompts.from_frames([frame], "steer"))
            else:
                session.start(prompts.from_frames([frame]))

    def _press(self, key: Key) -> None:
        session, box, name = self._session, self._box, key.name
        if name in ("escape", "ctrl-c") and session.active:
            session.interrupt()
        elif name == "ctrl-c" or (name == "ctrl-d" and not box.text):
            box.set("")
            if self._is_second(key):
                self._leave(True)
            self._screen.hint = f"{name.replace('-', '+')} again to exit"
        elif name == "escape":
            self._escape(key)
        elif name == "shift-tab":
            self._next_mode()
        elif name == "enter" and box.text[: box.cursor].endswith("\\"):
            box.press(Key("backspace"))
            box.insert("\n")
        elif name == "enter":
            if box.text.strip():
                self.send(box.expanded(box.take().rstrip()))
        elif name in NEWLINE_KEYS:
            box.insert("\n")
        elif name == "paste" or len(key.text) > MOST_CHARACTERS:
            box.paste(key.text)
        elif name == "up" and session.steering and not box.text:
            with session.lock:
                queued, session.steering = session.steering, []
            box.set("\n".join(prompt.text for prompt in queued))
        elif name in UNEMULATED_KEYS or (not box.text and (key.text == "?" or name == "left")):
            self._app.process.unemulated(f"key {key.text or name}", "the input box")
        elif not (name == "backspace" and box.remove_placeholder()):
            box.press(key)

    def _escape(self, key: Key) -> None:
        if not self._is_second(key):
            self._screen.upper_hint = "esc again to clear" if self._box.text else ""
        elif self._box.text:
            self._box.take()
        elif self._session.prompts:
            self._app.process.unemulated("menu to rewind, after Escape twice", "the input box")

    def _is_second(self, key: Key) -> bool:
        is_second = bool(self._armed and self._armed.name == key.name)
        self._armed, self._screen.hint, self._screen.upper_hint = None if is_second else key, "", ""
        waiting.spawn(self._disarm, key)
        return is_second

    def _disarm(self, key: Key) -> None:
        if not waiting.wait(lambda: self._armed is not key, TWICE_SECONDS):
            self._armed, self._screen.hint, self._screen.upper_hint = None, "", ""
            self._screen.draw()

    def _next_mode(self) -> None:
        app = self._app
        modes = ["default", "acceptEdits", "plan"]
        if app.may_bypass:
            modes.append("bypassPermissions")
        if app.offers_auto:
            modes.append("auto")
        app.set_mode(modes[(modes.index(app.mode) + 1) % len(modes)] if app.mode in modes else "default")
        self._screen.refresh_status()

    def _run_command(self, text: str) -> bool:
        """Whether it is a command that takes no turn."""
        app, (name, *given) = self._app, text[1:].split() or [""]
        if text.startswith("!"):
            return self._skip("shell mode")
        if name in app.skills or (app.mcp and app.mcp.prompt_in(text)) or name in surface.BUNDLED_COMMANDS.names:
            return False
        if name in ("exit", "quit"):
            app.turn.prompt_id = app.process.ids.uuid4()
            self._ask_or_leave()
            return True
        if name in PANELS and not given:
            app.process.unemulated(f"panel of /{name}", "the input box")
        elif name in surface.TERMINAL_COMMANDS.names or surface.SLASH_COMMANDS.names.get(name) == "not emulated":
            return self._skip(f"/{name}")
        elif name not in surface.SLASH_COMMANDS.names and name.replace("-", "").replace(":", "").isalnum():
            known = (*surface.SLASH_COMMANDS.names, *surface.TERMINAL_COMMANDS.names, *app.skills)
            if any(command.startswith(name) for command in known):
                return self._skip(f"completing /{name}")
            self._screen.transcript.add("notice", f"Unknown command: /{name}")
            return True
        return False

    def _ask_or_leave(self) -> None:
        if not (tasks := self._screen.tasks()):
            self._leave(False)
        from emulators.dialects.claude.terminal.dialogs import ClaudeExitDialog

        def choose(option: int) -> None:
            self._screen.dialogs.remove(dialog)
            if option == 1:
                self._app.process.unemulated("moving a session to the background", "/exit")
            if option < 2:
                self._leave(False)

        dialog = ClaudeExitDialog([f"{task['type']} · {task['description']}" for task in tasks], choose)
        self._screen.dialogs.append(dialog)

    def _skip(self, what: str) -> bool:
        self._app.process.unemulated(what, "the input box")
        self._screen.transcript.add("notice", f"agentemu: {what} is not emulated")
        return True


def _with_bursts_joined(keys: list[Key]) -> list[Key]:
    joined = []
    for is_text, group in groupby(keys, lambda key: key.name in IN_TEXT):
        together = list(group)
        text = "".join(key.text or IN_TEXT[key.name] for key in together) if is_text else ""
        joined += [Key("text", text)] if len(text) >= BURST_LENGTH else together
    return joined
