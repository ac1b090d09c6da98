"""`agentemu record`."""

import os
import sys
from pathlib import Path

import click

from emulators.cli import WRAPPER, drafting, say
from emulators.errors import EmulatorError
from emulators.harness.command import ForegroundProcess
from emulators.real.drafts import output
from emulators.real.drafts.watch import SessionFinder


@click.command(context_settings=WRAPPER, options_metavar="[OPTIONS] --")
@drafting.target
@drafting.force
@click.argument("cmd", nargs=-1, required=True, type=click.UNPROCESSED)
def command(path: Path, force: bool, cmd: tuple[str, ...]) -> None:
    """Run CMD on the real CLIs, and draft a script from their sessions.

    CMD runs as it would without this: with your own logins and settings, and at their cost. Exits with CMD's status.
    """
    output.check_free(path, force)
    watch = SessionFinder(os.environ)
    with ForegroundProcess(cmd, os.environ) as child:
        status = child.wait(until=watch.look)
    if child.started:
        try:
            drafting.write(watch.read(), path, f"no CLI stored a turn while {cmd[0]} ran, so nothing is written")
        except EmulatorError as error:
            say(error)
            status = status or 1
    sys.exit(status)
