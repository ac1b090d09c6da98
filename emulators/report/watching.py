"""Waits for a journal to grow."""

from __future__ import annotations

import threading
from collections.abc import Generator
from contextlib import suppress

from emulators.state import folder

#: The longest wait between two checks. What is awaited may not be in the journal, and a live folder may move.
POLL_MS = 50


def changes(state: str) -> Generator[None, None, None]:
    """Yields at once, and then whenever the journal may have grown, until it is closed."""
    yield
    changed, done = threading.Event(), threading.Event()
    # Not on this thread: watchfiles turns whatever a signal handler raises, such as a test's timeout, into Ctrl-C.
    watcher = threading.Thread(target=_watch, args=(state, changed, done), daemon=True)
    watcher.start()
    try:
        while True:
            changed.wait(POLL_MS / 1000)
            changed.clear()
            yield
    finally:
        done.set()
        watcher.join()


def _watch(state: str, changed: threading.Event, done: threading.Event) -> None:
    import watchfiles

    with suppress(OSError, RuntimeError):  # the folder is not there yet, or the system has no watches left
        for _ in watchfiles.watch(folder.follow(state), debounce=POLL_MS, step=5, stop_event=done, recursive=False):
            changed.set()
