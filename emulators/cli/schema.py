"""`agentemu schema`."""

import json

import click


@click.command()
def command() -> None:
    """Print the script's JSON Schema, for an editor."""
    from emulators.script.schema import json_schema  # `agentemu --help` imports every command

    click.echo(json.dumps(json_schema(), indent=2))
