"""What codex can be given, and how much of it is emulated. A run loads only the parts that it meets."""

from emulators.dialects.codex import flags
from emulators.dialects.codex.surface_hooks import HOOK_EVENTS, HOOK_HANDLER, HOOK_OUTPUT
from emulators.dialects.codex.surface_parameters import BY_REQUEST, parameters
from emulators.dialects.codex.surface_requests import REQUESTS
from emulators.dialects.codex.surface_settings import FEATURE_FLAGS, SETTINGS
from emulators.dialects.codex.surface_start import FILES, FLAGS, VARIABLES
from emulators.dialects.codex.surface_terminal import TERMINAL_SETTINGS
from emulators.dialects.codex.tools import BUILT_IN_TOOLS
from emulators.engine.surface import SurfaceSection


def _subcommands(emulated: bool) -> str:
    named = (f"{name} {word}" for name, command in flags.COMMANDS.items() for word in command.commands)
    wanted = (name for name in named if (name in flags.COMMANDS or name.endswith((" help", " e"))) == emulated)
    return " ".join(name.removeprefix("codex ").replace(" ", ".") for name in wanted)


SUBCOMMANDS = SurfaceSection("subcommand", emulated=_subcommands(True), not_emulated=_subcommands(False))
PARAMETERS = parameters(*BY_REQUEST)
SURFACE = (
    *(SUBCOMMANDS, FLAGS, VARIABLES, FILES, SETTINGS, FEATURE_FLAGS, TERMINAL_SETTINGS),
    *(HOOK_EVENTS, HOOK_HANDLER, HOOK_OUTPUT, BUILT_IN_TOOLS, REQUESTS, PARAMETERS),
)
