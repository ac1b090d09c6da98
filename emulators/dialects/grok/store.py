"""A session's folder: `updates.jsonl`, which has what a client was shown, and `summary.json`."""

import os

from emulators import files, jsontext
from emulators.hints import Json
from emulators.runtime.ids import is_uuid
from emulators.state import secrets
from emulators.toolkit.config import listing, read_text
from emulators.toolkit.rows import RowFile, read_rows

LONGEST_NAME = 255


class GrokStore:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.id = os.path.basename(folder)
        self.updates = RowFile(f"{folder}/updates.jsonl")

    def rows(self) -> list[Json]:
        rows = read_rows(self.updates.path) if os.path.isfile(self.updates.path) else []
        return [row for row in rows if isinstance(row.get("params"), dict) and _is_update(row["params"].get("update"))]

    def summary(self) -> Json:
        try:
            found = secrets.loads(read_text(f"{self.folder}/summary.json") or "{}")
        except ValueError:
            return {}
        return found if isinstance(found, dict) and isinstance(found.get("info"), dict) else {}

    def summarise(self, summary: Json) -> None:
        os.makedirs(self.folder, exist_ok=True)
        files.replace(f"{self.folder}/summary.json", jsontext.encode(secrets.dumps(summary)))


def _is_update(update: object) -> bool:
    return isinstance(update, dict) and isinstance(update.get("sessionUpdate"), str)


def at(home: str, cwd: str, id: str) -> GrokStore:
    data = os.fsencode(cwd)
    name = "".join(chr(one) if bytes([one]).isalnum() or one in b"-._~" else f"%{one:02X}" for one in data)
    return GrokStore(f"{home}/sessions/{name if len(name) <= LONGEST_NAME else files.digest(data)}/{id}")


def find(home: str, id: str) -> GrokStore | None:
    """The session with this id, whatever its working folder."""
    folders = (f"{home}/sessions/{name}/{id}" for name in listing(f"{home}/sessions") if is_uuid(id))
    return next((store for store in map(GrokStore, folders) if store.summary()), None)


def newest_first(home: str, cwd: str | None) -> list[Json]:
    """The summaries of one working folder's sessions, or of all."""
    groups = [at(home, cwd, "").folder] if cwd else [f"{home}/sessions/{name}" for name in listing(f"{home}/sessions")]
    found = (GrokStore(f"{group}/{id}").summary() for group in groups for id in listing(group))
    return sorted(filter(None, found), key=lambda summary: str(summary.get("updated_at")), reverse=True)
