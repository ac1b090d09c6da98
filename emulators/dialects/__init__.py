"""One folder for each CLI that `emulators.script.plan.CLIS` names.

Each has `ABOUT` in its `__init__`, and a `main.main(process, argv)` that returns the exit status.
"""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from emulators.engine.front import About


def about(cli: str) -> About:
    found: About = __import__(f"{__name__}.{cli}", fromlist=["ABOUT"]).ABOUT
    return found


def main(cli: str, python: str | None = None, script: str | None = None, state: str | None = None) -> NoReturn:
    """What a launcher calls. `python` has the package's dependencies; the variables win over `script` and `state`."""
    gc.disable()  # imports make no garbage worth looking for
    from emulators.engine.process import Process
    from emulators.state import folder

    script = os.environ.get("AGENTEMU_SCRIPT") or script
    state = os.environ.get("AGENTEMU_STATE") or state or folder.default_state(script)
    state, kind = folder.follow(state), Process
    if os.path.exists(os.path.join(state, folder.DRILL)):
        from emulators.engine.overlay import DrilledProcess

        kind = DrilledProcess
    process = kind(cli, state, script, python)
    try:
        dialect = __import__(f"{__name__}.{cli}.main", fromlist=["main"])
        process.open(sys.argv[1:])
        gc.freeze()
        gc.enable()
        if not process.settings.get("installed", True):
            process.wire.error(f"{cli}: command not found\n")
            process.exit(127)
        process.finish(dialect.main(process, sys.argv[1:]))
    except Exception as error:
        process.crash(error)
