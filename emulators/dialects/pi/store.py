"""pi's session files: a header, then entries that form a tree."""

import os
from _thread import RLock

from emulators import files, jsontext
from emulators.dialects.pi.frames import CUSTOM_KEYS, pick, present
from emulators.dialects.pi.settings import PiSettings, absolute
from emulators.dialects.pi.spec import STORES
from emulators.errors import Refusal, cause
from emulators.hints import Json
from emulators.runtime.ids import Ids
from emulators.toolkit.config import listing
from emulators.toolkit.rows import RowFile, read_rows

#: The other types of entry that the model sees as a message: its role, and the keys that it takes from the entry.
AS_MESSAGES = {
    "custom_message": ("custom", CUSTOM_KEYS),
    "compaction": ("compactionSummary", ("summary", "tokensBefore")),
    "branch_summary": ("branchSummary", ("summary", "fromId")),
}


class PiStore:
    """One session. Its file appears with the first user message, and never if `path` is None."""

    def __init__(self, ids: Ids, path: str | None, header: Json, entries: list[Json], written: bool = False) -> None:
        self.path = path
        self.header = header
        self.written = written
        self.take(entries)
        self._ids = ids
        self._file = RowFile(path) if path else None
        self._lock = RLock()

    def take(self, entries: list[Json]) -> None:
        self.entries = entries
        #: The entry that the next one will follow.
        self.leaf: str | None = entries[-1]["id"] if entries else None

    @property
    def name(self) -> str | None:
        names = (entry.get("name") for entry in reversed(self.entries) if entry["type"] == "session_info")
        return next(names, None) or None

    def add(self, kind: str, /, **fields: object) -> Json:
        with self._lock:
            entry: Json = {"type": kind, "id": self._ids.hex(8), "parentId": self.leaf, "timestamp": self._ids.iso()}
            entry |= fields
            self.entries.append(entry)
            self.leaf = entry["id"]
            if self._file and self.written:
                self._file.append(entry)
            elif role_of(entry) in ("user", "assistant"):
                self.write()
        return entry

    def add_message(self, message: Json) -> Json:
        if message["role"] == "custom":
            return self.add("custom_message", **{k: v for k, v in message.items() if k not in ("role", "timestamp")})
        return self.add("message", message=message)

    def rename(self, name: str) -> None:
        self.add("session_info", name=" ".join(name.strip().splitlines()))

    def levels(self) -> list[str | None]:
        """Returns the thinking levels that were set on the current branch, in order."""
        return [entry.get("thinkingLevel") for entry in self.branch() if entry["type"] == "thinking_level_change"]

    def last_model(self) -> tuple[object, object] | None:
        """Returns the provider and id of the model that was last used or selected."""
        for entry in reversed(self.branch()):
            if role_of(entry) == "assistant":
                return entry["message"].get("provider"), entry["message"].get("model")
            if entry["type"] == "model_change":
                return entry.get("provider"), entry.get("modelId")
        return None

    def write(self) -> None:
        if self._file:
            self.written = True
            self._file.append(self.header, *self.entries)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def branch(self, leaf: str | None = None) -> list[Json]:
        """Returns the entries from the root to this one, or else to the last."""
        left = {entry["id"]: entry for entry in self.entries}
        path, id = [], leaf or self.leaf
        while entry := left.pop(id, None):
            path.append(entry)
            id = entry["parentId"]
        return path[::-1]

    def context_entries(self) -> list[Json]:
        """Returns the branch, with its last compaction in place of what that has summarised."""
        entries = self.branch()
        at = next((at for at in reversed(range(len(entries))) if entries[at]["type"] == "compaction"), None)
        if at is None:
            return entries
        first = next((n for n in range(at) if entries[n]["id"] == entries[at].get("firstKeptEntryId")), at)
        kept = [one for one in entries[first:at] if one["type"] != "compaction" and role_of(one) != "system"]
        return [entries[at], *kept, *entries[at + 1 :]]

    def context(self) -> list[tuple[Json, Json]]:
        """Returns the messages that the model would be sent, each with its entry."""
        entries = self.context_entries()
        head = [(one, one["systemMessage"]) for one in entries[:1] if isinstance(one.get("systemMessage"), dict)]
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


class SessionDirectory:
    """Finds and creates the sessions of one working folder."""

    def __init__(self, settings: PiSettings, cwd: str) -> None:
        self.cwd = cwd
        self._settings = settings
        self._ids = settings.process.ids
        self._keeps = "--no-session" not in settings.arguments
        custom = settings.arguments.get("--session-dir") or os.environ.get("PI_CODING_AGENT_SESSION_DIR")
        custom = custom or settings.session_folder
        #: A custom folder holds the sessions of every working folder.
        self._custom = absolute(custom) if custom else None
        name = cwd.removeprefix("/").translate(str.maketrans("/\\:", "---"))
        folder = self._custom or os.path.join(settings.home, "sessions", f"--{name}--")
        self.folder = self._writable(folder) if self._keeps else folder

    def create(self, id: str | None = None, parent: str | None = None, path: str = "") -> PiStore:
        id, now = id or self._ids.uuid7(), self._ids.iso()
        header = present(type="session", version=3, id=id, timestamp=now, cwd=self.cwd, parentSession=parent)
        path = path or os.path.join(self.folder, f"{now.replace(':', '-').replace('.', '-')}_{id}.jsonl")
        return PiStore(self._ids, path if self._keeps else None, header, [])

    def open(self, path: str) -> PiStore:
        """Reads a session file. One that is missing or empty starts a new session."""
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
        return PiStore(self._ids, path, header, entries, written=True)

    def resume(self, path: str) -> PiStore:
        """Opens a session file in order to add to it."""
        return self.open(os.path.join(self._writable(os.path.dirname(path)), os.path.basename(path)))

    def fork(self, path: str, id: str | None) -> tuple[PiStore, str]:
        """Copies a session file to a new session. Returns that, and the id of the original."""
        if not header_of(path):
            raise Refusal(f"Error: Cannot fork: source session file is empty or invalid: {path}")
        source, store = self.open(path), self.create(id, path)
        store.take(source.entries)
        store.write()
        return store, source.header["id"]

    def find(self, id: str) -> str | None:
        return next((path for path in _paths(self.folder) if _id_of(path) == id and self._is_here(path)), None)

    def search(self, prefix: str) -> tuple[str, bool]:
        """Returns the file that a path or an id's prefix names, and whether it belongs to this working folder."""
        if "/" in prefix or "\\" in prefix or prefix.endswith(".jsonl"):
            return absolute(prefix), True
        if path := self.find(prefix):
            return path, True
        root = os.path.dirname(self.folder)
        folders = [self.folder] if self._custom else [os.path.join(root, name) for name in listing(root)]
        paths = [path for folder in folders for path in _paths(folder) if _id_of(path).startswith(prefix)]
        if not paths:
            raise Refusal(f"No session found matching '{prefix}'")
        path = max(paths, key=lambda path: (self._is_here(path), files.modified(path), path))
        return path, self._is_here(path)

    def latest(self) -> str | None:
        paths = sorted(_paths(self.folder), key=files.modified)
        return next((path for path in reversed(paths) if header_of(path) and self._is_here(path)), None)

    def _writable(self, folder: str) -> str:
        """Returns the folder, or one in the state if the user's real pi keeps its sessions there."""
        process = self._settings.process
        home, found, rest = f"{folder}/".rpartition("/sessions/")
        if found and (rest.startswith("--") or home == self._settings.home or home.endswith("/.pi/agent")):
            allowed = process.may_write(home, stores=STORES)
        else:
            allowed = folder != self._custom or process.may_write(folder, stores=tuple(_paths(folder)))
        return folder if allowed else process.own_home("sessions", os.path.basename(folder))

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
    time, _, id = os.path.basename(path).removesuffix(".jsonl").partition("Z_")
    return id if len(time) == len("2026-01-01T00-00-00-000") and id else str(header_of(path).get("id", ""))


def _paths(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in listing(folder) if name.endswith(".jsonl")]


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
    return {"role": role, **pick(entry, *keys), "timestamp": moment}
