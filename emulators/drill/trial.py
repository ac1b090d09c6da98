"""One run of the user's command, on a harness of its own, and all that was seen of it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import psutil

from emulators import files, jsontext
from emulators.errors import EmulatorError, cause
from emulators.harness import processes, states
from emulators.harness.harness import Harness
from emulators.report.verdict import Problem, problems
from emulators.script.functions import FunctionServer
from emulators.state import folder, secrets
from emulators.state.events import Event, PromptEvent
from emulators.state.journal import JournalReader
from emulators.types import Json

POLL_SECONDS = 0.05
#: Past its limit, a run is stopped once it has been idle this long or has had that much CPU; at the latest,
#: at so many times the limit.
IDLE_SECONDS = 2.0
OVERTIME = 4
#: How long an idle emulator has to follow its driver, and a busy one.
LEAVING_SECONDS = 0.5
BUSY_LEAVING_SECONDS = 10.0
#: A command that prints more than this is taken to be in a loop.
MAX_OUTPUT_BYTES = 256 << 20


class CannotDrill(EmulatorError):
    """The command does not work even without a fault, so no grade would mean anything."""


@dataclass(frozen=True)
class DrilledCommand:
    """The command that is drilled, with its options."""

    cmd: Sequence[str]
    script: str | None = None
    keep_xdg: bool = False


@dataclass(frozen=True)
class Trial:
    #: As a shell gives it; None if the command had to be stopped.
    status: int | None
    seconds: float
    stdout: str
    stderr: str
    events: list[Event]
    problems: list[Problem]
    #: The CLI of each emulator that outlived the command, and a description of each other process that did.
    emulators_left: list[str]
    others_left: list[str]
    #: The state folder.
    folder: str

    @cached_property
    def prompts(self) -> list[PromptEvent]:
        return [event for event in self.events if event["event"] == "prompt"]

    @cached_property
    def passed_on(self) -> str:
        """Where the command's use of an answer would show: its stdout and its prompts."""
        return "\n".join([self.stdout, *(event["prompt"] for event in self.prompts)])


def run(subject: DrilledCommand, injection: Json | None, limit: float) -> Trial:
    """Runs the command with a fresh state and no input, with the injection if there is one."""
    with ExitStack() as stack:
        out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        harness = stack.enter_context(Harness(subject.script, keep_xdg=subject.keep_xdg))
        states.remember(harness.folder)
        stack.enter_context(FunctionServer(harness.state, harness.env))
        if injection:
            files.replace(os.path.join(harness.state, folder.DRILL), jsontext.line(injection))
        # An emulator that gave up on its client would turn a hang into a failure.
        env = harness.env | {"AGENTEMU_STALL": "0"}
        began = time.monotonic()
        try:
            child = subprocess.Popen(
                subject.cmd, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True
            )
        except OSError as error:
            raise CannotDrill(f"cannot run {subject.cmd[0]}: {cause(error)}") from None
        stack.callback(_kill, child)
        monitor = _Monitor(harness.state)
        status = _wait(child, monitor, limit, (out, err))
        seconds = time.monotonic() - began
        staying = monitor.staying() if status is not None else {}
        monitor.catch_up()
        _kill(child)
        others = [left for left in harness.stop() if not any(left.endswith(f"(pid {pid})") for pid in monitor.own)]
        return Trial(
            status=status,
            seconds=seconds,
            stdout=_text(out),
            stderr=_text(err),
            events=monitor.events,
            problems=problems(harness.state, strict=False),
            emulators_left=list(staying.values()),
            others_left=secrets.hidden(others),
            folder=harness.folder,
        )


class _Monitor:
    """Follows a run's journal and its processes."""

    def __init__(self, state: str) -> None:
        self.events: list[Event] = []
        #: The ids of the emulators, and of the children that their faults left.
        self.own: set[int] = set()
        self._reader = JournalReader(state)
        self._emulators: dict[psutil.Process, str] = {}

    def catch_up(self) -> bool:
        """Returns whether there was anything new."""
        fresh = list(self._reader.events())
        self.events += fresh
        for event in fresh:
            if event["event"] == "start":
                self.own.add(event["pid"])
                with suppress(psutil.Error):
                    self._emulators[psutil.Process(event["pid"])] = event["cli"]
            elif event["event"] == "fault" and "child" in event:
                self.own.add(event["child"])
        return bool(fresh)

    def busy(self, others: Sequence[psutil.Process] = ()) -> bool:
        """Whether the journal grows, or a process is on a CPU or waits for one or for a disk."""
        return self.catch_up() or any(map(_working, [*self._emulators, *others]))

    def staying(self) -> dict[psutil.Process, str]:
        """The emulators that do not end by themselves now that their driver has."""
        began = active = time.monotonic()
        while True:
            now = time.monotonic()
            if self.busy():
                active = now
            alive = {process: cli for process, cli in self._emulators.items() if processes.status(process)}
            if not alive or now > min(active + LEAVING_SECONDS, began + BUSY_LEAVING_SECONDS):
                return alive
            time.sleep(POLL_SECONDS)


def _wait(child: subprocess.Popen[bytes], monitor: _Monitor, limit: float, outputs: Sequence[IO[bytes]]) -> int | None:
    """The exit status, or None for a command that is stuck. One that is only short of CPU gets more time."""
    began = time.monotonic()
    samples: list[bool] = []
    window = round(IDLE_SECONDS / POLL_SECONDS)
    while (status := child.poll()) is None:
        spent = time.monotonic() - began
        if spent > limit - IDLE_SECONDS:
            samples = [*samples[-window:], monitor.busy(_family(child.pid))]
        else:
            monitor.catch_up()
        idle = sum(samples) <= len(samples) / 2  # a driver that polls is seen awake now and then
        flooding = sum(os.fstat(output.fileno()).st_size for output in outputs) > MAX_OUTPUT_BYTES
        if flooding or spent > limit * OVERTIME or (spent > limit and (idle or _cpu_seconds(child.pid) > limit)):
            return None
        time.sleep(POLL_SECONDS)
    return status if status >= 0 else 128 - status


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def _cpu_seconds(pid: int) -> float:
    total = 0.0
    for process in _family(pid):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # its own, and that of the children it has waited for
    return total


def _working(process: psutil.Process) -> bool:
    if not processes.status(process):
        return False
    threads = [process]
    if psutil.LINUX:  # where a process's status is only its first thread's
        with suppress(psutil.Error):
            threads = [psutil.Process(thread.id) for thread in process.threads()]
    return any(processes.status(thread) in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for thread in threads)


def _kill(child: subprocess.Popen[bytes]) -> None:
    """Asks first, so that the command can remove what would get in the way of its next run."""
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(IDLE_SECONDS)
    child.kill()
    child.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT_BYTES).decode("utf-8", "replace")
