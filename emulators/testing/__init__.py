"""The Python API and the pytest plugin.

pytest imports this package in every suite, so its names are loaded only when they are asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emulators.report.history import Session, ToolCall
    from emulators.report.verdict import Problem
    from emulators.script.replies import Outcome, Request
    from emulators.testing.emulation import Emulation, VerificationError, emulate
else:
    _MODULES = {
        **dict.fromkeys(("Session", "ToolCall"), "report.history"),
        "Problem": "report.verdict",
        **dict.fromkeys(("Outcome", "Request"), "script.replies"),
        **dict.fromkeys(("Emulation", "VerificationError", "emulate"), "testing.emulation"),
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"emulators.{_MODULES[name]}"), name)


__all__ = ["Emulation", "Outcome", "Problem", "Request", "Session", "ToolCall", "VerificationError", "emulate"]
