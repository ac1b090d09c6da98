"""opencode's SQLite store, which every process of one home shares."""

from __future__ import annotations

import _sqlite3  # the `sqlite3` wrapper imports datetime: a fifth of a start
import os
import time
from _thread import RLock

from emulators import jsontext
from emulators.engine import process
from emulators.errors import StateError, cause
from emulators.state import secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection
    from typing import Any

    from emulators.runtime.ids import Ids
    from emulators.types import Json

BUSY_SECONDS = 60
#: SQLITE_BUSY, SQLITE_LOCKED and SQLITE_PROTOCOL, which switching to WAL and recovering one raise without waiting.
CONTENDED = (5, 6, 15)
TIMES = "time_created integer NOT NULL, time_updated integer NOT NULL"
COUNTERS = ("input", "output", "reasoning", "cache_read", "cache_write")
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS project (id text PRIMARY KEY, worktree text NOT NULL, vcs text, name text, icon_url text,
    icon_url_override text, icon_color text, {TIMES}, time_initialized integer, sandboxes text NOT NULL, commands text);
CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, project_id text NOT NULL, workspace_id text, parent_id text,
    slug text NOT NULL, directory text NOT NULL, path text, title text NOT NULL, version text NOT NULL, share_url text,
    summary_additions integer, summary_deletions integer, summary_files integer, summary_diffs text, metadata text,
    cost real DEFAULT 0 NOT NULL, {", ".join(f"tokens_{name} integer DEFAULT 0 NOT NULL" for name in COUNTERS)},
    revert text, permission text, agent text, model text, {TIMES}, time_compacting integer, time_archived integer);
CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text NOT NULL, {TIMES}, data text NOT NULL);
CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text NOT NULL, session_id text NOT NULL, {TIMES},
    data text NOT NULL);
CREATE INDEX IF NOT EXISTS message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX IF NOT EXISTS part_session_idx ON part (session_id);
CREATE TABLE IF NOT EXISTS todo (session_id text NOT NULL, content text NOT NULL, status text NOT NULL,
    priority text NOT NULL, position integer NOT NULL, {TIMES}, PRIMARY KEY (session_id, position))
"""
#: Each column of a session, and where its value stands in the session's JSON.
COLUMNS: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in ("id", "slug", "directory", "path", "title", "version", "agent", "cost")},
    **{name: (name,) for name in ("model", "permission", "metadata")},
    "project_id": ("projectID",),
    "parent_id": ("parentID",),
    **{f"summary_{name}": ("summary", name) for name in ("additions", "deletions", "files")},
    **{f"tokens_{name}": ("tokens", *name.split("_")) for name in COUNTERS},
    **{f"time_{name}": ("time", name) for name in ("created", "updated", "archived")},
}
JSON_COLUMNS = ("model", "permission", "metadata")
IDS = ("id", "sessionID", "messageID")
UPDATE_DATA = "ON CONFLICT (id) DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data"


class Store:
    """Writes gather until `flush`, which commits them as one. Reads flush first."""

    def __init__(self, folder: str, ids: Ids) -> None:
        self.path = os.path.join(folder, "opencode.db")
        self._ids = ids
        self._lock = RLock()
        self._connection: Connection | None = None
        #: Statements by the row that they write, so that only a row's last state is written.
        self._queued: dict[object, tuple[str, Sequence[object]]] = {}

    def save_project(self, id: str, worktree: str, vcs: str | None) -> None:
        now = self._ids.now()
        columns = "id, worktree, vcs, time_created, time_updated, sandboxes"
        self._queue(
            id, f"INSERT OR IGNORE INTO project ({columns}) VALUES (?,?,?,?,?,'[]')", id, worktree, vcs, now, now
        )

    def save_session(self, info: Json) -> None:
        values = [_at(info, place) for place in COLUMNS.values()]
        values[list(COLUMNS).index("title")] = secrets.hidden(info["title"])
        changes = ", ".join(f"{name} = excluded.{name}" for name in COLUMNS)
        statement = f"INSERT INTO session ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
        self._queue(("session", info["id"]), f"{statement} ON CONFLICT (id) DO UPDATE SET {changes}", *values)

    def save_message(self, info: Json) -> None:
        row = info["id"], info["sessionID"], info["time"]["created"], self._ids.now(), _data(info)
        self._queue(("message", info["id"]), f"INSERT INTO message VALUES (?,?,?,?,?) {UPDATE_DATA}", *row)

    def save_part(self, part: Json) -> None:
        now = self._ids.now()
        row = part["id"], part["messageID"], part["sessionID"], now, now, _data(part)
        self._queue(("part", part["id"]), f"INSERT INTO part VALUES (?,?,?,?,?,?) {UPDATE_DATA}", *row)

    def save_todos(self, session: str, todos: list[Json]) -> None:
        now = self._ids.now()
        with self._lock:
            self._queue(object(), "DELETE FROM todo WHERE session_id = ?", session)
            for at, todo in enumerate(secrets.hidden(todos)):
                row = session, todo["content"], todo["status"], todo["priority"], at, now, now
                self._queue(object(), "INSERT INTO todo VALUES (?,?,?,?,?,?,?)", *row)

    def delete(self, session: str) -> None:
        with self._lock:
            for table, column in (("part", "session_id"), ("message", "session_id"), ("todo", "session_id")):
                self._queue(object(), f"DELETE FROM {table} WHERE {column} = ?", session)
            self._queue(object(), "DELETE FROM session WHERE id = ?", session)
            self.flush()

    def sessions(self, **equal: str) -> list[Json]:
        """Those whose columns have these values, the latest first."""
        where = " AND ".join(f"{column} = ?" for column in equal)
        query = f"SELECT {', '.join(COLUMNS)} FROM session WHERE {where} ORDER BY time_updated DESC, id"
        return [_session(row) for row in self._rows(query, *equal.values())]

    def session(self, id: str) -> Json | None:
        return next(iter(self.sessions(id=id)), None)

    def messages(self, session: str) -> list[Json]:
        """Each as `{info, parts}`."""
        parts: dict[str, list[Json]] = {}
        with self._lock:
            rows = self._rows("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", session)
            for id, message, data in self._rows(
                "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id", session
            ):
                named = {"id": id, "sessionID": session, "messageID": message}
                parts.setdefault(message, []).append(jsontext.loads(data) | named)
        return [
            {"info": jsontext.loads(data) | {"id": id, "sessionID": session}, "parts": parts.get(id, [])}
            for id, data in rows
        ]

    def todos(self, session: str) -> list[Json]:
        rows = self._rows("SELECT content, status, priority FROM todo WHERE session_id = ? ORDER BY position", session)
        return [{"content": content, "status": status, "priority": priority} for content, status, priority in rows]

    def projects(self) -> list[Json]:
        return [
            {"id": id, "worktree": worktree, "time": {"created": created, "updated": updated}, "sandboxes": []}
            | ({"vcs": vcs} if vcs else {})
            for id, worktree, vcs, created, updated in self._rows(
                "SELECT id, worktree, vcs, time_created, time_updated FROM project"
            )
        ]

    def flush(self) -> None:
        with self._lock:
            if self._queued:
                statements, self._queued = list(self._queued.values()), {}
                self._run([("BEGIN IMMEDIATE", ()), *statements, ("COMMIT", ())])

    def close(self) -> None:
        """Folds the write-ahead log into the file, or else each later process would start by replaying it."""
        if self._lock.acquire(timeout=1) and self._connection:  # kept, since the process is ending
            try:
                self.flush()
            except StateError:
                pass
            self._connection.close()

    def _queue(self, row: object, statement: str, *values: object) -> None:
        with self._lock:
            self._queued[row] = statement, [_bound(value) for value in values]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            self.flush()
            return self._run([(query, [_bound(value) for value in values])])

    def _run(self, statements: list[tuple[str, Sequence[object]]]) -> list[Any]:
        """The rows of the last statement."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                connection = self._connection or self._connect()
                with connection:  # rolls back after an error
                    return [connection.execute(*statement).fetchall() for statement in statements][-1]
            except _sqlite3.Error as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in CONTENDED or time.monotonic() > deadline:
                    raise StateError(f"cannot use the session store {self.path}: {error}") from None
            except OSError as error:
                raise StateError(f"cannot use the session store {self.path}: {cause(error)}") from None
            time.sleep(0.005)

    def _connect(self) -> Connection:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        connection = _sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA synchronous = OFF")  # a killed process still loses nothing
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'todo'").fetchall():
                connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {SCHEMA}; COMMIT")
        except _sqlite3.Error:
            connection.close()
            raise
        self._connection = connection
        process.cleanups.add(self.close)
        return connection


def _bound(value: object) -> object:
    if isinstance(value, dict | list):
        value = secrets.dumps(value)
    if isinstance(value, int) and value.bit_length() > 63:
        return float(value)
    return jsontext.encode(value).decode() if isinstance(value, str) and not value.isascii() else value


def _data(item: Json) -> Json:
    return {key: value for key, value in item.items() if key not in IDS}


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
            holder[key] = jsontext.loads(value) if column in JSON_COLUMNS else value
    info["cost"] = info["cost"] or 0
    return info
