"""Reads a stored thread: its settings, its usage, and its turns as the app server shows them."""

from __future__ import annotations

import os

from emulators.dialects.codex import frames, items, store
from emulators.toolkit.rows import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json

#: What reading a malformed row may raise. Such a row is skipped.
MALFORMED = (KeyError, IndexError, TypeError, AttributeError)


class ThreadHistory:
    def __init__(self, path: str, meta: Json, rows: list[Json]) -> None:
        self.path = path
        self.meta = meta
        self.turns: list[Json] = []
        #: For each turn, the ordinal of its first row.
        self.starts: list[int] = []
        self.settings: Json = {}
        self.usage: Json | None = None
        #: The turn that the usage was last reported in.
        self.usage_turn = ""
        self.family: str | None = None
        self.prompts = 0
        self.ordinal = 0
        self.last_item = 0
        for row in rows:
            self.ordinal = row["ordinal"] + 1
            try:
                self._read(row["type"], row["payload"])
            except MALFORMED:
                continue

    @classmethod
    def load(cls, home: str, path: str | None, before: int | None = None) -> ThreadHistory | None:
        """Reads a rollout, up to the row numbered `before`. Returns None if there is no such rollout."""
        own = _rows(path)
        if not (path and own):
            return None
        return cls(path, own[0]["payload"], _before(_with_ancestors(home, own), before))

    @property
    def preview(self) -> str:
        prompts = (item for turn in self.turns for item in turn["items"] if item["type"] == "userMessage")
        return "".join(part.get("text", "") for part in next(prompts, {"content": []})["content"])

    @property
    def created(self) -> int:
        return int(self.meta["id"][:13].replace("-", ""), 16) // 1000

    @property
    def updated(self) -> int:
        return max([self.created, *(turn["completedAt"] or turn["startedAt"] or 0 for turn in self.turns[-1:])])

    @property
    def effort(self) -> str | None:
        effort: str | None = self.settings.get("collaboration_mode", {}).get("settings", {}).get("reasoning_effort")
        return effort

    def _read(self, kind: str, payload: Json) -> None:
        match kind, payload.get("type"):
            case "response_item", "message":
                self.prompts += payload["role"] == "user"
            case "turn_context", _:
                self.family = payload.get("comp_hash")
            case "event_msg", "thread_settings_applied":
                self.settings = payload["thread_settings"] | {}
            case "event_msg", "task_started":
                # One that never ends was cut short with its process.
                turn = frames.turn(payload["turn_id"], payload.get("root_turn_id"))
                turn |= {"itemsView": "full", "status": "interrupted", "startedAt": payload.get("started_at")}
                self.turns.append(turn)
                self.starts.append(self.ordinal - 1)
            case "event_msg", "item_completed":
                item = items.shown(payload["item"])
                times = {"startedAtMs": payload.get("started_at_ms"), "completedAtMs": payload.get("completed_at_ms")}
                self.turns[-1]["items"].append(item | times)
                self.last_item = self.ordinal - 1
            case "event_msg", "token_count":
                info = payload["info"]
                total, last = (_tokens(info[f"{which}_token_usage"]) for which in ("total", "last"))
                self.usage = {"total": total, "last": last, "modelContextWindow": info["model_context_window"]}
                self.usage_turn = self.turns[-1]["id"]
            case "event_msg", "task_complete" | "turn_aborted":
                turn = self.turns[-1]
                turn |= {"completedAt": payload.get("completed_at"), "durationMs": payload.get("duration_ms")}
                if error := payload.get("error"):
                    turn["error"] = frames.error(
                        error["message"], frames.recased(error["codex_error_info"], frames.camel)
                    )
                if payload["type"] == "task_complete":
                    turn["status"] = "failed" if error else "completed"


def _rows(path: str | None) -> list[Json]:
    try:
        rows = [row for row in read_rows(path) if isinstance(row.get("ordinal"), int)] if path else []
        meta = rows[0]["payload"]
        return rows if path and path.endswith(f"-{meta['id']}.jsonl") and os.path.isabs(meta["cwd"]) else []
    except (OSError, *MALFORMED):
        return []


def _with_ancestors(home: str, rows: list[Json]) -> list[Json]:
    """A fork's file holds only its own turns. Its ordinals go on from the last row that it shares with its parent."""
    first, seen = rows[0], set()
    while (parent := str(first["payload"].get("forked_from_id") or "")) and parent not in seen:
        seen.add(parent)
        if not (earlier := _rows(store.find(home, parent) or store.find(home, parent, store.ARCHIVE))):
            break
        first, rows = earlier[0], _before(earlier, rows[0]["ordinal"]) + rows
    return rows


def _before(rows: list[Json], ordinal: int | None) -> list[Json]:
    return [row for row in rows if ordinal is None or row["ordinal"] < ordinal]


def _tokens(counts: Json) -> Json:
    return {name: int(counts.get(stored, 0)) for name, stored in frames.TOKENS.items()}
