"""The only code that writes to stdout and stderr, so that every fault works on every CLI."""

import os
import time
from _thread import RLock

from emulators import jsontext
from emulators.errors import EmulatorError, cause
from emulators.hints import Callable, Json, Sequence
from emulators.runtime import waiting

STALL_SECONDS = 30.0
#: No pipe is full before this much is written, so a short run needs no watchdog.
SMALLEST_PIPE = 4096
WATCHDOG_SECONDS = 0.2
CHUNK_PAUSE = 0.0002
#: How long a piece waits for the client to read the one before it, and a batch for more lines.
MAX_DELAY_SECONDS = 2.0


class Wire:
    def __init__(self) -> None:
        #: Held across several `send`s, it keeps them together.
        self.lock = RLock()
        #: How a frame becomes bytes, and where bytes go. A server points them at its event stream.
        self.render: Callable[[Json], bytes] = jsontext.line
        self.sink: Callable[[bytes], None] = self.stdout
        #: Whether the sink reaches a client now: an event stream may have no subscriber.
        self.heard: Callable[[], bool] = lambda: True
        #: Is given all that is read or written, and its recipient: "cli", "client" or "stderr".
        self.record: Callable[[str, bytes], object] = lambda to, data: None
        #: The faults in force.
        self.chunk = 0
        self.batch = 0
        self.allowance: int | None = None
        self.withheld: list[str] = []
        #: Whether it is an error if the client closes stdout. It may well stop waiting for a version or a status.
        self.needs_reader = False
        self._held: list[bytes] = []
        self._written = 0
        #: When the write under way began.
        self._writing = 0.0
        self._has_watchdog = False
        self._client_reads = True

    def send(self, frame: Json, answers: str | None = None, *, more: bool = False) -> None:
        """`answers` is the method that a JSON-RPC response is to, by which `withhold` knows it.

        With `more`, the frame goes out with the next one, or before the next wait.
        """
        with self.lock:
            for kind in self.withheld:
                if kind in (frame.get("type"), frame.get("method"), answers):
                    self.withheld.remove(kind)
                    return
            self.write(self.render(frame), more)

    def write(self, data: bytes | str, more: bool = False) -> None:
        with self.lock:
            self._held.append(jsontext.encode(data) if isinstance(data, str) else data)
            if len(self._held) >= self.batch and (self.batch or not more):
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
            ends = self.breaks(data)
            start = 0
            for end in (*ends, len(data)) if data else ():
                if ends or self.chunk:
                    self._pause()
                self.sink(data[start:end])
                start = end

    def breaks(self, data: bytes) -> Sequence[int]:
        """The offsets at which the data is split between writes."""
        return range(self.chunk, len(data), self.chunk) if self.chunk else ()

    def hold(self, lines: int) -> None:
        """Writes so many lines at a time from here on."""
        if not self.batch:
            waiting.spawn(self._flush_stale_batches)
        self.batch = lines

    def mute(self) -> None:
        """Drops all later output, for a CLI that shuts down without closing events."""
        self.allowance = 0

    def error(self, data: bytes | str) -> None:
        """Writes to stderr, and blocks for as long as nobody reads it, as the real CLIs do."""
        view = memoryview(jsontext.encode(data) if isinstance(data, str) else data)
        self.record("stderr", bytes(view))
        try:
            with waiting.WaitingFor("a reader of its stderr"):
                while view:
                    view = view[_write(2, view) :]
        except OSError:
            pass

    def stdout(self, data: bytes) -> None:
        if not self._has_watchdog and self._written + len(data) > SMALLEST_PIPE:
            self._has_watchdog = True
            waiting.spawn(self._watchdog)
        view = memoryview(data)
        self.record("client", data)
        self._writing = time.time()
        try:
            while view:
                count = _write(1, view[: 1 << 16])
                self._written += count
                view = view[count:]
        except OSError as error:
            self.mute()
            is_closed = isinstance(error, BrokenPipeError | ConnectionResetError)
            if self.needs_reader or not is_closed:
                why = "the client closed it" if is_closed else cause(error)
                raise EmulatorError(f"cannot write to stdout: {why}") from None
        finally:
            self._writing = 0.0

    def _pause(self) -> None:
        """Lets the client read what is written, since on a busy machine a pause alone would not keep pieces apart."""
        deadline = time.monotonic() + (MAX_DELAY_SECONDS if self._client_reads else 0)
        time.sleep(CHUNK_PAUSE)
        while (unread := self.sink == self.stdout and _has_unread_output()) and time.monotonic() < deadline:
            time.sleep(CHUNK_PAUSE)
        self._client_reads = not unread

    def _flush_stale_batches(self) -> None:
        """Flushes a batch that has stopped growing. A server never knows when its client is waiting for it."""
        while True:
            last = self._held[-1:]
            time.sleep(MAX_DELAY_SECONDS)
            if last and any(line is last[0] for line in self._held[-1:]):
                self.flush()

    def _watchdog(self) -> None:
        limit = stall_seconds()
        stuck = 0.0
        while stuck < limit or limit <= 0:
            seen, stuck = self._written, 0.0
            time.sleep(WATCHDOG_SECONDS)
            if self._writing and self._written == seen:
                with waiting.WaitingFor("a reader of its stdout", since=self._writing):
                    while self._writing and self._written == seen and not 0 < limit <= stuck:
                        time.sleep(WATCHDOG_SECONDS)
                        stuck += WATCHDOG_SECONDS
        raise EmulatorError(f"the client has not read stdout for {limit:g} s (AGENTEMU_STALL sets this limit)")


def stall_seconds() -> float:
    """How long to wait for a client that seems to have gone; 0 for ever."""
    try:
        return float(os.environ.get("AGENTEMU_STALL") or STALL_SECONDS)
    except ValueError:
        raise EmulatorError("AGENTEMU_STALL must be a number of seconds") from None


def _has_unread_output() -> bool:
    """Whether stdout is a pipe or a socket that still holds output, as far as the system tells."""
    import fcntl
    import stat
    import termios

    try:
        request = {stat.S_IFIFO: termios.FIONREAD, stat.S_IFSOCK: termios.TIOCOUTQ}[stat.S_IFMT(os.fstat(1).st_mode)]
        return any(fcntl.ioctl(1, request, bytes(4)))
    except (KeyError, OSError):
        return False


def _write(descriptor: int, data: memoryview) -> int:
    try:
        return os.write(descriptor, data)
    except BlockingIOError:
        import select

        select.select([], [descriptor], [])
        return 0
