"""What each CLI's reader fills in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from emulators.real.drafts.take import Act, Take, Thread, tool
from emulators.types import Json

Tools = dict[str, Callable[[Json], list[Act]]]


class Reader:
    """Reads one file into a take of its own."""

    def __init__(self) -> None:
        self.take = Take()
        self._threads: dict[str, Thread] = {}

    @staticmethod
    def stored(path: Path, since: float) -> Iterable[Json]:
        """The records in an SQLite store that have changed since then, for a CLI that keeps one."""
        return ()

    def read(self, record: Json) -> bool:
        """Returns whether the record is of a known kind. A malformed one raises one of `MALFORMED`."""
        raise NotImplementedError

    def finish(self) -> None:
        """The last record has been read."""

    def beside(self, path: Path) -> list[Path]:
        """The files of the subagents that this one tells of."""
        return []

    def thread(self, id: str) -> Thread:
        if id not in self._threads:
            self._threads[id] = Thread(self.take, id)
            self.take.threads.append(self._threads[id])
        return self._threads[id]


MALFORMED = (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError)


def acts_of(tools: Tools, name: str, given: Any, served: str) -> list[Act]:
    """A call as steps that any CLI can take. One that the model got wrong stays as it was made."""
    try:
        return tools[name](given)
    except MALFORMED:
        return [tool(name, given, served)]
