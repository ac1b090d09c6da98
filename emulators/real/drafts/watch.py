"""Finds the sessions that a command has with the real CLIs, in their own homes."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from emulators.real.clis import drivers
from emulators.real.drafts import sources
from emulators.real.drafts.recorded import RecordedRun

LOOK_SECONDS = 0.25
#: A file's time may lag the clock.
SLACK_SECONDS = 2


class SessionFinder:
    """Make it just before the command starts, and call `look` while that runs."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._start = time.time()
        self._folders = {os.getcwd()}
        self._looked = 0.0

    def look(self) -> bool:
        """Notes the folders in which the command's processes work."""
        if time.monotonic() - self._looked > LOOK_SECONDS:
            self._looked = time.monotonic()
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    self._folders.add(child.cwd())
        return False

    def read(self) -> RecordedRun:
        """The turns that began since the start, in those folders. Other sessions may be the user's own."""
        found = (path for cli, driver in drivers().items() for path in driver.session_files.find(cli, self._env))
        run = sources.read(list(filter(self._changed, found)), since=self._start)
        for session in run.sessions:
            if not session.child:
                old = [at for at, turn in enumerate(session.turns, 1) if turn.time and turn.time < self._start]
                del session.turns[: max(old, default=0)]
                if session.turns and not self._worked_in(session.cwd):
                    note = f"turns in another folder, which `agentemu import {session.path}` takes"
                    run.notes[note] += len(session.turns)
                    session.turns.clear()
        return run

    def _changed(self, path: Path) -> bool:
        log = path.with_name(f"{path.name}-wal")  # SQLite writes there first
        return any(file.exists() and file.stat().st_mtime >= self._start - SLACK_SECONDS for file in (path, log))

    def _worked_in(self, cwd: str) -> bool:
        place = Path(os.path.realpath(cwd))
        return str(place) in self._folders or place.is_relative_to(os.getcwd())
