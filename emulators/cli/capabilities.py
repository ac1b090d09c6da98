"""`agentemu capabilities`."""

import json
import textwrap
from typing import get_args

import click

from emulators.dialects import spec, surface
from emulators.engine.spec import CliSpec
from emulators.engine.surface import Support
from emulators.registry import CLIS
from emulators.types import Json


def _described(each: CliSpec) -> Json:
    facts = {key: getattr(each, key) for key in ("model", "modes", "features", "skips")}
    return {"version": each.version, "homes": list(each.homes), **facts}


def _surface(cli: str) -> dict[str, dict[str, list[str]]]:
    """The names of each kind, by how far they are supported."""
    return {
        section.kind: {
            support: sorted(name for name in section.names if section.names[name] == support)
            for support in get_args(Support)
        }
        for section in surface(cli)
    }


def _show_surface(cli: str) -> None:
    kinds = _surface(cli)
    totals = {support: sum(len(names[support]) for names in kinds.values()) for support in get_args(Support)}
    click.echo(f"{cli} {spec(cli).version}: {', '.join(f'{count} {support}' for support, count in totals.items())}")
    click.echo("Inert: no client, hook or file could tell. Whatever is not listed is not emulated.")
    for kind, by_support in kinds.items():
        click.secho(f"\n{kind}", bold=True)
        for support, names in by_support.items():
            if names:
                click.echo(f"  {support} ({len(names)})")
                lines = textwrap.wrap(" ".join(names), 96, break_long_words=False, break_on_hyphens=False)
                click.echo(textwrap.indent("\n".join(lines), "    "))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, by CLI.")
@click.argument("only", metavar="[CLI]", type=click.Choice(CLIS), required=False)
def command(as_json: bool, only: str | None) -> None:
    """Show what each emulator can do.

    With CLI, list each of its flags, settings, hooks and requests as emulated, inert or not emulated.
    """
    if only and as_json:
        click.echo(json.dumps({only: _described(spec(only)) | {"surface": _surface(only)}}, indent=2))
        return
    if only:
        _show_surface(only)
        return
    specs = {cli: spec(cli) for cli in CLIS}
    if as_json:
        click.echo(json.dumps({cli: _described(each) for cli, each in specs.items()}, indent=2))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table("", *CLIS, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_row("version", *(each.version for each in specs.values()))
    for feature in dict.fromkeys(feature for each in specs.values() for feature in each.features):
        table.add_row(feature, *("yes" if feature in each.features else "no" for each in specs.values()))
    console = Console(markup=False, highlight=False)
    console.print(table)
    console.print("\nModes")
    for cli, each in specs.items():
        console.print(f"  {cli:{max(map(len, CLIS))}}  {', '.join(each.modes)}", soft_wrap=True)
