"""How a call went, in the parts that qwen's modes show."""

from emulators.dialects.qwen.calls import SHELL
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json


class QwenResult(ToolOutcome):
    """`content` is for the model, and `display` for a person: a text, a diff or a command's result."""

    def __init__(self, content: str, display: str | Json | None = None, *, error: bool = False) -> None:
        super().__init__(content, failed=error)
        self.content, self.display = content, display
        #: qwen does not count every failure as an error.
        self.is_error = error
        #: Whether it is listed in `permission_denials`, and whether that is because nobody could be asked.
        self.is_denial = self.needed_approval = False
        self.was_interrupted = False

    @property
    def text(self) -> str:
        return str(self.display.get("text", "")) if isinstance(self.display, dict) else self.display or ""


class ToolError(Exception):
    """Fails a call. The arguments are the text for the model, and perhaps one for a person."""


def refused(reason: str, is_denial: bool = True, final: bool = False) -> QwenResult:
    result = QwenResult(reason, error=True)
    result.allowed, result.failed, result.is_denial, result.final = False, False, is_denial, final
    return result


def shell_display(text: str, output: str, folder: str, outcome: str, code: int | None, signal: int | None) -> Json:
    shown = {"type": "shell_result", "version": 1, "text": text, "output": output, "directory": folder}
    ended = {"exitCode": code, "signal": signal, "pid": None, "error": None, "outcome": outcome}
    return shown | ended | {"notices": [], "truncated": False, "outputFiles": []}


def cancelled(call: Call, cwd: str, output: str) -> QwenResult:
    shown = shell_display(output or "Command cancelled by user.", output, cwd, "cancelled", None, 15)
    text = "[Operation Cancelled] Reason: The tool had already completed; its output was discarded."
    result = QwenResult(text, shown if call.name == SHELL else None, error=True)
    result.was_interrupted = True
    return result
