"""Reads a stored thread: its settings, its usage, and its turns as the app server shows them."""

import os

from emulators import jsontext
from emulators.dialects.codex import frames, items, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.hints import Iterator, Json
from emulators.runtime.ids import is_uuid
from emulators.toolkit.rows import read_rows

#: What reading a malformed row may raise. Such a row is skipped.
MALFORMED = (KeyError, IndexError, TypeError, AttributeError)
#: How the user messages start that codex adds by itself.
NOT_PROMPTS = (
    "<user_shell_command>",
    "<user_action>",
    "# AGENTS.md instructions",
    "<skill>",
    "<subagent_notification>",
)


class ThreadHistory:
    def __init__(self, path: str, meta: Json, rows: list[Json]) -> None:
        self.path = path
        self.meta = meta
        self.turns: list[Json] = []
        #: For each turn, the ordinal of its first row.
        self.starts: list[int] = []
        self.settings: Json = {}
        self.effort: str | None = None
        #: The first prompt.
        self.preview = ""
        self.usage: Json | None = None
        #: The turn that the usage was last reported in.
        self.usage_turn = ""
        #: The model of its last turn, and that model's family.
        self.model: str | None = None
        self.family: str | None = None
        self.prompts = 0
        self.ordinal = 0
        #: The model's items, since the last compaction.
        self.responses: list[Json] = []
        #: Each item by the ordinal of its row, with the id of its turn.
        self.items: dict[int, tuple[str, Json]] = {}
        self._items_of: dict[str, list[Json]] = {}
        #: When its last turn started, and when its last row was written.
        self.used_at = self.written_at = str(meta.get("timestamp"))
        for row in rows:
            self.written_at = str(row.get("timestamp"))
            self.ordinal = row["ordinal"] + 1
            try:
                self._read(row["type"], row["payload"])
            except MALFORMED:
                continue
        self.created = int(meta["id"][:13].replace("-", ""), 16) // 1000
        self.updated = max([self.created, *(turn["completedAt"] or turn["startedAt"] or 0 for turn in self.turns[-1:])])

    @property
    def cwd(self) -> str:
        """The folder that it was last used in."""
        return str(self.settings.get("cwd") or self.meta["cwd"])

    def _read(self, kind: str, payload: Json) -> None:
        match kind, payload.get("type"):
            case "response_item", _:
                self.responses.append(payload)
                if payload.get("role") == "user" and self.turns[-1]["completedAt"] is None:
                    self.prompts += not payload["content"][0].get("text", "").startswith(NOT_PROMPTS)
            case "compacted", _:
                self.responses = [item for item in payload["replacement_history"] if isinstance(item, dict)]
            case "turn_context", _:
                self.family = payload.get("comp_hash")
                self.model = payload.get("model")
            case "event_msg", "thread_settings_applied":
                self.settings = {**payload["thread_settings"]}
                self.effort = self.settings["collaboration_mode"]["settings"]["reasoning_effort"]
            case "event_msg", "task_started":
                self._add_turn(payload)
                self.used_at = self.written_at
            case "event_msg", "item_completed":
                item = items.shown(payload["item"])
                times = {"startedAtMs": payload.get("started_at_ms"), "completedAtMs": payload.get("completed_at_ms")}
                self._items_of.setdefault(payload["turn_id"], []).append(item | times)
                self.items[self.ordinal - 1] = (payload["turn_id"], item | times)
                if item["type"] == "userMessage" and not self.preview:
                    self.preview = "".join(part.get("text", "") for part in item["content"])
            case "event_msg", "token_count":
                info = payload["info"]
                stored = (info["total_token_usage"], info["last_token_usage"])
                total, last = ({name: int(one.get(key, 0)) for name, key in frames.TOKENS.items()} for one in stored)
                self.usage = {"total": total, "last": last, "modelContextWindow": info["model_context_window"]}
                self.usage_turn = self.turns[-1]["id"]
            case "event_msg", "task_complete" | "turn_aborted":
                # A review's turn has no row for its start.
                known = (turn for turn in reversed(self.turns) if payload.get("turn_id") in (None, turn["id"]))
                turn = next(known, None) or self._add_turn(payload)
                turn |= {"completedAt": payload.get("completed_at"), "durationMs": payload.get("duration_ms")}
                if error := payload.get("error"):
                    info = frames.recased(error["codex_error_info"], frames.camel)
                    turn["error"] = frames.error(error["message"], info)
                if payload["type"] == "task_complete":
                    turn["status"] = "failed" if error else "completed"

    def _add_turn(self, payload: Json) -> Json:
        """One that never ends was cut short with its process."""
        turn = frames.turn(payload["turn_id"], payload.get("root_turn_id"))
        turn |= {"itemsView": "full", "status": "interrupted", "startedAt": payload.get("started_at")}
        self.turns.append(turn | {"items": self._items_of.setdefault(turn["id"], [])})
        self.starts.append(self.ordinal - 1)
        return self.turns[-1]


def load(home: str, path: str | None, before: int | None = None) -> ThreadHistory | None:
    """Reads a rollout, up to the row numbered `before`. Returns None if there is no such rollout."""
    if not (path and (own := _rows(path))):
        return None
    return ThreadHistory(path, own[0]["payload"], _before(_with_ancestors(home, own), before))


def anywhere(home: str, id: str) -> ThreadHistory | None:
    """The thread, even if it is archived."""
    return load(home, store.find(home, id) or store.find(home, id, store.ARCHIVE))


def by_id(home: str, id: str, before: int | None = None) -> ThreadHistory:
    if past := load(home, store.find(home, id), before):
        return past
    raise InvalidRequest(f"no rollout found for thread id {id}")


def recent(home: str) -> Iterator[ThreadHistory]:
    """The threads that are not archived, the most recently used first."""
    for path in sorted(store.current(home, store.SESSIONS).values(), key=os.path.getmtime)[::-1]:
        if past := load(home, path):
            yield past


def latest(home: str, name: str | None, cwd: str | None) -> ThreadHistory | None:
    """The most recently used thread with this name and this working folder. None stands for any."""
    for past in recent(home):
        if "parent_thread_id" in past.meta or cwd not in (None, past.cwd):
            continue
        if name in (None, store.read_notes(home, past.meta["id"]).get("name")):
            return past
    return None


def _rows(path: str | None) -> list[Json]:
    try:
        rows = [row for row in read_rows(path) if isinstance(row.get("ordinal"), int)] if path else []
        meta = rows[0]["payload"]
        named = path and is_uuid(meta["id"]) and store.owner(path) == meta["id"]
        return rows if named and os.path.isabs(meta["cwd"]) else []
    except (OSError, *MALFORMED):
        return []


def meta_of(path: str) -> Json:
    """A rollout's `session_meta`; empty if it has none."""
    try:
        with open(path, "rb") as file:
            return dict(jsontext.loads(file.readline())["payload"])
    except (OSError, ValueError, *MALFORMED):
        return {}


def descendants(home: str, id: str) -> list[str]:
    """The threads of its subagents and of theirs, the nearest first."""
    parents = {store.owner(path): meta_of(path).get("parent_thread_id") for path in sorted(store.every(home))}
    found = [id]
    for one in found:
        found += [child for child, parent in parents.items() if parent == one and child not in found]
    return found[1:]


def base_of(meta: Json) -> str:
    """The id of the rollout that this one goes on from, after a fork or a revert."""
    base = meta.get("history_base")
    return str((base.get("thread_id") if isinstance(base, dict) else meta.get("forked_from_id")) or "")


def _with_ancestors(home: str, rows: list[Json]) -> list[Json]:
    """A fork's file holds only its own turns. Its ordinals go on from the last row that it shares with its base."""
    first, seen = rows[0], set()
    while (base := base_of(first["payload"])) and base not in seen:
        seen.add(base)
        if not (earlier := _rows(next((path for path in store.every(home) if store.rollout_id(path) == base), None))):
            break
        first, rows = earlier[0], _before(earlier, rows[0]["ordinal"]) + rows
    return rows


def _before(rows: list[Json], ordinal: int | None) -> list[Json]:
    return [row for row in rows if ordinal is None or row["ordinal"] < ordinal]
