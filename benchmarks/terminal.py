"""What a terminal mode costs until its input box is shown, and while it waits there."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import psutil

from benchmarks import measure
from benchmarks.cases import REPLY, ROUNDS, Figures, harness_for, write_script
from emulators.harness.harness import Harness
from emulators.real.conform.pty import PtyProcess
from emulators.state.folder import MARKER

#: The empty input box, with the row below it.
IDLE = {"claude": r"(?m)^─+\n❯.*\n─+\n.*\S", "codex": r"(?m)^› Ask Codex.*\n.*\n.* · [/~]"}
START_SECONDS, REST_SECONDS, IDLE_SECONDS = 60, 5, 10


@contextmanager
def _at_the_prompt(harness: Harness, cli: str) -> Iterator[None]:
    with PtyProcess([harness.path(cli)], os.getcwd(), harness.env) as terminal:
        deadline = time.monotonic() + START_SECONDS
        while not re.search(IDLE[cli], terminal.text):
            if time.monotonic() > deadline:
                sys.exit(f"{cli} did not show its input box:\n{terminal.text}")
            time.sleep(0.01)
        yield
    harness.stop()  # or the next start would find a daemon of this one


def _used(harness: Harness) -> float:
    """CPU seconds so far of the harness's processes, daemons included, and of the children that they waited for."""
    total = 0.0
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(MARKER) == harness.env[MARKER]:
                times = process.cpu_times()
                # psutil counts in hundredths of a second. This is Linux's id for the CPU clock of a process.
                own = time.clock_gettime(~process.pid << 3 | 2) if psutil.LINUX else times.user + times.system
                total += own + times.children_user + times.children_system
    return total


def _start(harness: Harness, cli: str) -> float:
    with _at_the_prompt(harness, cli):
        return _used(harness)


def _idle(harness: Harness, cli: str) -> float:
    with _at_the_prompt(harness, cli):
        time.sleep(REST_SECONDS)
        before = _used(harness)
        time.sleep(IDLE_SECONDS)
        return (_used(harness) - before) * 1000 / IDLE_SECONDS


def start_and_idle(real: bool = False) -> tuple[Figures, Figures]:
    """Floors until the input box is shown; milliseconds of CPU in each second after that."""
    with harness_for(write_script("trusted.json", REPLY | {"trusted": True}), real) as harness:
        starts = measure.floors({cli: partial(_start, harness, cli) for cli in IDLE}, 5 if real else ROUNDS // 3)
        return starts, {cli: _idle(harness, cli) for cli in IDLE}
