"""What a test runner needs beyond an `Emulation`. The pytest fixture and `agentemu control` are both built on it."""

import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from emulators.errors import EmulatorError
from emulators.harness import live
from emulators.registry import NEUTRAL_CLIS
from emulators.report.comparison import RunRecord, RunSummary
from emulators.state import originals
from emulators.testing.emulation import Emulation


class ManagedEmulation(Emulation):
    _HOW_TO_KEEP = "Start the client in tmp_path, or call agentemu.keep_edits()."
    #: How the paths of the runner's own temporary folders start.
    _temporary_paths: Sequence[str] = ()
    _root: Path | None = None

    def protect_root(self, root: Path, since: float, temporary: Sequence[str] = ()) -> None:
        """Has the emulators keep a copy of each file that they change, if it was in the root folder before `since`."""
        self._root = root.resolve()
        top = os.path.join(self._root, "")
        self._temporary_paths = [
            one for one in (*temporary, os.path.dirname(self.state) + "/") if not top.startswith(one)
        ]
        originals.protect(self._harness.state, top, list(self._temporary_paths), since)

    def summary(self, *, passed: bool) -> RunSummary:
        """For a comparison. It has the files of the sessions' folders that each run makes anew."""
        record, changed = RunRecord(self._harness.state, self._harness.offset), dict[str, str]()
        sessions = sorted(record.history.sessions, key=lambda one: (one.cli, one.prompts))
        for folder in dict.fromkeys(Path(session.cwd).resolve() for session in sessions if session.cwd):
            if self._is_temporary(folder):
                changed |= record.changed_files(str(folder), {})
        return record.summary("the test passed" if passed else "the test failed", changed)

    def clean_up(self) -> list[str]:
        """Ends the test's processes and puts the root folder's files back. Returns notes for the user."""
        if not self._harness.stopped:
            self.stop()
        with live.locked():
            changed = originals.restore(self._harness.state, discard=self._keep_edits)
        notes = self._harness.notes + self._notices()
        for file in changed:
            note = f"put back {file['path']}, which a scripted step changed"
            if "error" in file:
                note = f"could not {note}: {file['error']}"
            notes.append(f"{note}. {self._advice(file['path'], file['pwd'])}")
        if self.real:
            played = {session.cli for session in self.sessions} & {*NEUTRAL_CLIS}
            notes += [f"{cli} has no real counterpart, so its emulator played" for cli in sorted(played)]
        return notes

    def _advice(self, path: str, pwd: str | None) -> str:
        started = {}
        pwd = pwd and os.path.realpath(pwd)
        for event in self._refreshed().events:
            if event["event"] == "start":
                started[event["pid"]] = os.path.realpath(event["cwd"])
            elif event["event"] == "session" and os.path.realpath(event["cwd"]) == pwd:
                cwd = started.get(event["pid"], pwd)
                if cwd != pwd and Path(path).is_relative_to(pwd):
                    return f"$PWD is stale: {event['cli']} was started in {cwd}, but works in $PWD, {pwd}. Set both."
        return self._HOW_TO_KEEP

    def failure_report(self) -> str:
        """The text to show beside a failure."""
        try:
            lines = [*self._waits(), *self._notices(), *(f"{problem.kind}: {problem}" for problem in self.problems)]
            if not self.transcript:
                return "\n".join(["no emulator started", *lines])
            return "\n".join([self.transcript, *lines, self.timeline_hint()])
        except EmulatorError as error:
            return str(error)

    def timeline_hint(self) -> str:
        """Keeps a copy of the journal, since later tests' states displace this one."""
        kept = self._lasting_folder("failed")
        live.copy(self._harness.state, str(kept))
        return f"to see this run on a timeline: agentemu log --state {shlex.quote(str(kept))} --html run.html"

    def _is_temporary(self, folder: Path) -> bool:
        root = self._root or self.folder
        if str(folder).startswith((*self._temporary_paths, f"{self.state.parent}/workspace-")):
            return True
        apart = not (folder.is_relative_to(root) or root.is_relative_to(folder))
        return apart and Path(tempfile.gettempdir()).resolve() in folder.parents
