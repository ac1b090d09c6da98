"""`python -m emulators.real.differential`."""

import io
import itertools
import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from random import Random

import click
from ruamel.yaml import YAML

from emulators.dialects import package
from emulators.harness.harness import find_real
from emulators.real.clis import REAL_CLIS, folder
from emulators.real.differential.compare import CasePlayer, PlayedCase

GENERATED = [cli for cli in REAL_CLIS if (folder(cli) / "generator.py").exists()]
NOTICES_SHOWN = 10


@click.command()
@click.argument("clis", metavar="[CLI]...", nargs=-1, type=click.Choice(GENERATED))
@click.option("--seed", default=0, help="Each seed gives other cases.")
@click.option("--verdicts", type=click.IntRange(1), help="Stop after so many for each CLI; by default, a full run.")
@click.option("--case", "only", type=int, help="Play only the case with this number.")
@click.option("--shrink/--no-shrink", default=True, help="Print each difference as the smallest scenario that has it.")
@click.option("-j", "--jobs", default=1, type=click.IntRange(1), help="Play so many cases at once.")
def main(clis: tuple[str, ...], seed: int, verdicts: int | None, only: int | None, shrink: bool, jobs: int) -> None:
    """Play generated guards and calls on the emulators and the real CLIs. Exits 1 on a difference with no notice."""
    for cli in clis or GENERATED:
        if not find_real(cli):
            raise click.ClickException(f"there is no real {cli} on PATH")
    failed = [cli for cli in clis or GENERATED if not _run(cli, seed, verdicts, only, shrink, jobs)]
    sys.exit(bool(failed))


def _run(cli: str, seed: int, wanted: int | None, only: int | None, shrink: bool, jobs: int) -> bool:
    """Returns whether no case had a silent difference."""
    player = CasePlayer(cli, import_module(f"{package(cli)}.real.generator").GENERATOR)
    counts: Counter[str] = Counter()
    notices: Counter[str] = Counter()

    def play(number: int) -> tuple[int, PlayedCase, PlayedCase | None, PlayedCase | None]:
        played = player.play(player.generator.draw(Random(f"{cli} {seed} {number}")))
        silent = player.silent_difference(played)
        return number, played, silent, player.shrunk(silent) if silent and shrink else None

    numbers = itertools.count(1) if only is None else iter([only])
    with ThreadPoolExecutor(jobs) as pool:
        while counts["verdicts"] < (wanted or player.generator.target):
            if not (batch := list(itertools.islice(numbers, jobs))):
                break
            for number, played, silent, small in pool.map(play, batch):
                counts["cases"] += 1
                counts["verdicts"] += len(played.real.verdicts) or 1  # a CLI that refuses to start gives one
                counts["cases with a notice"] += bool(played.emulated.notices)
                counts["verdicts that differ with a notice"] += 0 if silent else len(played.wrong_calls)
                counts["cases that differ in silence"] += bool(silent)
                notices.update(played.emulated.notices)
                if silent:
                    _show(player, f"seed-{seed}-case-{number}", small or played, scenario=shrink)
    click.echo(f"{cli}, seed {seed}: {', '.join(f'{count} {what}' for what, count in counts.items())}")
    for notice, count in notices.most_common(NOTICES_SHOWN):
        click.echo(f"  {count} times not emulated: {notice}")
    return not counts["cases that differ in silence"]


def _show(player: CasePlayer, name: str, played: PlayedCase, *, scenario: bool) -> None:
    """Prints the differences as comments, so that the output can be added to a file of scenarios."""
    click.echo("".join(f"# {line}\n" for line in [f"{player.cli} differs in {name}", *played.differences()]), nl=False)
    if scenario:
        text, yaml = io.StringIO(), YAML()
        yaml.default_flow_style, yaml.width = None, 120
        yaml.dump({name: json.loads(json.dumps(player.generator.scenario(played.case)))}, text)
        click.echo(text.getvalue())


if __name__ == "__main__":
    main()
