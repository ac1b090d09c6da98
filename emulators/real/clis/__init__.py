"""What the model stub knows of each real CLI."""

from emulators.real.clis.claude import Claude
from emulators.real.clis.codex import Codex
from emulators.real.clis.driver import Driver
from emulators.real.clis.opencode import Opencode
from emulators.real.clis.pi import Pi

DRIVERS: dict[str, Driver] = {driver.name: driver for driver in (Claude(), Codex(), Pi(), Opencode())}
