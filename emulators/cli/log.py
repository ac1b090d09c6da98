"""`agentemu log`."""

import heapq
import os
import time
from collections.abc import Iterator
from typing import Any

import click

from emulators import jsontext
from emulators.cli import options, say
from emulators.errors import EmulatorError
from emulators.harness import live, states
from emulators.registry import CLIS
from emulators.report import timeline, transcript
from emulators.report.selection import EventFilter
from emulators.report.text import escaped_json
from emulators.report.transcript import Line, TranscriptWriter
from emulators.state import folder, secrets, trace
from emulators.state.journal import JournalReader

#: A run moves its journal as it starts and ends, so a watch on one folder lasts only this long.
WATCH_MS = 100
COLOURS = {
    **dict.fromkeys(("user", "steer", "feedback", "goal", "person"), "cyan"),
    **dict.fromkeys(("agent", "answer", "asks"), "green"),
    **dict.fromkeys(
        ("refused", "failed", "turn", "retry", "fault", "refusal", "warning", "notice", "stopped"), "yellow"
    ),
    **dict.fromkeys(("MISS", "ERROR", "VIOLATION", "UNEXPECTED"), "red"),
}
DIMMED = ("start", "exit", "session", "entry", "result", "thinks", "queued", *transcript.WIRE_LABELS.values())


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the journal's events, one object a line.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing events as they happen, until interrupted.")
@click.option("--times", is_flag=True, help="Start each line with the seconds since the first event.")
@click.option("--cli", type=click.Choice(CLIS), help="Show only this CLI's processes.")
@click.option(
    "--session", metavar="ID", help="Show only this session and its subagents. Its id's start, or its number, will do."
)
@click.option("--wire", is_flag=True, help="Also show what `run --wire` has recorded.")
@options.file("--html", "page", help="Write the run to this file instead, as a page with a timeline.")
@options.state_for(help="The state folder to read. By default, that of the last run.")
def command(
    as_json: bool,
    follow: bool,
    times: bool,
    cli: str | None,
    session: str | None,
    wire: bool,
    page: str | None,
    state: str | None,
) -> None:
    """Show what the emulators were asked and did."""
    if page and (follow or as_json):
        raise click.UsageError("--html cannot be used with --follow or --json.")
    # A folder that is named may be followed before its run has made it.
    reader = JournalReader(_origin(state if state and follow else states.find(state)))
    writer, chosen, traffic = TranscriptWriter(), EventFilter(cli, session), trace.TraceReader(reader.state)
    began, shown = 0.0, 0
    try:
        for _ in _changes(reader.state) if follow else [None]:
            events = list(reader.events())
            writer.learn(events)
            sent: list[Any] = [one for one in traffic.events() if one["event"] == "wire"] if wire else []
            if wire and not sent and not follow:
                say("this run has no traffic on record: use `agentemu run --wire`")
            began = began or next((event["time"] for event in events if event["event"] != "script"), 0)
            events = chosen.select(list(heapq.merge(events, sent, key=lambda event: event["time"])))
            shown += len(events)
            if page:
                options.write(page, timeline.page(events, reader.state, writer.label).encode(errors="backslashreplace"))
            for event in () if page else events:
                _print(event, writer, as_json, f"{event['time'] - began:8.3f}" if times else "")
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    if not reader.offset:
        say("no emulator started in this run")
    elif not shown:
        raise EmulatorError(f"this run has no session {session}" if session else f"{cli} did not start in this run")


def _print(event: Any, writer: TranscriptWriter, as_json: bool, time: str) -> None:
    if as_json:
        click.echo(escaped_json(jsontext.dumps(secrets.hidden(event))).encode())
        return
    for line in writer.format(event, [transcript.wire_line(event)] if event["event"] == "wire" else None):
        text = _styled(line)
        click.echo(time + text.replace("\n", "\n" + " " * len(time)) if isinstance(line, Line) else text)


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
