"""The process's state as a subagent with a permission mode of its own sees it."""

from emulators.dialects.claude.app import MODES, ClaudeApp

#: A subagent cannot leave these, which already allow more.
INHERITED = ("acceptEdits", "auto", "bypassPermissions")


class SubagentApp(ClaudeApp):
    """It shares every attribute with its parent's, but for `mode`. So agents in different modes can run at once."""

    __slots__ = ("_own_mode", "_parent")

    def __init__(self, parent: ClaudeApp, mode: str) -> None:
        self.__dict__ = parent.__dict__
        self._parent, self._own_mode = parent, mode

    @property
    def mode(self) -> str:
        return self._parent.mode if self._parent.mode in INHERITED else self._own_mode

    @mode.setter
    def mode(self, mode: str) -> None:
        self._parent.mode = mode

    def __copy__(self) -> ClaudeApp:
        other = ClaudeApp.__new__(ClaudeApp)
        other.__dict__ = self.__dict__ | {"mode": self.mode}
        return other


def in_mode(app: ClaudeApp, mode: object) -> ClaudeApp:
    """A subagent's definition cannot make it bypass permissions."""
    return SubagentApp(app, str(mode)) if mode in MODES and mode != "bypassPermissions" else app
