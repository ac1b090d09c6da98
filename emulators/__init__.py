"""Scripted stand-ins for coding-agent CLIs."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.testing import emulate as emulate
else:

    def __getattr__(name):
        """Loads `emulate` when it is asked for, since every emulator imports this file as it starts."""
        if name != "emulate":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return __import__("emulators.testing", fromlist=["emulate"]).emulate
