"""Where the real CLIs keep their sessions: in their homes, or under hmz in its record of the run."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

#: The variable that names a CLI's home, that folder's default below HOME, and the session files in it.
STORES = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude", "projects/*/*{id}.jsonl"),
    "codex": ("CODEX_HOME", ".codex", "sessions/*/*/*/rollout-*{id}.jsonl"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", "sessions/*/*{id}.jsonl"),
    "opencode": ("XDG_DATA_HOME", ".local/share", "opencode/opencode.db"),
}


def find(cli: str, env: Mapping[str, str], session: str = "") -> list[Path]:
    """The files that hold a session, or any session."""
    variable, default, pattern = STORES[cli]
    home = Path(env.get("HOME") or Path.home())
    pattern = pattern.format(id=session)
    runs = Path(env.get("HUMANIZE_HOME") or home / ".hmz").glob(f"epics/*/*/sessions/{cli}")
    kept = [path for run in runs for path in run.glob(pattern.removeprefix(f"{cli}/"))]
    return sorted([*Path(env.get(variable) or home / default).glob(pattern), *kept])


def query(path: Path, statement: str, *values: object) -> list[dict[str, Any]]:
    """Reads an SQLite store that a CLI may have open. Raises sqlite3.Error."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as store:
        store.row_factory = sqlite3.Row
        return [dict(row) for row in store.execute(statement, values)]
