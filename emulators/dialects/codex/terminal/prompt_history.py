"""The two files of codex's home that only a terminal adds to: what was typed, and the names of threads."""

import os

from emulators.dialects.codex import store
from emulators.dialects.codex.client import CodexClient
from emulators.dialects.codex.terminal.client import CodexTerminalClient
from emulators.hints import Json
from emulators.toolkit.rows import RowFile, read_rows


def load(client: CodexClient) -> list[str]:
    try:
        rows = read_rows(os.path.join(client.home, "history.jsonl"))
    except OSError:
        return []
    return [row["text"] for row in rows if isinstance(row.get("text"), str)]


def save(client: CodexTerminalClient, text: str) -> None:
    session = client.session
    if session.thread.settings.config.get("history", {}).get("persistence") != "none":
        _append(client, "history.jsonl", {"session_id": session.id, "ts": session.ids.now() // 1000, "text": text})


def save_name(client: CodexClient, thread: str, name: str) -> None:
    store.write_notes(client.home, thread, name=name)
    _append(client, "session_index.jsonl", {"id": thread, "thread_name": name, "updated_at": client.process.ids.iso()})


def _append(client: CodexClient, name: str, row: Json) -> None:
    file = RowFile(os.path.join(client.home, name))
    file.append(row)
    file.close()
