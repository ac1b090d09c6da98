"""`agentemu install`."""

from __future__ import annotations

import os

import click

from emulators.cli import options
from emulators.harness import launchers
from emulators.registry import CLIS


@click.command()
@click.argument("folder", metavar="DIR", type=options.path)
@click.option(
    "-s", "--script", metavar="SCRIPT", type=options.path, help="The script to play when AGENTEMU_SCRIPT is not set."
)
@click.option(
    "--state", metavar="DIR", type=options.path, help="The state folder to use when AGENTEMU_STATE is not set."
)
def command(folder: str, script: str | None, state: str | None) -> None:
    """Write the four emulators into DIR.

    Earlier ones are replaced; any other file or link of the same name is not.
    """
    launchers.install(folder, script, state)
    click.echo(f"Installed {', '.join(CLIS)} in {click.format_filename(os.path.abspath(folder))}")
