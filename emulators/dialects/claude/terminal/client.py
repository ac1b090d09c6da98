"""The person at the terminal as claude's client: frames become rows of the screen, and requests become dialogs."""

from emulators.dialects.claude.client import ClaudeClient
from emulators.dialects.claude.terminal.view import ClaudeScreen
from emulators.engine.process import Process
from emulators.hints import Json, Wait
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments


class ClaudeTerminalClient(ClaudeClient):
    is_terminal = True

    def __init__(self, process: Process, arguments: Arguments, screen: ClaudeScreen) -> None:
        super().__init__(process, arguments)
        self.input_open, self._screen = True, screen

    def send(self, frame: Json, dated: bool = False) -> None:
        with self.wire.lock:
            if frame.get("parent_tool_use_id"):
                return
            self._screen.transcript.add_frame(frame)
            if frame["type"] != "stream_event":  # the busy line's next tick draws those
                self._screen.draw()

    def send_result(self, result: Json, text: str) -> None:
        pass

    def ask(self, request: Json, wait: Wait, timeout: float | None = None, **envelope: object) -> Json | None:
        screen = self._screen
        if request["subtype"] != "can_use_tool":
            screen.app.process.unemulated(f"dialog for {request['subtype']}", "the terminal")
            return None
        from emulators.dialects.claude.terminal import permission_menus

        dialog = permission_menus.dialog_for(screen.app, request)
        screen.dialogs.append(dialog)
        try:
            screen.draw()
            wait(lambda: dialog.answer, timeout)
        finally:
            screen.dialogs.remove(dialog)
            screen.draw()
            waiting.wake()
        return dialog.answer and {"subtype": "success", "response": dialog.answer}
