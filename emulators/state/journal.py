"""The append-only journal. Appending a whole line under `flock` is the commit.

Any process may be killed at any instant, so whoever holds the lock first counts what others
appended, and cuts a line that was left torn. `docs/journal.md` lists the events.
"""

import fcntl
import os
import time
from _thread import RLock

from emulators import files, jsontext
from emulators.errors import StateError
from emulators.hints import Any, Event, Iterator
from emulators.state import folder, secrets
from emulators.state.tally import COUNTED, Tally

#: The most that a new process has to replay.
CHECKPOINT_BYTES = 16 << 10


class Journal:
    """Writes one process's events to the journal. `with journal:` holds the lock, with `tally` up to date."""

    def __init__(self, state: str, cli: str) -> None:
        self.state = state
        self.cli = cli
        self.tally = Tally()
        self._saved = 0
        self._threads = RLock()
        self._depth = 0
        self._file = -1

    def __enter__(self) -> "Journal":
        self._threads.acquire()
        self._depth += 1
        if self._depth == 1:
            try:
                self._lock()
            except BaseException as error:
                self.__exit__()
                if isinstance(error, OSError):
                    raise folder.unusable(self.state, error) from None
                raise
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0 and self._file >= 0:
            fcntl.flock(self._file, fcntl.LOCK_UN)
        self._threads.release()

    def close(self) -> None:
        with self._threads:
            if self._file >= 0:
                os.close(self._file)
                self._file = -1

    def record(self, event: Event) -> None:
        """Appends an event. `cli` and `pid` are this journal's unless given."""
        whole: Any = {"event": "", "cli": self.cli, "pid": os.getpid(), "time": round(time.time(), 6), **event}
        line = jsontext.encode(secrets.dumps(whole) + "\n")
        with self:
            try:
                files.append(self._file, line)
                self.tally.offset += len(line)
                self.tally.add(whole)
                # Saving costs as much as the tally is long, so a long one is saved less often.
                if self.tally.offset - self._saved > CHECKPOINT_BYTES + 16 * len(self.tally.uses):
                    self._saved = self.tally.offset
                    self.tally.save(self.state)
            except OSError as error:
                raise folder.unusable(self.state, error) from None

    def _lock(self) -> None:
        if self._file < 0:
            folder.prepare(self.state)
            flags = os.O_RDWR | os.O_APPEND | os.O_CREAT
            self._file = os.open(os.path.join(self.state, folder.JOURNAL), flags, 0o600)
        fcntl.flock(self._file, fcntl.LOCK_EX)
        found = os.fstat(self._file)
        if found.st_nlink == 0:
            raise StateError(f"the state folder {self.state} was removed while it was in use")
        if found.st_size != self.tally.offset:
            self._catch_up(found.st_size)

    def _catch_up(self, size: int) -> None:
        if not 0 <= size - self.tally.offset <= CHECKPOINT_BYTES:
            saved = Tally.load(self.state)
            if size < self.tally.offset:
                self.tally, self._saved = Tally(), 0
            if self.tally.offset < saved.offset <= size and os.pread(self._file, 1, saved.offset - 1) == b"\n":
                self.tally, self._saved = saved, saved.offset
        with open(self._file, "rb", closefd=False) as file:
            file.seek(self.tally.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    os.ftruncate(self._file, self.tally.offset)
                    break
                if line.startswith(COUNTED):
                    self.tally.add(_parsed(line, self.state, self.tally.offset))
                self.tally.offset += len(line)


class JournalReader:
    """Reads a journal without its lock. Each call of `events` goes on where the last one ended."""

    def __init__(self, state: str, offset: int = 0) -> None:
        self.state = state
        self.offset = offset

    def events(self) -> Iterator[Event]:
        state = folder.follow(self.state)
        folder.check_format(state)
        try:
            with open(os.path.join(state, folder.JOURNAL), "rb") as file:
                file.seek(self.offset)
                for line in file:
                    if not line.endswith(b"\n"):  # being written, or torn
                        return
                    event = _parsed(line, state, self.offset)
                    self.offset += len(line)
                    secrets.reveal(event)  # type: ignore[arg-type]
                    yield event
        except FileNotFoundError:
            return
        except OSError as error:
            raise folder.unusable(state, error) from None


def _parsed(line: bytes, state: str, offset: int) -> Event:
    try:
        event: Event = jsontext.loads(line)
        if event.keys() >= {"event", "cli", "pid", "time"}:
            return event
    except (ValueError, AttributeError):
        pass
    path = os.path.join(state, folder.JOURNAL)
    number = files.read(path).count(b"\n", 0, offset) + 1
    raise StateError(f"{path}:{number}: this line is not a journal event; remove it or use another state folder")
