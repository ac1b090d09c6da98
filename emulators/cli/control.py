"""`agentemu control`."""

import os
import signal
import sys

import click

from emulators.harness.command import ENDING
from emulators.testing.control.server import ControlServer


@click.command()
def command() -> None:
    """Serve the test kit over JSON lines on stdin and stdout, for any language.

    It ends what its emulations have left when stdin closes. The protocol is in docs/control.md.
    """
    output = os.dup(1)
    os.dup2(2, 1)  # what a script's function prints must not reach the client
    for number in ENDING:
        signal.signal(number, _end)
    ControlServer(output).serve()


def _end(number: int, _: object) -> None:
    for other in ENDING:
        signal.signal(other, signal.SIG_IGN)  # so that the clean-up is not cut short
    sys.exit(128 + number)
