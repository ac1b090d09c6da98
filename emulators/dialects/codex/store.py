"""Rollouts: the files in which codex keeps its threads."""

import fcntl
import os
from _thread import allocate_lock

from emulators import files, jsontext
from emulators.errors import StateError, cause
from emulators.hints import Iterator, Json
from emulators.runtime.ids import Ids
from emulators.state import secrets
from emulators.toolkit.config import listing
from emulators.toolkit.rows import RowFile

SESSIONS, ARCHIVE = "sessions", "archived_sessions"
PINNED = "01984de2-8f74-7c91-a3b2-5c5e937cf318"
_lock_files: dict[str, int] = {}
#: A turn and a request may change one thread's notes at once.
_notes_lock = allocate_lock()


def path_for(home: str, id: str, timestamp: str) -> str:
    name = f"rollout-{timestamp[:19].replace(':', '-')}-{id}.jsonl"
    return os.path.join(home, SESSIONS, *timestamp[:10].split("-"), name)


def rollouts(folder: str) -> Iterator[str]:
    """The rollouts under a folder, newest first."""
    for name in listing(folder)[::-1]:
        if name.isdigit():
            yield from rollouts(os.path.join(folder, name))
        elif name.startswith("rollout-") and name.endswith(".jsonl"):
            yield os.path.join(folder, name)


def find(home: str, id: str, folder: str = SESSIONS) -> str | None:
    """The thread's current rollout."""
    return next((path for path in rollouts(os.path.join(home, folder)) if owner(path) == id), None)


def every(home: str) -> list[str]:
    return [*rollouts(os.path.join(home, SESSIONS)), *rollouts(os.path.join(home, ARCHIVE))]


def current(home: str, folder: str) -> dict[str, str]:
    """Each thread's current rollout, by the thread's id."""
    return {owner(path): path for path in list(rollouts(os.path.join(home, folder)))[::-1]}


def owner(path: str) -> str:
    """The id of a rollout's thread. After a revert, the name goes on with `_` and the rollout's own id."""
    return os.path.basename(path).removesuffix(".jsonl").partition("_")[0][-36:]


def rollout_id(path: str) -> str:
    return path.removesuffix(".jsonl")[-36:]


def lock(home: str, id: str, release: bool = False) -> bool:
    """Locks the thread, by one byte of a shared file, until this process ends. False if another process has it."""
    try:
        if home not in _lock_files:
            os.makedirs(home, exist_ok=True)
            _lock_files[home] = os.open(os.path.join(home, "thread-writers.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise StateError(f"cannot use codex's home {home}: {cause(error)}") from None
    operation = fcntl.LOCK_UN if release else fcntl.LOCK_EX | fcntl.LOCK_NB
    try:
        fcntl.lockf(_lock_files[home], operation, 1, int(id[-12:], 16))
    except (BlockingIOError, PermissionError):
        return False
    return True


def notes_path(home: str, id: str) -> str:
    return os.path.join(home, "thread-notes", id)


def read_notes(home: str, id: str) -> Json:
    """A thread's name, goal, section and attachments, which the real codex keeps in a database beside its rollouts."""
    try:
        notes = secrets.loads(files.read(notes_path(home, id)))
    except (OSError, ValueError):
        return {}
    return notes if isinstance(notes, dict) else {}


def write_notes(home: str, id: str, **changes: object) -> None:
    os.makedirs(os.path.dirname(path := notes_path(home, id)), exist_ok=True)
    with _notes_lock:
        files.replace(path, jsontext.encode(secrets.dumps(read_notes(home, id) | changes)))


def sections(home: str) -> dict[str, Json]:
    """The sections that threads can be put in, by their ids."""
    pinned = {"id": PINNED, "name": "Pinned", "appearance": None}
    return {PINNED: pinned} | {id: one for id, one in read_notes(home, "sections").items() if one}


class Rollout:
    """One loaded thread's rollout. The file appears at the first `flush`; an ephemeral thread has no `path`."""

    def __init__(self, ids: Ids, meta: Json, path: str | None, ordinal: int = 0) -> None:
        self.meta = meta
        self.path = path
        self.preview = ""
        self.created = self.updated = ids.now() // 1000
        #: The number of the next row. A fork counts on from its parent.
        self.ordinal = ordinal
        #: Whether its file exists.
        self.written = False
        self._ids = ids
        self._file = RowFile(path) if path else None
        self._unwritten: list[Json] = []
        self._lock = allocate_lock()

    def add(self, kind: str, payload: Json) -> None:
        with self._lock:
            row = {"timestamp": self._ids.iso(), "ordinal": self.ordinal, "type": kind, "payload": payload}
            self._unwritten.append(row)
            self.ordinal += 1

    def flush(self) -> None:
        with self._lock:
            rows, self._unwritten = self._unwritten, []
            if rows and self._file:
                self._file.append(*rows)
        self.written = True

    def close(self) -> None:
        """Closes the file. A later `flush` opens it again."""
        if self._file:
            with self._lock:
                self._file.close()
