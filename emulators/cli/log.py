"""`agentemu log`."""

from __future__ import annotations

import os

import click

from emulators import jsontext
from emulators.cli import options, say
from emulators.harness import live, states
from emulators.report.text import escaped_json
from emulators.report.transcript import Heading, Line, Narrator
from emulators.report.watching import looks
from emulators.state.journal import Reader

COLOURS = {
    **dict.fromkeys(("user", "steer", "feedback", "goal", "person"), "cyan"),
    **dict.fromkeys(("agent", "answer", "asks"), "green"),
    **dict.fromkeys(("refused", "failed", "turn", "retry", "fault", "refusal"), "yellow"),
    **dict.fromkeys(("MISS", "ERROR", "VIOLATION"), "red"),
}
ASIDES = ("start", "exit", "session", "entry", "result", "thinks", "queued")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the journal's events, one object a line.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing events as they happen, until interrupted.")
@click.option(
    "--state", metavar="DIR", type=options.path, help="The state folder to read. By default, that of the last run."
)
def command(as_json: bool, follow: bool, state: str | None) -> None:
    """Show what the emulators were asked and did."""
    # A folder that is named may be followed before its run has made it.
    reader = Reader(_lasting(state if state and follow else states.find(state)))
    narrator = Narrator()
    try:
        for _ in looks(reader.state):
            for event in reader.events():
                if as_json:
                    click.echo(escaped_json(jsontext.dumps(event)).encode())
                else:
                    for line in narrator.tell(event):
                        click.echo(_styled(line))
            if not follow:
                break
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    if not reader.offset:
        say("no emulator started in this run")


def _lasting(state: str) -> str:
    """A live folder goes when its run ends; the one that it stands in for goes on."""
    return os.path.realpath(os.path.join(state, "origin")) if live.is_live(state) else state


def _styled(line: Heading | Line) -> str:
    if isinstance(line, Heading):
        return click.style(line, bold=True)
    return click.style(str(line), fg=COLOURS.get(line.label), dim=line.label in ASIDES or None)
