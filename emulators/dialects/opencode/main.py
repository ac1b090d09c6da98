"""From opencode's command line to one of its modes."""

from __future__ import annotations

import os

from emulators.dialects.opencode import flags
from emulators.dialects.opencode.spec import SPEC
from emulators.errors import NotEmulated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.process import Process

#: The module and the function for each command.
MODES = {
    "run": ("oneshot", "run"),
    "serve": ("serve.http", "serve"),
    "acp": ("rpc.server", "serve"),
    "models": ("probes", "list_models"),
    "providers list": ("probes", "list_logins"),
    "session list": ("probes", "list_sessions"),
    "session delete": ("probes", "delete_session"),
    "export": ("probes", "export"),
}


def main(process: Process, argv: list[str]) -> int:
    command, arguments = flags.parse(argv)
    if "--help" in arguments:
        process.wire.error(f"{flags.usage(command)}\n")
        return 0
    if "--version" in arguments:
        process.wire.write(f"{process.settings.get('version', SPEC.version)}\n")
        return 0
    if command not in MODES:
        raise NotEmulated("the terminal interface")
    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.settings import BadConfig

    os.environ.update(OPENCODE="1", AGENT="1", OPENCODE_PID=str(os.getpid()))
    module, function = MODES[command]
    mode = getattr(__import__(f"{__package__}.{module}", fromlist=[function]), function)
    try:
        status: int = mode(App(process, pure="--pure" in arguments), arguments)
    except BadConfig as bad:
        raise flags.refusal(str(bad)) from None
    return status
