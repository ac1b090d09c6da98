"""The session files of one working folder, and the rows of the session that is open."""

import os

from emulators import files
from emulators.dialects.qwen.spec import SPEC, STORES
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.runtime.ids import is_uuid
from emulators.toolkit.config import git_head, git_root, listing
from emulators.toolkit.rows import RowFile, read_rows

PROVENANCE = {"user": "real_user", "assistant": "assistant_output"}


class ChatStore:
    def __init__(self, process: Process, cwd: str) -> None:
        name = "".join(char if char.isascii() and char.isalnum() else "-" for char in cwd)
        self._folder = os.path.join(process.home("QWEN_HOME", stores=STORES), "projects", name, "chats")
        self._ids, self._cwd = process.ids, cwd
        self.id = ""
        self.rows: list[Json] = []

    def path(self, id: str) -> str:
        return os.path.join(self._folder, f"{id}.jsonl")

    def read(self, id: str) -> list[Json]:
        rows = read_rows(self.path(id)) if is_uuid(id) and os.path.isfile(self.path(id)) else []
        return [row for row in rows if "uuid" in row and "type" in row]

    def newest_first(self) -> list[str]:
        ids = [name[:-6] for name in listing(self._folder) if name.endswith(".jsonl") and is_uuid(name[:-6])]
        return sorted(ids, key=lambda id: -files.modified(self.path(id)))

    def open(self, id: str, rows: list[Json], copies: bool = False) -> None:
        """With `copies`, the rows are another session's."""
        self.id, self.rows, self._file = id, rows, RowFile(self.path(id))
        top = git_root(self._cwd)
        self._branch = {"gitBranch": git_head(top)[0] or "HEAD"} if top else {}
        if copies:
            origins = ({"sessionId": row.get("sessionId"), "messageUuid": row["uuid"]} for row in rows)
            self.rows = [row | {"sessionId": id, "forkedFrom": one} for row, one in zip(rows, origins, strict=True)]
            self._file.append(*self.rows)

    def add(self, kind: str, **fields: object) -> Json:
        row = {"uuid": self._ids.uuid4(), "parentUuid": self.rows[-1]["uuid"] if self.rows else None}
        row |= {"sessionId": self.id, "timestamp": self._ids.iso(), "type": kind}
        row |= {"provenance": PROVENANCE.get(kind, kind), "cwd": self._cwd, "version": SPEC.version}
        self.rows.append(row | self._branch | fields)
        self._file.append(self.rows[-1])
        return self.rows[-1]


def parts(row: Json) -> list[Json]:
    found = row["message"].get("parts") if isinstance(row.get("message"), dict) else None
    return [part for part in found if isinstance(part, dict)] if isinstance(found, list) else []


def tokens(row: Json) -> dict[str, int]:
    """What an assistant's row has used, under the names of `stats`."""
    used = row["usageMetadata"] if isinstance(row.get("usageMetadata"), dict) else {}
    names = {"prompt": "prompt", "candidates": "candidates", "total": "total", "cached": "cachedContent"}
    counts = {name: used.get(f"{key}TokenCount") for name, key in (names | {"thoughts": "thoughts"}).items()}
    return {name: count if isinstance(count, int) else 0 for name, count in counts.items()}
