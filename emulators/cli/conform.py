"""`agentemu conform`."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from emulators.cli import say
from emulators.errors import EmulatorError
from emulators.harness.harness import find_real
from emulators.real.clis import REAL_CLIS
from emulators.real.conform import check, diff, scenario, streams

COLOURS = {"-": "red", "+": "green", "~": "yellow", "!": "magenta"}
LINES_SHOWN = 60
MOST_JOBS = 8


@click.command()
@click.argument("clis", metavar="[CLI]...", nargs=-1, type=click.Choice(REAL_CLIS))
@click.option("--only", metavar="GLOB", multiple=True, help="Play the scenarios with this topic, name or TOPIC/NAME.")
@click.option(
    "--save", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="Store the real CLI's shapes here."
)
@click.option(
    "--against",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Compare with the shapes stored here, and run no real CLI.",
)
@click.option("--show", is_flag=True, help="Print all that each side gave, and every difference.")
@click.option(
    "-j", "--jobs", metavar="N", type=click.IntRange(1), help="Play N scenarios at once; by default, one a core."
)
def command(
    clis: tuple[str, ...], only: tuple[str, ...], save: Path | None, against: Path | None, show: bool, jobs: int | None
) -> None:
    """Compare the emulators with the installed real CLIs.

    Plays the built-in scenarios on both, with no account and no network, and exits 1 if they differ. In a
    difference, `-` is what only the real CLI gave and `+` what only the emulator gave.
    """
    if save and against:
        raise click.UsageError("--save needs the real CLIs, so it cannot be used with --against.")
    chosen = {cli: scenario.scenarios(cli, only) for cli in _available(clis, against)}
    rules = {cli: scenario.rules(cli) for cli in chosen}
    scenarios = [one for some in chosen.values() for one in some]
    if not scenarios:
        raise EmulatorError(f"no scenario is named {' or '.join(only)}")
    fields = {cli: diff.Fields() for cli in chosen}
    differing: list[str] = []
    pool = ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, MOST_JOBS))
    try:
        results = pool.map(lambda one: check.check(one, rules[one.cli], against, save), scenarios)
        for number, result in enumerate(results, 1):
            _print(result, f"[{number}/{len(scenarios)}]", show)
            fields[result.scenario.cli].add(result.real, result.emulated)
            if result.lines:
                differing.append(result.scenario.cli)
    finally:
        pool.shutdown(cancel_futures=True)
    for cli, some in chosen.items():
        if save and not only:
            check.prune(save, cli, some)
        if some:
            found = fields[cli]
            click.echo(
                f"{cli}: {len(some) - differing.count(cli)} of {len(some)} scenarios conform; "
                f"{int(found.share * 1000) / 10}% of {len(found.real)} real fields present with the right type; "
                f"{len(found.invented)} invented"
            )
            for why in sorted(found.gaps):
                click.echo(f"  not emulated: {why}")
    sys.exit(bool(differing))


def _available(named: tuple[str, ...], against: Path | None) -> list[str]:
    wanted = list(dict.fromkeys(named or REAL_CLIS))
    missing = [] if against else [cli for cli in wanted if not find_real(cli)]
    if missing and (named or missing == wanted):
        raise EmulatorError(f"there is no real {' or '.join(missing)} on PATH; install it, or use --against")
    for cli in missing:
        say(f"leaving out {cli}: the real one is not on PATH")
    return [cli for cli in wanted if cli not in missing]


def _print(result: check.ScenarioResult, progress: str, show: bool) -> None:
    word = click.style("differs", fg="red") if result.lines else click.style("ok", fg="green")
    if result.plays > 1 and not result.lines:
        word += f" (the real CLI varies: it agreed on play {result.plays})"
    click.echo(f"{progress} {result.scenario.id} {word}")
    for side, raw in result.raw.items() if show else ():
        click.secho(f"==== {side}", bold=True)
        click.echo(streams.dumps(raw).encode(errors="backslashreplace"), nl=False)
    lines = result.lines if show else result.lines[:LINES_SHOWN]
    for line in lines:
        click.secho(f"  {line}".encode(errors="backslashreplace").decode(), fg=COLOURS.get(line.lstrip()[:1]))
    if len(lines) < len(result.lines):
        click.echo(f"  and {len(result.lines) - len(lines)} more lines; --show prints them")
