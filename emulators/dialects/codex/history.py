"""Reads a stored thread: its settings, its usage, and its turns as the app server shows them."""

from __future__ import annotations

import os
import re

from emulators.dialects.codex import frames, store
from emulators.toolkit.rows import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from emulators.types import Json

#: What a row that is not as codex writes it may raise. Such a row is passed over.
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError)


class History:
    def __init__(self, home: str, path: str, meta: Json, rows: list[Json]) -> None:
        self.home = home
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
            except MISSHAPEN:
                continue

    @classmethod
    def load(cls, home: str, path: str | None, before: int | None = None) -> History | None:
        """None if there is no such rollout. With `before`, it ends short of the row with that ordinal."""
        own = _rows(path)
        if not (path and own):
            return None
        return cls(home, path, own[0]["payload"], _before(_with_ancestors(home, own), before))

    @property
    def preview(self) -> str:
        prompts = (item for turn in self.turns for item in turn["items"] if item["type"] == "userMessage")
        return "".join(part.get("text", "") for part in next(prompts, {"content": []})["content"])

    @property
    def created(self) -> int:
        return int(self.meta["id"][:13].replace("-", ""), 16) // 1000

    def thread(self) -> Json:
        times = (turn["completedAt"] or turn["startedAt"] or 0 for turn in self.turns[-1:])
        updated = max([self.created, *times])
        stored = frames.stored_thread(self.meta, self.path, preview=self.preview, created=self.created, updated=updated)
        return stored | {
            "model": self.settings.get("model"),
            "reasoningEffort": self.effort,
            "name": store.read_notes(self.home, self.meta["id"]).get("name"),
        }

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
                item = ITEMS[payload["item"]["type"]](payload["item"])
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
                    turn["error"] = frames.error(error["message"], _camel(error["codex_error_info"]))
                if payload["type"] == "task_complete":
                    turn["status"] = "failed" if error else "completed"


def _rows(path: str | None) -> list[Json]:
    try:
        rows = [row for row in read_rows(path) if isinstance(row.get("ordinal"), int)] if path else []
        meta = rows[0]["payload"]
        return rows if path and path.endswith(f"-{meta['id']}.jsonl") and os.path.isabs(meta["cwd"]) else []
    except (OSError, *MISSHAPEN):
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


def _camel(value: Any) -> Any:
    if isinstance(value, dict):
        return {_camel(key): _camel(inner) if isinstance(inner, dict) else inner for key, inner in value.items()}
    return re.sub("_(.)", lambda found: found[1].upper(), value)


def _tokens(counts: Json) -> Json:
    return {name: int(counts.get(stored, 0)) for name, stored in frames.TOKENS.items()}


def _milliseconds(item: Json) -> int | None:
    return item["duration"]["secs"] * 1000 + item["duration"]["nanos"] // 1_000_000 if "duration" in item else None


def _command(item: Json) -> Json:
    from emulators.dialects.codex import actions

    cwd = item["cwd"].removeprefix("file://")
    shown = frames.command_execution(
        item["id"], actions.join(item["command"]), cwd, actions.shown(item["parsed_cmd"], cwd)
    )
    return shown | {
        "processId": item.get("process_id"),
        "source": _camel(item["source"]),
        "status": item["status"],
        "aggregatedOutput": item.get("aggregated_output") or None,
        "exitCode": item.get("exit_code"),
        "durationMs": _milliseconds(item),
    }


def _file_change(item: Json) -> Json:
    from emulators.dialects.codex import diffs

    return {"type": "fileChange", "id": item["id"], "changes": diffs.shown(item["changes"]), "status": item["status"]}


def _mcp_call(item: Json) -> Json:
    shown = frames.mcp_tool_call(item["id"], item["server"], item["tool"], item["arguments"], item.get("readOnlyHint"))
    result = frames.mcp_result(item["result"]) if "result" in item else None
    return shown | {
        "status": item["status"],
        "result": result,
        "error": item.get("error"),
        "durationMs": _milliseconds(item),
    }


def _collab_call(item: Json) -> Json:
    states = {}
    for id, state in item["agents_states"].items():
        ((status, message),) = state.items() if isinstance(state, dict) else ((state, None),)
        states[id] = {"status": _camel(status), "message": message}
    shown = frames.collab_call(item["id"], _camel(item["tool"]), item["sender_thread_id"], item["receiver_thread_ids"])
    told = {_camel(key): item.get(key) for key in ("status", "prompt", "model", "reasoning_effort")}
    return shown | told | {"agentsStates": states}


def _alike(item: Json) -> Json:
    """An item that differs only in spelling."""
    return {_camel(key): value for key, value in item.items()} | {"type": item["type"][0].lower() + item["type"][1:]}


ITEMS: dict[str, Callable[[Json], Json]] = {
    "UserMessage": lambda item: frames.user_message(item["id"], item["content"], item.get("client_id")),
    "AgentMessage": lambda item: frames.agent_message(item["id"], item["content"][0]["text"], item.get("phase")),
    "Reasoning": lambda item: {"type": "reasoning", "id": item["id"], "summary": item["summary_text"], "content": []},
    "CommandExecution": _command,
    "FileChange": _file_change,
    "McpToolCall": _mcp_call,
    "CollabAgentToolCall": _collab_call,
    "SubAgentActivity": _alike,
    "DynamicToolCall": _alike,
    "HookPrompt": _alike,
    "ContextCompaction": _alike,
}
