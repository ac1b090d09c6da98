"""The only code that writes to stdout and stderr, so that every fault works on every CLI."""

from __future__ import annotations

import os
import time
from _thread import RLock

from emulators import jsontext
from emulators.engine import waiting
from emulators.errors import EmulatorError, cause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.types import Json

STALL_SECONDS = 30.0
#: No pipe is full before this much is written, so a short run needs no watchdog.
SMALLEST_PIPE = 4096
CHUNK_PAUSE = 0.001


def json_line(frame: Json) -> bytes:
    return jsontext.encode(jsontext.dumps(frame) + "\n")


class Wire:
    def __init__(self) -> None:
        #: Held across several `send`s, it keeps them together.
        self.lock = RLock()
        #: How a frame becomes bytes, and where bytes go. A server points them at its event stream.
        self.render: Callable[[Json], bytes] = json_line
        self.sink: Callable[[bytes], None] = self.stdout
        #: The faults in force.
        self.chunk = 0
        self.batch = 0
        self.allowance: int | None = None
        self.withheld: list[str] = []
        self._held: list[bytes] = []
        self._written = 0
        self._writing = False
        self._watched = False

    def send(self, frame: Json) -> None:
        with self.lock:
            for kind in self.withheld:
                if kind in (frame.get("type"), frame.get("method")):
                    self.withheld.remove(kind)
                    return
            self.write(self.render(frame))

    def write(self, data: bytes | str) -> None:
        with self.lock:
            self._held.append(jsontext.encode(data) if isinstance(data, str) else data)
            if len(self._held) >= self.batch:
                self.flush()

    def flush(self) -> None:
        """Writes the lines that `batch` holds back. Called before anything waits for the client."""
        if not self._held:
            return
        with self.lock:
            data = b"".join(self._held)
            self._held.clear()
            if self.allowance is not None:
                data = data[: self.allowance]
                self.allowance -= len(data)
            size = self.chunk or len(data) or 1
            for at in range(0, len(data), size):
                self.sink(data[at : at + size])
                if self.chunk:
                    time.sleep(CHUNK_PAUSE)

    def mute(self) -> None:
        """Drops all later output, for a CLI that shuts down without closing events."""
        self.allowance = 0

    def error(self, data: bytes | str) -> None:
        """Writes to stderr, and blocks for as long as nobody reads it, as the real CLIs do."""
        view = memoryview(jsontext.encode(data) if isinstance(data, str) else data)
        try:
            while view:
                view = view[_write(2, view) :]
        except OSError:
            pass

    def stdout(self, data: bytes) -> None:
        if not self._watched and self._written + len(data) > SMALLEST_PIPE:
            self._watched = True
            waiting.spawn(self._watch)
        view = memoryview(data)
        self._writing = True
        try:
            while view:
                count = _write(1, view[: 1 << 16])
                self._written += count
                view = view[count:]
        except OSError as error:
            self.mute()
            why = "the client closed it" if isinstance(error, BrokenPipeError) else cause(error)
            raise EmulatorError(f"cannot write to stdout: {why}") from None
        finally:
            self._writing = False

    def _watch(self) -> None:
        try:
            patience = float(os.environ.get("AGENTEMU_STALL") or STALL_SECONDS)
        except ValueError:
            raise EmulatorError("AGENTEMU_STALL must be a number of seconds") from None
        seen, still = -1, 0.0
        while still < patience or patience <= 0:
            time.sleep(0.5)
            still = still + 0.5 if self._writing and self._written == seen else 0.0
            seen = self._written
        raise EmulatorError(f"the client has not read stdout for {patience:g} s (AGENTEMU_STALL sets this limit)")


def _write(descriptor: int, data: memoryview) -> int:
    try:
        return os.write(descriptor, data)
    except BlockingIOError:
        import select

        select.select([], [descriptor], [])
        return 0
