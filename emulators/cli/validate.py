"""`agentemu validate`."""

import sys

import click

from emulators import dialects
from emulators.errors import ScriptError
from emulators.registry import CLIS
from emulators.report.text import counted, escaped
from emulators.script import compiler, lint, source


@click.command()
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--cli", "clis", type=click.Choice(CLIS), multiple=True, help="Also warn of steps that this CLI cannot take."
)
@click.argument("scripts", metavar="SCRIPT...", nargs=-1, required=True)
def command(strict: bool, clis: tuple[str, ...], scripts: tuple[str, ...]) -> None:
    """Check scripts, without running anything in them."""
    skips = {cli: dialects.spec(cli).skips for cli in clis}
    failed = False
    for path in scripts:
        try:
            script, plan = compiler.load(path)
        except ScriptError as error:
            click.echo(escaped(str(error)), err=True)
            failed = True
            continue
        source.cache(path, plan)
        warnings = lint.warnings(script, path, skips)
        for line, message in warnings:
            click.echo(escaped(f"{path}:{line}: warning: {message}"), err=True)
        click.echo(escaped(f"{path}: {counted(len(warnings), 'warning') if warnings else 'ok'}"))
        failed |= strict and bool(warnings)
    sys.exit(int(failed))
