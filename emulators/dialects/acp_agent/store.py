"""Session files.

A row is an `update` to replay, or has the `prompt` that starts a turn, a skill's `context`, or the `cwd` and `choices`.
"""

import os

from emulators.engine.process import Process
from emulators.errors import StateError
from emulators.hints import Json
from emulators.runtime.ids import is_uuid
from emulators.toolkit.rows import RowFile, read_rows


class SessionFiles:
    def __init__(self, process: Process) -> None:
        #: A client's sandbox may keep the agent from writing its home, but lets it write beside the journal.
        self._folders = (process.own_home("sessions"), os.path.join(process.journal.state, "acp-sessions"))

    def append(self, session: str, *rows: Json) -> None:
        home, spare = self._paths(session)
        try:
            _append(spare if os.path.exists(spare) else home, rows)
        except StateError:
            _append(spare, rows)

    def read(self, session: str) -> list[Json]:
        paths = filter(os.path.isfile, self._paths(session)) if is_uuid(session) else ()
        return [row for path in paths for row in read_rows(path)]

    def newest_first(self) -> list[str]:
        names = (name for folder in filter(os.path.isdir, self._folders) for name in os.listdir(folder))
        return sorted({name.removesuffix(".jsonl") for name in names}, reverse=True)  # an id starts with its time

    def _paths(self, session: str) -> list[str]:
        return [os.path.join(folder, f"{session}.jsonl") for folder in self._folders]


def _append(path: str, rows: tuple[Json, ...]) -> None:
    file = RowFile(path)
    file.append(*rows)
    file.close()
