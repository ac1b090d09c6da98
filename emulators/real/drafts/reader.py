"""The base class for each CLI's reader of session files and streams."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from emulators.real.drafts.recorded import RecordedRun, RecordedSession, RecordedStep, tool
from emulators.types import Json

Tools = dict[str, Callable[[Json], list[RecordedStep]]]


class TranscriptReader:
    """Reads one file into a recorded run of its own."""

    def __init__(self) -> None:
        self.run = RecordedRun()
        self._sessions: dict[str, RecordedSession] = {}

    @staticmethod
    def stored(path: Path, since: float) -> Iterable[Json]:
        """The records in an SQLite store that have changed since then, for a CLI that keeps one."""
        return ()

    def read(self, record: Json) -> bool:
        """Returns whether the record is of a known kind. A malformed one raises one of `MALFORMED`."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last record."""

    def subagent_files(self, path: Path) -> list[Path]:
        """The files of the subagents that this one names."""
        return []

    def session(self, id: str) -> RecordedSession:
        if id not in self._sessions:
            self._sessions[id] = RecordedSession(self.run, id)
            self.run.sessions.append(self._sessions[id])
        return self._sessions[id]


MALFORMED = (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError)


def steps_of(tools: Tools, name: str, given: Any, mcp_tool: str) -> list[RecordedStep]:
    """A call as steps that any CLI can run. One that the model got wrong stays as it was made."""
    try:
        return tools[name](given)
    except MALFORMED:
        return [tool(name, given, mcp_tool)]
