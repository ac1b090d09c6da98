"""What each emulator waited for, and for how long."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from emulators.harness import processes
from emulators.report.text import escaped
from emulators.runtime.waiting import LONG_SECONDS
from emulators.state import secrets, trace
from emulators.state.events import Event
from emulators.state.journal import JournalReader
from emulators.types import Json, WaitKind


@dataclass
class LongWait:
    pid: int
    what: str
    kind: WaitKind
    start: float
    #: None if it lasted as long as its process.
    end: float | None = None


def long_waits(state: str) -> list[LongWait]:
    found: list[LongWait] = []
    unended: dict[tuple[int, int], LongWait] = {}
    for event in trace.TraceReader(state).events():
        if event["event"] == "wait":
            found.append(LongWait(event["pid"], event["what"], event["kind"], event["time"]))
            unended[event["pid"], event["id"]] = found[-1]
        elif event["event"] == "wait_end" and (wait := unended.pop((event["pid"], event["id"]), None)):
            wait.end = event["time"]
    return found


def running(state: str, since: int, at: float | None = None, *, settle: bool = False) -> list[Json]:
    """The emulators that run now, or that ran at that time, and what each is waiting for.

    With `settle`, it first gives them time to report a wait that has only just begun.
    """
    starts = _started(JournalReader(state, since).events(), at)
    if at is None:
        starts = [start for start in starts if processes.status(start["pid"])]
        time.sleep(LONG_SECONDS * 2 if starts and settle else 0)
    moment, waits, found = at or time.time(), long_waits(state) if starts else [], []
    for start in starts:
        own = [one for one in waits if one.pid == start["pid"] and start["time"] - 1 < one.start < moment]
        own = [one for one in own if one.end is None or one.end > moment]
        shown = [one for one in own if one.kind != "idle"] or own
        waiting = [{"what": one.what, "seconds": round(moment - one.start, 1)} for one in shown]
        found.append({"cli": start["cli"], "pid": start["pid"], "waiting": waiting})
    return found


def _started(events: Iterable[Event], until: float | None) -> list[Event]:
    starts: dict[int, Event] = {}
    for event in events:
        if event["event"] == "start" and (until is None or event["time"] < until):
            starts[event["pid"]] = event
        elif event["event"] == "exit" and (until is None or event["time"] < until):
            starts.pop(event["pid"], None)
    return list(starts.values())


def described(process: Json) -> str:
    """One of `running`, as a sentence."""
    waits = [f"{wait['what']} (since {wait['seconds']} s ago)" for wait in process["waiting"]]
    state = f"waiting for {' and for '.join(waits)}" if waits else "still running"
    return escaped(secrets.hidden(f"{process['cli']} (pid {process['pid']}) was {state}")).replace("\n", " ")
