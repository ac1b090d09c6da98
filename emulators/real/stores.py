"""Where the real CLIs keep their sessions: in their homes, or under hmz in its record of the run."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from emulators import files


class SessionLocation(NamedTuple):
    #: The variable that names the CLI's home, and that folder's default below HOME.
    variable: str
    default: str
    #: The session files in it, with `{id}` for a session's id.
    pattern: str

    def find(self, cli: str, env: Mapping[str, str], session: str = "") -> list[Path]:
        """The files that hold a session, or any session."""
        home = Path(env.get("HOME") or files.expand_home("~"))
        pattern = self.pattern.format(id=session)
        runs = Path(env.get("HUMANIZE_HOME") or home / ".hmz").glob(f"epics/*/*/sessions/{cli}")
        kept = [path for run in runs for path in run.glob(pattern.removeprefix(f"{cli}/"))]
        return sorted([*Path(env.get(self.variable) or home / self.default).glob(pattern), *kept])


def query(path: Path, statement: str, *values: object) -> list[dict[str, Any]]:
    """Reads an SQLite store that a CLI may have open. Raises sqlite3.Error."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as store:
        store.row_factory = sqlite3.Row
        return [dict(row) for row in store.execute(statement, values)]
