"""pi's session files."""

from __future__ import annotations

import os

from emulators.engine.rows import RowFile, listing, read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.ids import Ids
    from emulators.types import Json


def folder_for(home: str, cwd: str) -> str:
    name = cwd.removeprefix("/").translate(str.maketrans("/\\:", "---"))
    return os.path.join(home, "sessions", f"--{name}--")


def find(folder: str, id: str) -> str | None:
    return next((os.path.join(folder, name) for name in listing(folder) if name.endswith(f"_{id}.jsonl")), None)


class Store:
    """One session's entries. The file appears with the first user message."""

    def __init__(self, ids: Ids, path: str, header: Json, entries: list[Json], written: bool) -> None:
        self.header = header
        self.entries = entries
        self._ids = ids
        self._file = RowFile(path)
        self._written = written

    @classmethod
    def create(cls, ids: Ids, folder: str, id: str, cwd: str, source: str | None = None) -> Store:
        header: Json = {"type": "session", "version": 3, "id": id, "timestamp": ids.iso(), "cwd": cwd}
        path = os.path.join(folder, f"{header['timestamp'].replace(':', '-').replace('.', '-')}_{id}.jsonl")
        if source:
            return cls(ids, path, header | {"parentSession": source}, read_rows(source)[1:], written=False)
        return cls(ids, path, header, [], written=False)

    @classmethod
    def load(cls, ids: Ids, path: str) -> Store:
        header, *entries = read_rows(path)
        return cls(ids, path, header, entries, written=True)

    def messages(self) -> list[Json]:
        return [entry["message"] for entry in self.entries if entry["type"] == "message"]

    def add(self, kind: str, **fields: object) -> None:
        parent = self.entries[-1]["id"] if self.entries else None
        entry: Json = {"type": kind, "id": self._ids.hex(8), "parentId": parent, "timestamp": self._ids.iso(), **fields}
        self.entries.append(entry)
        if self._written:
            self._file.append(entry)
        elif kind == "message" and entry["message"]["role"] == "user":
            self._written = True
            self._file.append(self.header, *self.entries)
