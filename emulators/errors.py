"""The errors that are shown as a message, never as a traceback. Each says whose fault it is."""


class EmulatorError(Exception):
    """Something that the user can put right."""


class ScriptError(EmulatorError):
    """The script is missing or wrong. The message starts with `FILE:LINE:` where there is a line."""


class StateError(EmulatorError):
    """The state folder, or a CLI's home, cannot be used."""


class NotEmulated(EmulatorError):
    """The real CLI has this subcommand or mode, and the emulator does not."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not emulated")
        self.what = what


class Refusal(Exception):
    """The real CLI would refuse this command line, with this text on stderr and this status."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class LineError(Exception):
    """An error on a line of a file that its catcher names. Line 0 stands for a value that was never in a file."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def cause(error: OSError) -> str:
    """Why a file could not be used, without the words that clients take for a lost login."""
    if isinstance(error, PermissionError):
        return "this process has no access to it"
    return (error.strerror or str(error)).lower()
