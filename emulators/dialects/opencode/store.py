"""opencode's SQLite store, which every process of one home shares."""

from __future__ import annotations

import os
import sys
import time
from _thread import RLock

from emulators import files, jsontext
from emulators.engine.process import Process, cleanups
from emulators.errors import StateError, cause
from emulators.hints import TYPE_CHECKING, Any, Callable, Iterable, Json, Sequence
from emulators.state import secrets

if TYPE_CHECKING:
    from sqlite3 import Connection


def _statement_cache(prepare: Callable[[str], object]) -> Callable[[str], object]:
    """Keeps every prepared statement, since the store has only a few."""
    prepared: dict[str, object] = {}
    return lambda text: prepared.get(text) or prepared.setdefault(text, prepare(text))


# `_sqlite3` takes only `lru_cache` from `functools`, whose import is an eighth of a start. So it gets a stand-in.
_stand_in = type(sys)("functools")
vars(_stand_in)["lru_cache"] = lambda size: _statement_cache
sys.modules.setdefault("functools", _stand_in)
try:
    import _sqlite3  # the `sqlite3` wrapper imports datetime: a fifth of a start
finally:
    if sys.modules["functools"] is _stand_in:
        del sys.modules["functools"]

BUSY_SECONDS = 60
#: SQLITE_BUSY, SQLITE_LOCKED and SQLITE_PROTOCOL, which switching to WAL and recovering one raise without waiting.
CONTENDED = (5, 6, 15)
#: Marks a store that the emulator has made, as SQLite's `application_id`.
MARK = b"aemu"
#: The tables of a store that an earlier emulator made. The real CLI adds `migration` before it fails on one.
UNMARKED_TABLES = {"project", "session", "message", "part", "todo", "migration"}
COUNTERS = ("input", "output", "reasoning", "cache_read", "cache_write")
#: Each column of a session, and where its value stands in the session's JSON.
COLUMNS: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in ("id", "slug", "directory", "path", "title", "version", "agent", "cost")},
    **{name: (name,) for name in ("model", "permission", "metadata", "revert")},
    "project_id": ("projectID",),
    "parent_id": ("parentID",),
    **{f"summary_{name}": ("summary", name) for name in ("additions", "deletions", "files")},
    **{f"tokens_{name}": ("tokens", *name.split("_")) for name in COUNTERS},
    **{f"time_{name}": ("time", name) for name in ("created", "updated", "archived")},
}
JSON_COLUMNS = ("model", "permission", "metadata", "revert")
#: The ids never change, and setting them would rewrite their indexes.
CHANGING = [name for name in COLUMNS if name not in ("id", "project_id", "parent_id")]
SAVE_SESSION = (
    f"INSERT INTO session ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))}) "
    f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in CHANGING)}"
)
UPDATE_DATA = "ON CONFLICT (id) DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data"


class OpencodeStore:
    """Queues writes until `flush`, which commits them as one. Reads flush first."""

    def __init__(self, folder: str, process: Process) -> None:
        self._path = os.path.join(folder, "opencode.db")
        self._process = process
        self._lock = RLock()
        self._connection: Connection | None = None
        #: Statements by the row that they write, so that only a row's last state is encoded and written.
        self._queued: dict[object, tuple[str, Iterable[object]]] = {}

    def save_project(self, id: str, worktree: str, vcs: str | None) -> None:
        now = self._process.ids.now()
        statement = "INSERT OR IGNORE INTO project (id, worktree, vcs, time_created, time_updated, sandboxes)"
        self._queue(id, f"{statement} VALUES (?,?,?,?,?,'[]')", (id, worktree, vcs, now, now))

    def save_session(self, info: Json) -> None:
        stored = info | {"title": secrets.pack(info["title"])}
        self._queue(("session", info["id"]), SAVE_SESSION, (_at(stored, place) for place in COLUMNS.values()))

    def save_message(self, info: Json) -> None:
        row = info["id"], info["sessionID"], info["time"]["created"], self._process.ids.now(), _without_ids(info)
        self._queue(("message", info["id"]), f"INSERT INTO message VALUES (?,?,?,?,?) {UPDATE_DATA}", row)

    def save_part(self, part: Json) -> None:
        now = self._process.ids.now()
        row = part["id"], part["messageID"], part["sessionID"], now, now, _without_ids(part)
        self._queue(("part", part["id"]), f"INSERT INTO part VALUES (?,?,?,?,?,?) {UPDATE_DATA}", row)

    def save_todos(self, session: str, todos: list[Json]) -> None:
        now = self._process.ids.now()
        with self._lock:
            self._queue(object(), "DELETE FROM todo WHERE session_id = ?", [session])
            for at, todo in enumerate(todos):
                row = session, secrets.pack(todo["content"]), todo["status"], todo["priority"], at, now, now
                self._queue(object(), "INSERT INTO todo VALUES (?,?,?,?,?,?,?)", row)

    def delete(self, session: str) -> None:
        with self._lock:
            for table in ("part", "message", "todo"):
                self._queue(object(), f"DELETE FROM {table} WHERE session_id = ?", [session])
            self._queue(object(), "DELETE FROM session WHERE id = ?", [session])
            self.flush()

    def delete_message(self, session: str, id: str) -> None:
        with self._lock:
            self._queue(object(), "DELETE FROM part WHERE session_id = ? AND message_id = ?", [session, id])
            self.rows("DELETE FROM message WHERE session_id = ? AND id = ?", session, id)

    def delete_part(self, session: str, id: str) -> None:
        self.rows("DELETE FROM part WHERE session_id = ? AND id = ?", session, id)

    def sessions(self, **equal: str) -> list[Json]:
        """The sessions whose columns have these values, the latest first."""
        where = " AND ".join(f"{column} = ?" for column in equal) or "1"
        query = f"SELECT {', '.join(COLUMNS)} FROM session WHERE {where} ORDER BY time_updated DESC, id"
        return [_session(row) for row in self.rows(query, *equal.values())]

    def session(self, id: str) -> Json | None:
        return next(iter(self.sessions(id=id)), None)

    def messages(self, session: str) -> list[Json]:
        """The messages, each as `{info, parts}`."""
        parts: dict[str, list[Json]] = {}
        with self._lock:
            rows = self.rows("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", session)
            query = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
            for id, message, data in self.rows(query, session):
                named = {"id": id, "sessionID": session, "messageID": message}
                parts.setdefault(message, []).append(secrets.loads(data) | named)
        return [
            {"info": secrets.loads(data) | {"id": id, "sessionID": session}, "parts": parts.get(id, [])}
            for id, data in rows
        ]

    def todos(self, session: str) -> list[Json]:
        rows = self.rows("SELECT content, status, priority FROM todo WHERE session_id = ? ORDER BY position", session)
        return [{"content": secrets.unpack(text), "status": status, "priority": rank} for text, status, rank in rows]

    def flush(self) -> None:
        with self._lock:
            if self._queued:
                statements = [(statement, list(map(_bound, values))) for statement, values in self._queued.values()]
                self._queued = {}
                self._run([("BEGIN IMMEDIATE", ()), *statements, ("COMMIT", ())])

    def close(self) -> None:
        """Folds the write-ahead log into the file, or else each later process would start by replaying it."""
        if self._lock.acquire(timeout=1) and self._connection:  # kept, since the process is ending
            try:
                self.flush()
            except StateError:
                pass
            self._connection.close()

    def _queue(self, row: object, statement: str, values: Iterable[object]) -> None:
        with self._lock:
            self._queued[row] = statement, values

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            self.flush()
            return self._run([(query, list(map(_bound, values)))])

    def _run(self, statements: Sequence[tuple[str, Sequence[object]]]) -> list[Any]:
        """The rows of the last statement."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                connection = self._connection or self._connect()
                with connection:  # rolls back after an error
                    return [connection.execute(*statement).fetchall() for statement in statements][-1]
            except _sqlite3.Error as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in CONTENDED or time.monotonic() > deadline:
                    raise StateError(f"cannot use the session store {self._path}: {error}") from None
            except OSError as error:
                raise StateError(f"cannot use the session store {self._path}: {cause(error)}") from None
            time.sleep(0.005)

    def _connect(self) -> Connection:
        """Opens the store, or one in the state folder if it is the real CLI's."""
        self._connection = _open(self._path)
        if self._connection is None:
            real, self._path = self._path, self._process.own_home("opencode", "opencode.db")
            self._process.wire.error(f"agentemu: opencode: the real CLI uses {real}, so sessions go to {self._path}\n")
            self._connection = _open(self._path)
        if self._connection is None:
            raise StateError(f"cannot use the session store {self._path}: the real CLI uses it")
        cleanups.add(self.close)
        return self._connection


def _open(path: str) -> Connection | None:
    """Opens or makes a store that the real CLI can open too. None if the real CLI has made it, or has used it."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NONBLOCK, 0o644), "rb", buffering=0) as file:
        header = file.read(72) or b""
    if header and header[68:] != MARK and _is_real(path):
        return None
    connection = _sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA synchronous = OFF")  # a killed process still loses nothing
        if header[68:] != MARK:
            tables = files.read(os.path.join(os.path.dirname(__file__), "store.sql")).decode()
            mark = f"PRAGMA application_id = 0x{MARK.hex()}"
            connection.executescript(f"BEGIN IMMEDIATE; {mark}; {tables}; COMMIT")
        connection.execute("PRAGMA journal_mode = WAL")
        used = connection.execute("SELECT 1 FROM event_sequence LIMIT 1").fetchall()  # only the real CLI writes there
    except _sqlite3.Error:
        connection.close()
        raise
    if used:
        connection.close()
    return None if used else connection


def _is_real(path: str) -> bool:
    """Whether the real CLI made a store. It neither changes the store nor leaves a file beside it."""
    from contextlib import closing
    from pathlib import Path

    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    with closing(_sqlite3.connect(f"{Path(path).as_uri()}?{mode}", BUSY_SECONDS, uri=True)) as store:
        query = "SELECT name, application_id FROM sqlite_master, pragma_application_id WHERE type = 'table'"
        return any(name not in UNMARKED_TABLES and mark.to_bytes(4) != MARK for name, mark in store.execute(query))


def _bound(value: Any) -> object:
    """The value as SQLite can take it."""
    kind = type(value)
    if kind is int:
        return value if value.bit_length() < 64 else float(value)
    if kind is dict or kind is list:
        value = secrets.dumps(value) if kind is dict else secrets.pack(jsontext.dumps(value))
    elif kind is not str:
        return value
    return value if value.isascii() else jsontext.encode(value).decode()


def _without_ids(item: Json) -> Json:
    return {key: value for key, value in item.items() if key not in ("id", "sessionID", "messageID")}


def _at(value: Any, place: tuple[str, ...]) -> Any:
    for key in place:
        value = value and value.get(key)
    return value


def _session(row: Sequence[Any]) -> Json:
    info: Json = {}
    for (column, (*outer, key)), value in zip(COLUMNS.items(), row, strict=True):
        if value is not None:
            holder = info
            for name in outer:
                holder = holder.setdefault(name, {})
            holder[key] = secrets.loads(secrets.unpack(value)) if column in JSON_COLUMNS else value
    return info | {"title": secrets.unpack(info["title"]), "cost": info["cost"] or 0}
