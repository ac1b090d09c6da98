"""Finds and ends the processes that a harness's clients left running.

They are known by what they inherited, never by a remembered id, and psutil checks a process's identity
before each signal. So no unrelated process is ever signalled.
"""

import os
import signal
import time
from collections.abc import Callable, Container, Iterable
from contextlib import suppress

import psutil

from emulators.state import secrets

#: How long a process has to end by itself, as most do when their client has gone; then after each signal.
GRACE_SECONDS = 0.3
SIGNALS = ((signal.SIGTERM, 1.0), (signal.SIGKILL, 5.0))
ROUNDS = 5
LOADING_SECONDS = 1.0
LONGEST_DESCRIPTION = 100
#: Judges a process by its environment. None leaves it to its parent's verdict; False excludes it anyway.
Membership = Callable[[dict[str, str]], bool | None]


def end(
    belongs: Membership,
    *,
    children: bool = False,
    spared: Iterable[int] = (),
    also: Iterable[psutil.Process] = (),
    older: Container[int] = (),
) -> list[str]:
    """Ends each process that `belongs`, and its descendants; with `children`, this process's descendants too.

    Those in `also` belong in any case. It never ends those `spared` or their ancestors.
    Those in `older` are not looked at. Returns a description of each that had to be signalled.
    """
    safe = set()
    for pid in spared:
        with suppress(psutil.Error):
            safe |= {pid, *(parent.pid for parent in psutil.Process(pid).parents())}
    ended: dict[int, str] = {}
    for _ in range(ROUNDS):  # one that is ending may start another
        found = [process for process in _find(belongs, children, set(also), older) if process.pid not in safe]
        if not found:
            break
        found = _survivors(found, GRACE_SECONDS)
        for process in found:
            ended.setdefault(process.pid, _description(process))
        for number, seconds in SIGNALS:
            for process in found:
                with suppress(psutil.Error):
                    process.send_signal(number)
            found = _survivors(found, seconds)
    return list(ended.values())


def with_file_open(path: str, pids: Iterable[int]) -> list[psutil.Process]:
    found = []
    for pid in pids:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            found += [process] if any(file.path == path for file in process.open_files()) else []
    return found


def _find(
    belongs: Membership, children: bool, also: set[psutil.Process], older: Container[int]
) -> list[psutil.Process]:
    found = set(psutil.Process().children(recursive=True)) if children else set()
    strangers = set()
    for pid in (pid for pid in psutil.pids() if pid not in older):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            verdict = process in also or belongs(_environment(process))
            if verdict is False:
                strangers |= {process, *process.children(recursive=True)} if process in found else {process}
            elif verdict and pid != os.getpid() and process not in found:
                found |= {process, *process.children(recursive=True)}
    return sorted(filter(status, found - strangers - {psutil.Process()}), key=lambda process: process.pid)


def _environment(process: psutil.Process) -> dict[str, str]:
    """A process that is loading its program shows no arguments or variables yet. A kernel thread has no memory."""
    if found := process.environ():
        return found
    deadline = time.monotonic() + LOADING_SECONDS
    while not process.cmdline() and process.memory_info().vms and time.monotonic() < deadline:
        time.sleep(0.001)
    return process.environ()


def status(process: psutil.Process | int) -> str | None:
    """A process's status as psutil names it, or None once it has ended."""
    with suppress(psutil.Error):
        process = psutil.Process(process) if isinstance(process, int) else process
        if process.is_running() and (found := process.status()) != psutil.STATUS_ZOMBIE:
            return found
    return None


def _survivors(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Not `psutil.wait_procs`, which would take the exit status of a test's own child from it."""
    deadline = time.monotonic() + seconds
    while (processes := list(filter(status, processes))) and time.monotonic() < deadline:
        time.sleep(0.01)
    return processes


def _description(process: psutil.Process) -> str:
    try:
        words = process.cmdline() or [process.name()]
    except psutil.Error:
        words = ["?"]
    if words[1:2] == ["-IS"]:  # an emulator goes by its launcher's name
        words = words[2:] or words
    text = secrets.hidden(" ".join([os.path.basename(words[0]), *words[1:]]))
    text = "".join(letter if letter.isprintable() else " " for letter in text[:LONGEST_DESCRIPTION])
    return f"{text} (pid {process.pid})"
