"""`agentemu schema`."""

import json

import click

from emulators.script.schema import json_schema


@click.command()
def command() -> None:
    """Print the script's JSON Schema, for an editor."""
    click.echo(json.dumps(json_schema(), indent=2))
