"""`agentemu capabilities`."""

import json

import click

from emulators.dialects import spec
from emulators.engine.spec import CliSpec
from emulators.registry import CLIS
from emulators.types import Json


def _described(each: CliSpec) -> Json:
    facts = {key: getattr(each, key) for key in ("model", "modes", "features", "skips")}
    return {"version": each.version, "homes": list(each.homes), **facts}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, by CLI.")
def command(as_json: bool) -> None:
    """Show what each emulator can do."""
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
