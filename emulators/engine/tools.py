"""The life cycle of a tool call, which is the same on every CLI."""

from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Any

#: Set by `agentemu explain`: the process ends at its first verdict, so that no later hook runs.
VERDICT_ONLY = "AGENTEMU_VERDICT_ONLY"


class ToolRun:
    """One tool call. A dialect returns one from `start_tool`, and the engine calls, in this order:

        announce        while the model's message is still open
        permit          once the message is complete
        run | pretend   unless `permit` returned an outcome; `pretend` if the step gives its own result
        finish

    An interrupt may end it anywhere. `Dialect.on_interrupt` then finds it in `message.unfinished`.
    Calls that run at once are each permitted and run on a thread of their own, and finished on the turn's.
    """

    def __init__(self, call: Call) -> None:
        self.call = call

    def announce(self) -> None:
        """Shows that the model has made the call."""

    def permit(self) -> ToolOutcome | None:
        """Checks the input and asks the hooks, the rules and the client. Returns the outcome if it must not run."""
        return None

    def run(self) -> ToolOutcome:
        raise NotImplementedError

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        """Returns the step's own result in this tool's shape. Nothing may run."""
        return ToolOutcome(output, failed=failed)

    def finish(self, outcome: ToolOutcome) -> None:
        """Shows and stores the result."""


def load(package: str, name: str) -> Any:
    """Imports `MODULE.ATTRIBUTE` from a package, so that a tool's code is loaded only when it is called."""
    module, _, attribute = name.rpartition(".")
    return getattr(__import__(f"{package}.{module}", fromlist=[attribute]), attribute)
