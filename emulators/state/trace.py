"""Events that depend on timing, and so are kept out of the journal: long waits, and with `run --wire` all traffic.

{event: "wait", what, kind, id}   `time` is its start. It ends with a {event: "wait_end", id} or with its process
{event: "wire", to, text}         `to` is "cli", "client" or "stderr"
"""

import fcntl
import os
import time

from emulators import files, jsontext
from emulators.hints import Iterator, Json
from emulators.state import folder, secrets

FILE = "trace.jsonl"


def append(state: str, cli: str, event: Json) -> None:
    """Ignores a failed write, since the trace is only for diagnosis."""
    line = secrets.dumps({"event": "", "cli": cli, "pid": os.getpid(), "time": round(time.time(), 6), **event})
    try:
        with open(os.open(os.path.join(state, FILE), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            files.append(file.fileno(), jsontext.encode(line + "\n"))
    except OSError:
        pass


class TraceReader:
    """Each call of `events` goes on where the last one ended. A line that a kill has torn is passed over."""

    def __init__(self, state: str) -> None:
        self._state, self._offset = state, 0

    def events(self) -> Iterator[Json]:
        try:
            with open(os.path.join(folder.follow(self._state), FILE), "rb") as file:
                file.seek(self._offset)
                lines = [line for line in file if line.endswith(b"\n")]
        except OSError:
            return
        self._offset += sum(map(len, lines))
        for line in lines:
            try:
                yield secrets.loads(line)
            except ValueError:
                continue


class WireRecorder:
    """Records whole lines, since a secret is recognised only whole."""

    def __init__(self, state: str, cli: str, pid: int) -> None:
        self._state, self._cli, self._pid = state, cli, pid
        self._partial: dict[str, bytearray] = {}

    def add(self, to: str, data: bytes) -> None:
        """Empty data is the end of that stream."""
        pending = self._partial.setdefault(to, bytearray())
        pending += data
        if data and b"\n" not in data:
            return
        if end := pending.rindex(b"\n") + 1 if data else len(pending):
            text = pending[:end].decode(errors="backslashreplace")
            del pending[:end]
            append(self._state, self._cli, {"event": "wire", "pid": self._pid, "to": to, "text": text})

    def flush(self) -> None:
        for to in tuple(self._partial):
            self.add(to, b"")
