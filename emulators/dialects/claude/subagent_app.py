"""The process's state as a subagent with a permission mode or a folder of its own sees it."""

from emulators.dialects.claude.app import MODES, ClaudeApp
from emulators.dialects.claude.workspace import ClaudeWorkspace

#: A subagent cannot leave these, which already allow more.
INHERITED = ("acceptEdits", "auto", "bypassPermissions")


class SubagentApp(ClaudeApp):
    """It shares every attribute with its parent's, but for `mode` and `workspace`. So such agents can run at once."""

    __slots__ = ("_own_mode", "_parent", "workspace")

    def __init__(self, parent: ClaudeApp, mode: str | None, workspace: ClaudeWorkspace) -> None:
        self.__dict__ = parent.__dict__
        self._parent, self._own_mode, self.workspace = parent, mode, workspace

    @property
    def mode(self) -> str:
        return self._parent.mode if self._parent.mode in INHERITED else self._own_mode or self._parent.mode

    @mode.setter
    def mode(self, mode: str) -> None:
        self._parent.mode = mode

    def __copy__(self) -> ClaudeApp:
        other = ClaudeApp.__new__(ClaudeApp)
        other.__dict__ = self.__dict__ | {"mode": self.mode, "workspace": self.workspace}
        return other


def view(app: ClaudeApp, mode: object, workspace: ClaudeWorkspace | None) -> ClaudeApp:
    """A subagent's definition cannot make it bypass permissions."""
    own = str(mode) if mode in MODES and mode != "bypassPermissions" else None
    return SubagentApp(app, own, workspace or app.workspace) if own or workspace else app
