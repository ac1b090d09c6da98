"""One folder for each CLI of `emulators.registry`.

Each has `SPEC` in `spec.py`, `SURFACE` in `surface.py`, and `main(process, argv)` in `main.py`.
"""

import gc
import os
import sys

from emulators.engine.spec import CliSpec
from emulators.engine.surface import SurfaceSection
from emulators.hints import NoReturn
from emulators.registry import CLIS, NEUTRAL_CLIS


def package(cli: str) -> str:
    return f"{__name__}.{cli.replace('-', '_')}"


def spec(cli: str) -> CliSpec:
    found: CliSpec = __import__(f"{package(cli)}.spec", fromlist=["SPEC"]).SPEC
    return found


def surface(cli: str) -> tuple[SurfaceSection, ...]:
    found: tuple[SurfaceSection, ...] = __import__(f"{package(cli)}.surface", fromlist=["SURFACE"]).SURFACE
    return found


def main(cli: str, python: str | None = None, script: str | None = None, state: str | None = None) -> NoReturn:
    """What a launcher calls. `python` has the package's dependencies; the variables win over `script` and `state`."""
    gc.disable()  # imports make no garbage worth looking for
    from emulators.engine.process import Process
    from emulators.state import folder

    if not (script or state or "AGENTEMU_STATE" in os.environ):
        from emulators.state import discovery

        discovery.restore_variables(sys.argv[0])
    script = os.environ.get("AGENTEMU_SCRIPT") or script
    state = os.environ.get("AGENTEMU_STATE") or state or folder.default_state(script)
    state, kind = folder.follow(state), Process
    if cli not in CLIS:
        from emulators.engine import stand_in

        stand_in.main(state, script, python)
    if os.path.exists(os.path.join(state, folder.DRILL)):
        from emulators.engine.fault_injection import FaultProcess

        kind = FaultProcess
        if os.isatty(0):
            from emulators.protocols.terminal.faults import TerminalFaultProcess

            kind = TerminalFaultProcess
    process = kind(cli, state, script, python)
    try:
        dialect = __import__(f"{package(cli)}.main", fromlist=["main"])
        process.open(sys.argv[1:])
        gc.freeze()
        gc.enable()
        if not process.settings.get("installed", True):
            process.wire.error(f"{cli}: command not found\n")
            process.exit(127)
        version = process.settings.get("version")
        if version and cli not in NEUTRAL_CLIS and version != spec(cli).version:
            process.unemulated(f"version {version} (it behaves as {spec(cli).version})", f"clis.{cli}.version")
        process.finish(dialect.main(process, sys.argv[1:]))
    except Exception as error:
        process.crash(error)
