"""`agentemu install`."""

import os

import click

from emulators.cli import options, say
from emulators.errors import ScriptError
from emulators.harness import launchers
from emulators.script.compiler import compile_script
from emulators.script.plan import Plan


@click.command()
@click.argument("folder", metavar="DIR", type=options.path)
@options.script_for(help="The script to play when AGENTEMU_SCRIPT is not set.")
@options.state_for(help="The state folder to use when AGENTEMU_STATE is not set.")
def command(folder: str, script: str | None, state: str | None) -> None:
    """Write the emulators into DIR.

    Earlier ones are replaced; any other file or link of the same name is not.
    """
    written, skipped = launchers.install(folder, script, state, _plan(script) if script else None)
    shown = click.format_filename(os.path.abspath(folder))
    click.echo(f"Installed {', '.join(written)} in {shown}")
    for name in skipped:
        say(f"skipped {name}: {shown} already has another program of that name")


def _plan(script: str) -> Plan | None:
    """The script may be written or corrected after the install, so an error in it is only a note."""
    try:
        return Plan(compile_script(script), script) if os.path.exists(script) else None
    except ScriptError as error:
        say(f"note: the script's `names` are not installed, since it cannot be read: {error}")
        return None
