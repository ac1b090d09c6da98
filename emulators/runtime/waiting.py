"""Threads, and the one wait that every sleep, command and pending request goes through.

A thread waits for a condition, and whoever changes what a condition reads calls `wake`. A session
wraps `wait` so that an interrupt ends it; code that can be interrupted takes that `Wait` as an argument.
"""

import os
from _thread import LockType, allocate_lock, get_ident, start_new_thread  # `threading` costs a tenth of a start
from time import monotonic, sleep, time

from emulators.hints import Callable, Json, Wait, WaitKind

FILE_POLL_SECONDS = 0.01
#: A wait of this many seconds is reported.
LONG_SECONDS = 0.2
#: The lock that each wait blocks on, and its thread.
_waiters: dict[LockType, int] = {}
#: Called with what a spawned thread raised. A process sets one that reports it and exits.
crash_handlers: list[Callable[[Exception], object]] = []
#: Called with the trace's event for the start, and for the end, of each long wait.
wait_handlers: list[Callable[[Json], object]] = []
_unreported: set["WaitingFor"] = set()
_reporting, _watching = allocate_lock(), allocate_lock()


class WaitingFor:
    """Says what its block waits for, so that a stuck run can be explained."""

    def __init__(self, what: str, kind: WaitKind = "other", *, since: float = 0) -> None:
        self.what, self.kind, self.since = what, kind, since or time()

    def __enter__(self) -> None:
        with _reporting:
            _unreported.add(self)
            if wait_handlers and _watching.acquire(blocking=False):
                spawn(_report_long_waits)

    def __exit__(self, *_: object) -> None:
        with _reporting:
            if self in _unreported:
                _unreported.remove(self)
            else:
                wait_handlers[-1]({"event": "wait_end", "id": id(self)})


def _report_long_waits() -> None:
    """Ends when there is nothing left to report, so that an idle process uses no CPU."""
    while True:
        sleep(LONG_SECONDS / 2)
        with _reporting:
            for one in [one for one in _unreported if time() - one.since >= LONG_SECONDS]:
                _unreported.remove(one)
                wait_handlers[-1](
                    {"event": "wait", "time": one.since, "id": id(one), "what": one.what, "kind": one.kind}
                )
            if not _unreported:
                return _watching.release()


class Interrupted(Exception):
    """The client interrupted the turn."""

    #: What the running command had printed.
    output = ""


def wake() -> None:
    for signal in tuple(_waiters):
        try:
            signal.release()
        except RuntimeError:  # released already
            pass


def wait(until: Callable[[], object], timeout: float | None = None) -> bool:
    """Blocks until the condition holds (True) or the seconds have passed (False)."""
    deadline = monotonic() + (float("inf") if timeout is None else timeout)
    signal = allocate_lock()
    _waiters[signal] = get_ident()
    try:
        while not until():
            left = deadline - monotonic()
            if left <= 0:
                return False
            signal.acquire(timeout=min(left, 3600))
        return True
    finally:
        del _waiters[signal]


def is_waiting(thread: int | None) -> bool:
    return thread in tuple(_waiters.values())


def interruptible(cancelled: Callable[[], object], wait: Wait = wait) -> Wait:
    """A wait that raises `Interrupted` once `cancelled` holds."""

    def wait_or_raise(until: Callable[[], object], timeout: float | None = None) -> bool:
        held = wait(lambda: cancelled() or until(), timeout)
        if cancelled():
            raise Interrupted
        return held

    return wait_or_raise


def never() -> bool:
    return False


def wait_for_file(path: str, wait: Wait = wait, unless: Callable[[], object] = never) -> None:
    with WaitingFor(f"the file {path}"):
        while not (os.path.exists(path) or wait(unless, FILE_POLL_SECONDS)):
            pass


def spawn(function: Callable[..., object], *arguments: object) -> None:
    """Runs the function in a thread that does not keep the process alive."""

    def guarded() -> None:
        try:
            function(*arguments)
        except Exception as error:
            if not crash_handlers:
                raise
            crash_handlers[-1](error)

    start_new_thread(guarded, ())
