"""`agentemu log`."""

import os
import time
from collections.abc import Iterator

import click

from emulators import jsontext
from emulators.cli import options, say
from emulators.harness import live, states
from emulators.report.text import escaped_json
from emulators.report.transcript import Line, TranscriptWriter
from emulators.state import folder, secrets
from emulators.state.journal import JournalReader

#: A run moves its journal as it starts and ends, so a watch on one folder lasts only this long.
WATCH_MS = 100
COLOURS = {
    **dict.fromkeys(("user", "steer", "feedback", "goal", "person"), "cyan"),
    **dict.fromkeys(("agent", "answer", "asks"), "green"),
    **dict.fromkeys(("refused", "failed", "turn", "retry", "fault", "refusal"), "yellow"),
    **dict.fromkeys(("MISS", "ERROR", "VIOLATION"), "red"),
}
DIMMED = ("start", "exit", "session", "entry", "result", "thinks", "queued")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the journal's events, one object a line.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing events as they happen, until interrupted.")
@options.state_for(help="The state folder to read. By default, that of the last run.")
def command(as_json: bool, follow: bool, state: str | None) -> None:
    """Show what the emulators were asked and did."""
    # A folder that is named may be followed before its run has made it.
    reader = JournalReader(_origin(state if state and follow else states.find(state)))
    writer = TranscriptWriter()
    try:
        for _ in _changes(reader.state) if follow else [None]:
            for event in reader.events():
                if as_json:
                    click.echo(escaped_json(jsontext.dumps(secrets.hidden(event))).encode())
                else:
                    for line in writer.format(event):
                        click.echo(_styled(line))
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    if not reader.offset:
        say("no emulator started in this run")


def _changes(state: str) -> Iterator[None]:
    """Yields whenever the journal may have grown."""
    import watchfiles

    while True:
        yield
        try:
            next(watchfiles.watch(folder.follow(state), step=5, rust_timeout=WATCH_MS, yield_on_timeout=True))
        except OSError:  # the folder is not there yet
            time.sleep(WATCH_MS / 1000)


def _origin(state: str) -> str:
    """The state folder itself, since its live copy is removed when the run ends."""
    return os.path.realpath(os.path.join(state, "origin")) if live.is_live(state) else state


def _styled(line: str | Line) -> str:
    if isinstance(line, str):
        return click.style(line, bold=True)
    return click.style(str(line), fg=COLOURS.get(line.label), dim=line.label in DIMMED or None)
