"""Waits for a journal to grow."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress

from emulators.state import folder

#: The longest wait between two looks. What is awaited may not be in the journal, and a live folder may move.
PATIENCE_MS = 50


def looks(state: str) -> Iterator[None]:
    """Yields at once, and then whenever it is worth looking again, without end."""
    yield
    import watchfiles

    while True:
        watched = folder.follow(state)
        with suppress(OSError, RuntimeError):  # the folder is not there yet, or the system has no watches left
            for _ in watchfiles.watch(
                watched, debounce=PATIENCE_MS, step=5, rust_timeout=PATIENCE_MS, yield_on_timeout=True, recursive=False
            ):
                yield
                if folder.follow(state) != watched:
                    break
        time.sleep(PATIENCE_MS / 1000)
        yield
