"""opencode's `doom_loop` guard, for a message whose calls repeat."""

from emulators.dialects.opencode.tools.base import CallDenied, OpencodeTool
from emulators.engine.events import StopTurn

REPEATS = 3


def check(tools: list[OpencodeTool]) -> None:
    """Asks about each third call in a row that is the same. The calls run all the same, but a refusal ends the turn."""
    for at in range(REPEATS, len(tools) + 1):
        *earlier, tool = tools[at - REPEATS : at]
        if all((one.name, one.input) == (tool.name, tool.input) for one in earlier):
            try:
                tool.ask("doom_loop", [tool.name], [tool.name], tool=tool.name, input=tool.input)
            except CallDenied as denial:
                raise StopTurn(str(denial)) from None
