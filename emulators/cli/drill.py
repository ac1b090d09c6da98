"""`agentemu drill`."""

import json
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from emulators.cli import WRAPPER, options, say
from emulators.drill.catalogue import FAULTS, PIPE_FAULTS
from emulators.drill.drill import Drill, DrillResult, tail
from emulators.drill.trial import CannotDrill, DrilledCommand
from emulators.registry import CLIS
from emulators.report.text import counted, escaped

CANNOT_DRILL = 2
_LISTED = "\n".join(f"{name:19}{fault.summary}" for name, fault in FAULTS.items())


@click.command(context_settings=WRAPPER, options_metavar="[OPTIONS] --", epilog=f"\b\nFaults:\n{_LISTED}")
@options.script
@click.option("--json", "as_json", is_flag=True, help="Print one list of {fault, cli, grade}.")
@click.option(
    "--fault",
    "names",
    metavar="NAME",
    multiple=True,
    type=click.Choice(list(FAULTS)),
    help="Only this fault; also shows what CMD printed. May be repeated.",
)
@click.option("--cli", "clis", multiple=True, type=click.Choice(CLIS), help="Only this CLI. May be repeated.")
@options.timeout(help="The limit of each run. By default 120 s for the plain run, then 20 s more than twice its time.")
@options.keep_xdg
@click.argument("cmd", nargs=-1, required=True, type=click.UNPROCESSED)
def command(
    script: str | None,
    as_json: bool,
    names: tuple[str, ...],
    clis: tuple[str, ...],
    timeout: float | None,
    keep_xdg: bool,
    cmd: tuple[str, ...],
) -> None:
    """Run CMD under each known fault, and grade how it coped.

    CMD is run many times, in this folder and with no input: once as it is, then once for each fault and each CLI
    that it used. It should exit 0 when it got its answers, and only then. Exits 1 on any grade but `coped`, and 2 if
    CMD fails without a fault.
    """
    for number in (signal.SIGHUP, signal.SIGTERM):  # CMD is in a session of its own, and must not outlive the drill
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    say(f"{cmd[0]} will be run many times: once as it is, then once under each fault")
    try:
        with _stdout_to_stderr():
            drill = Drill(DrilledCommand(cmd, script, keep_xdg), timeout)
            results = _run(drill, names, clis)
        if not any(result.grade for result in results):
            raise CannotDrill(f"nothing was graded; {cmd[0]} prompts {', '.join(drill.clis)}")
    except CannotDrill as error:
        say(error)
        sys.exit(CANNOT_DRILL)
    if as_json:
        graded = [result for result in results if result.grade]
        click.echo(json.dumps([{"fault": r.fault.name, "cli": r.cli, "grade": r.grade} for r in graded], indent=2))
    for line in _report(drill, results):
        click.echo(line, err=as_json)
    sys.exit(int(any(result.bad for result in results)))


def _run(drill: Drill, names: Sequence[str], clis: Sequence[str]) -> list[DrillResult]:
    plain = drill.plain[0]
    usual = FAULTS if any("terminal" in event for event in plain.events) else PIPE_FAULTS
    faults = [fault for name, fault in FAULTS.items() if name in (names or usual)]
    pairs = [(fault, cli) for cli in drill.clis if not clis or cli in clis for fault in faults]
    due = [pair for pair in pairs if drill.applies(*pair)]
    to_go = f"{counted(len(due), 'run')} to go, of up to {drill.limit:.0f} s each"
    say(f"the plain run took {plain.seconds:.1f} s; {to_go}")
    if left := plain.emulators_left + plain.others_left:
        say(f"warning: even the plain run left running: {', '.join(left)}")
    results = []
    for fault, cli in pairs:
        if (fault, cli) not in due:
            results.append(DrillResult(fault, cli, None, "it has no meaning in this mode"))
            continue
        click.echo(f"[{due.index((fault, cli)) + 1}/{len(due)}] {cli} {fault.name}: ", nl=False, err=True)
        try:
            result = drill.run(fault, cli)
        except BaseException:
            click.echo(err=True)
            raise
        shown = tail(result.trial) if names and result.trial else ""
        click.echo(f"{_coloured(result, result.grade or 'not graded')}{_reason(result)}{shown}", err=True)
        results.append(result)
    return results


def _report(drill: Drill, results: Sequence[DrillResult]) -> Iterator[str]:
    """A table with a row for each fault and a column for each CLI, and then the bad grades."""
    cells = {(result.fault.name, result.cli): result for result in results}
    names = list(dict.fromkeys(name for name, _ in cells))
    clis = list(dict.fromkeys(cli for _, cli in cells))
    yield ""
    yield "".join(f"{word:19}" for word in ("fault", "should", *clis)).rstrip()
    for name in names:
        grades = [
            _coloured(cells[name, cli], cells[name, cli].grade or "-", 0 if cli == clis[-1] else 19) for cli in clis
        ]
        yield f"{name:19}{'report or retry' if FAULTS[name].fatal else 'succeed':19}{''.join(grades)}"
    bad = [result for result in results if result.bad]
    for result in bad:
        yield f"\n{result.cli} {result.fault.name} ({result.fault.summary}): {result.grade}{_reason(result)}"
        yield f"  {drill.reproduction(result)}"
    graded = sum(result.grade is not None for result in results)
    rest = f"; {len(results) - graded} not graded (-)" if graded < len(results) else ""
    yield f"\ncoped with {graded - len(bad)} of {counted(graded, 'fault')}{rest}"


def _coloured(result: DrillResult, text: str, width: int = 0) -> str:
    return click.style(text.ljust(width), fg="red" if result.bad else "green" if result.grade else None)


def _reason(result: DrillResult) -> str:
    return f", {escaped(result.why)}" if result.why else ""


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """A script's functions run in this process, and what they print must not get into the report."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
