"""Fault injection: the steps that make a process misbehave."""

from __future__ import annotations

import os
import signal
import sys
import time
from binascii import a2b_base64

from emulators import jsontext
from emulators.engine.player import Player
from emulators.engine.wire import stall_seconds
from emulators.hints import TYPE_CHECKING, Callable, Entry, Step
from emulators.runtime import waiting
from emulators.script.match import PromptRequest
from emulators.script.plan import FAULT_STEPS

if TYPE_CHECKING:
    from emulators.engine.process import Process


PARENT_POLL_SECONDS = 0.2
#: These journal themselves once they are in force, so that a test may act as soon as it sees one.
LASTING = ("hang", "ignore", "orphan")


def play(process: Process, step: Step) -> None:
    if step["do"] not in LASTING:
        process.journal.record({"event": "fault", "fault": step["do"]})
    FAULTS[step["do"]](process, step)


def play_opening(process: Process, entry: Entry) -> None:
    """Plays a `start` entry. There is no turn yet, so only faults and waits mean anything."""
    for step in Player(entry, PromptRequest("", process.cli)).message(lambda _: False):
        if step["do"] in FAULT_STEPS:
            play(process, step)
        elif step["do"] == "sleep":
            with waiting.WaitingFor(f"the end of the script's `sleep: {step['seconds']}`"):
                waiting.wait(waiting.never, step["seconds"])
        elif step["do"] == "wait_file":
            waiting.wait_for_file(step["path"])
    process.wire.flush()


def set_disposition(number: int, ignored: bool) -> None:
    """Makes the kernel ignore a signal, or act on it by default. Python lets only its main thread do so."""
    if number not in (signal.SIGKILL, signal.SIGSTOP):
        import ctypes

        ctypes.CDLL(None).signal(number, ctypes.c_void_p(int(ignored)))


def _raw(process: Process, step: Step) -> None:
    wire = process.wire
    data = a2b_base64(step["base64"]) if "base64" in step else jsontext.encode(step["text"])
    ending = b"\n" if step["newline"] else b""
    if step["to"] == "stderr":
        wire.flush()  # the write may wait for the client
        wire.error(data + ending)
    elif step.get("event") and ending and (wire.sink != wire.stdout or wire.render != jsontext.line):  # not in lines
        wire.write(wire.render(jsontext.loads(data)))
    else:
        wire.write(data + ending)


def _wire(process: Process, step: Step) -> None:
    wire = process.wire
    with wire.lock:
        wire.flush()
        wire.chunk = step.get("chunk", wire.chunk)
        if "batch" in step:
            wire.hold(step["batch"])
        if wire.allowance != 0:  # output that has ended stays so
            wire.allowance = step.get("cut", wire.allowance)


def _withhold(process: Process, step: Step) -> None:
    process.wire.withheld.append(step["kind"])


def _exit(process: Process, step: Step) -> None:
    if "status" in step:
        process.exit(step["status"])
    process.wire.flush()
    process.die(signal.Signals[step["signal"]].value)


def _hang(process: Process, step: Step) -> None:
    process.active_hangs.append(step)
    with process.wire.lock:
        process.wire.flush()
        process.journal.record({"event": "fault", "fault": "hang", "seconds": step["seconds"]})
        with waiting.WaitingFor(f"the end of the script's `hang: {step['seconds']}`"):
            time.sleep(step["seconds"])
    process.active_hangs.pop()
    waiting.wake()


def _ignore(process: Process, step: Step) -> None:
    for name in step["signals"]:
        set_disposition(signal.Signals[name].value, ignored=True)
    waiting.spawn(_end_when_abandoned, process, os.getppid())
    process.journal.record({"event": "fault", "fault": "ignore"})


def _end_when_abandoned(process: Process, parent: int) -> None:
    """A server that its client could not stop would otherwise run for ever."""
    grace = stall_seconds()
    while os.getppid() == parent or grace <= 0:
        time.sleep(PARENT_POLL_SECONDS)
    time.sleep(grace)
    waiting.wait(lambda: not process.active_hangs)
    process.die(signal.SIGKILL)


def _orphan(process: Process, step: Step) -> None:
    argv = [sys.executable, "-IS", "-c", f"import time; time.sleep({float(step['seconds'])})"]
    no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
    default_signals = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)  # whatever this process ignores
    child = os.posix_spawn(sys.executable, argv, os.environ, file_actions=[no_input], setsigdef=default_signals)
    process.journal.record({"event": "fault", "fault": "orphan", "child": child, "seconds": step["seconds"]})


FAULTS: dict[str, Callable[[Process, Step], None]] = {
    "raw": _raw,
    "wire": _wire,
    "withhold": _withhold,
    "exit": _exit,
    "hang": _hang,
    "ignore": _ignore,
    "orphan": _orphan,
}
