"""JSON lines to and from a helper process, with waits that an interrupt ends."""

import contextlib
import os
from _thread import allocate_lock

from emulators import files, jsontext
from emulators.hints import Callable, Json, Wait
from emulators.runtime import lines, waiting


class Channel:
    """Owns both descriptors. Lines that are not JSON objects are passed over.

    `serve` sees each object first, on the reading thread, and returns True for one that it has dealt with.
    """

    def __init__(self, incoming: int, outgoing: int, serve: Callable[[Json], bool] | None = None) -> None:
        self.ended = False
        self._outgoing = outgoing
        self._serve = serve
        self._inbox: list[Json] = []
        self._lock = allocate_lock()
        waiting.spawn(self._read, incoming)

    def send(self, message: Json) -> None:
        """A peer that has gone shows as an ended channel, not as an error here."""
        with self._lock, contextlib.suppress(OSError):
            files.write_all(self._outgoing, jsontext.line(message))

    def receive(
        self, wait: Wait, timeout: float | None = None, which: Callable[[Json], bool] = lambda _: True
    ) -> Json | None:
        """The first object that `which` accepts; None if the peer ends or the time passes first."""
        wait(lambda: self.ended or any(map(which, tuple(self._inbox))), timeout)
        message = next(filter(which, tuple(self._inbox)), None)
        if message is not None:
            self._inbox.remove(message)
        return message

    def close(self) -> None:
        with self._lock:
            if self._outgoing >= 0:
                os.close(self._outgoing)
                self._outgoing = -1

    def _read(self, incoming: int) -> None:
        for line in lines.split(lines.chunks(incoming)):
            try:
                message = jsontext.loads(line)
            except ValueError:
                continue
            if isinstance(message, dict) and not (self._serve and self._serve(message)):
                self._inbox.append(message)
                waiting.wake()
        os.close(incoming)
        self.ended = True
        waiting.wake()
