"""pi's session files: a header, then entries that form a tree."""

from __future__ import annotations

import os
from _thread import RLock

from emulators import jsontext
from emulators.dialects.pi.frames import present
from emulators.errors import Refusal, cause
from emulators.toolkit.config import listing
from emulators.toolkit.rows import RowFile, read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.runtime.ids import Ids
    from emulators.types import Json

#: The length of the timestamp and the `_` that a file's name starts with.
STAMP = 25
#: The entries that stand for a message without holding one: its role, and the keys that it has of theirs.
AS_MESSAGES = {
    "custom_message": ("custom", ("customType", "content", "display", "details")),
    "compaction": ("compactionSummary", ("summary", "tokensBefore")),
    "branch_summary": ("branchSummary", ("summary", "fromId")),
}


class Store:
    """One session. Its file appears with the first user message, and never if `path` is None."""

    def __init__(self, ids: Ids, path: str | None, header: Json, entries: list[Json], written: bool = False) -> None:
        self.path = path
        self.header = header
        self.entries = entries
        self.written = written
        self._ids = ids
        self._file = RowFile(path) if path else None
        self._lock = RLock()

    @property
    def leaf(self) -> str | None:
        return self.entries[-1]["id"] if self.entries else None

    @property
    def name(self) -> str | None:
        names = (entry.get("name") for entry in reversed(self.entries) if entry["type"] == "session_info")
        return next(names, None) or None

    def add(self, kind: str, /, **fields: object) -> Json:
        with self._lock:
            entry: Json = {"type": kind, "id": self._ids.hex(8), "parentId": self.leaf, "timestamp": self._ids.iso()}
            entry |= fields
            self.entries.append(entry)
            if self._file and self.written:
                self._file.append(entry)
            elif role_of(entry) in ("user", "assistant"):
                self.write()
        return entry

    def write(self) -> None:
        if self._file:
            self.written = True
            self._file.append(self.header, *self.entries)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def branch(self, leaf: str | None = None) -> list[Json]:
        """The entries from the root to this one, or else to the last."""
        left = {entry["id"]: entry for entry in self.entries}
        path, id = [], leaf or self.leaf
        while entry := left.pop(id, None):
            path.append(entry)
            id = entry["parentId"]
        return path[::-1]

    def context(self) -> list[tuple[Json, Json]]:
        """The messages that the model would be sent, each with its entry."""
        entries, head = self.branch(), []
        at = next((at for at in reversed(range(len(entries))) if entries[at]["type"] == "compaction"), None)
        if at is not None:
            summary = entries[at]
            first = next((n for n in range(at) if entries[n]["id"] == summary.get("firstKeptEntryId")), at)
            kept = [
                entry for entry in entries[first:at] if entry["type"] != "compaction" and role_of(entry) != "system"
            ]
            entries = [summary, *kept, *entries[at + 1 :]]
            head = [(summary, summary["systemMessage"])] if isinstance(summary.get("systemMessage"), dict) else []
        edits = [entry for entry in entries if entry["type"] == "context_edit"]
        dropped = {str(edit.get("targetId")) for edit in edits if edit.get("replacement") is None}
        return head + [(e, message) for e in entries if e["id"] not in dropped and (message := _message_of(e))]

    def messages(self) -> list[Json]:
        return [message for _, message in self.context()]

    def tree(self) -> list[Json]:
        nodes: dict[str, Json] = {}
        roots: list[Json] = []
        for entry in self.entries:
            siblings = nodes[entry["parentId"]]["children"] if entry["parentId"] in nodes else roots
            nodes[entry["id"]] = {"entry": entry, "children": []}
            siblings.append(nodes[entry["id"]])
            if entry["type"] == "label" and entry.get("label") and str(entry.get("targetId")) in nodes:
                nodes[entry["targetId"]] |= {"label": entry["label"], "labelTimestamp": entry.get("timestamp")}
        return roots


class Shelf:
    """Where the sessions of one working folder are. `custom` is a folder that holds those of any."""

    def __init__(self, ids: Ids, home: str, cwd: str, custom: str | None, keeps: bool) -> None:
        self.cwd = cwd
        self._ids = ids
        self._all = os.path.join(home, "sessions")
        self._custom = custom
        self._keeps = keeps
        name = cwd.removeprefix("/").translate(str.maketrans("/\\:", "---"))
        self.folder = custom or os.path.join(self._all, f"--{name}--")

    def create(
        self, id: str | None = None, parent: str | None = None, entries: list[Json] | None = None, path: str = ""
    ) -> Store:
        id, now = id or self._ids.uuid7(), self._ids.iso()
        header = present(type="session", version=3, id=id, timestamp=now, cwd=self.cwd, parentSession=parent)
        path = path or os.path.join(self.folder, f"{now.replace(':', '-').replace('.', '-')}_{id}.jsonl")
        return Store(self._ids, path if self._keeps else None, header, entries or [])

    def open(self, path: str) -> Store:
        """The session in the file. One that is missing or empty starts a new session."""
        try:
            header, *rows = read_rows(path) or [{}]
        except (FileNotFoundError, ValueError):
            return self.create(path=path)
        except OSError as error:
            raise Refusal(f"Error: Cannot read {path}: {cause(error)}") from None
        if not header and not os.path.getsize(path):
            return self.create(path=path)
        if header.get("type") != "session" or not isinstance(header.get("id"), str):
            raise Refusal(f"Error: Session file is not a valid pi session: {path}")
        entries: list[Json] = []
        for row in filter(_is_entry, rows):
            row.setdefault("id", self._ids.hex(8))  # the format's first version had none
            if not isinstance(row.setdefault("parentId", entries[-1]["id"] if entries else None), str):
                row["parentId"] = None
            entries.append(row)
        return Store(self._ids, path, header, entries, written=True)

    def find(self, id: str) -> str | None:
        return next((path for path in self._paths(self.folder) if _id_of(path) == id and self._is_here(path)), None)

    def search(self, prefix: str) -> tuple[str | None, bool]:
        """The latest session whose id starts so, and whether it is one of this working folder."""
        if path := self.find(prefix):
            return path, True
        others = [] if self._custom else [os.path.join(self._all, name) for name in listing(self._all)]
        paths = [path for folder in (self.folder, *others) for path in self._paths(folder)]
        found = [(self._is_here(path), _modified(path), path) for path in paths if _id_of(path).startswith(prefix)]
        return (max(found)[2], max(found)[0]) if found else (None, False)

    def latest(self) -> str | None:
        paths = sorted(self._paths(self.folder), key=_modified)
        return next((path for path in reversed(paths) if header_of(path) and self._is_here(path)), None)

    def _paths(self, folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in listing(folder) if name.endswith(".jsonl")]

    def _is_here(self, path: str) -> bool:
        return header_of(path).get("cwd") == self.cwd if self._custom else os.path.dirname(path) == self.folder


def role_of(entry: Json) -> str | None:
    return entry["message"]["role"] if entry["type"] == "message" else None


def header_of(path: str) -> Json:
    try:
        with open(path, "rb") as file:
            header = jsontext.loads(file.readline(1 << 20))
    except (OSError, ValueError):
        return {}
    return header if isinstance(header, dict) and header.get("type") == "session" else {}


def _id_of(path: str) -> str:
    name = os.path.basename(path)
    return name[STAMP : -len(".jsonl")] if name[STAMP - 2 : STAMP] == "Z_" else str(header_of(path).get("id", ""))


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _is_entry(row: Json) -> bool:
    if row.get("type") == "message" and not (isinstance(row.get("message"), dict) and "role" in row["message"]):
        return False
    return isinstance(row.get("type"), str) and row["type"] != "session" and isinstance(row.get("id", ""), str)


def _message_of(entry: Json) -> Json | None:
    if entry["type"] not in AS_MESSAGES:
        return entry["message"] if entry["type"] == "message" else None
    from datetime import datetime

    try:
        moment = round(datetime.fromisoformat(entry["timestamp"]).timestamp() * 1000)
    except (KeyError, TypeError, ValueError):
        moment = 0
    role, keys = AS_MESSAGES[entry["type"]]
    return {"role": role, **{key: entry[key] for key in keys if key in entry}, "timestamp": moment}
