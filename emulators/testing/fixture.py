"""What the `agentemu` fixture adds to an `Emulation`."""

import os
import re
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from emulators.errors import EmulatorError, ScriptError
from emulators.files import digest
from emulators.harness import live
from emulators.registry import NEUTRAL_CLIS
from emulators.report.comparison import RunRecord
from emulators.state import originals
from emulators.testing.emulation import Emulation

if TYPE_CHECKING:
    from emulators.testing.comparing import ComparedTest


class Fixture(Emulation):
    _HOW_TO_UPDATE = "pytest --agentemu-update"

    def __init__(
        self, request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch, compared: "ComparedTest | None"
    ) -> None:
        real = compared.on_real if compared else request.config.getoption("agentemu_real")
        super().__init__(real=real, exact=request.config.getoption("agentemu_exact"))
        self._compared = compared
        self.folder = request.path.parent
        #: Whether the test has failed or was skipped. Its script is then not verified.
        self.cut_short = False
        self._request = request
        self._temporary: pytest.TempPathFactory = request.getfixturevalue("tmp_path_factory")
        self._monkeypatch = monkeypatch

    def protect_root(self, since: float) -> None:
        """Has the emulators keep a copy of each file that they change, if it was in the root folder before `since`."""
        config = self._request.config
        root = os.path.join(os.path.realpath(config.rootpath), "")
        temporary = [os.path.realpath(tempfile.gettempdir()) + "/pytest-of-", os.path.dirname(self.state) + "/run-"]
        if named := config.getoption("basetemp", None):
            temporary.append(os.path.realpath(config.invocation_params.dir / named) + "/")
        excluded = [start for start in temporary if not root.startswith(start)]
        originals.protect(self._harness.state, root, excluded, since)

    def compare(self, *, passed: bool) -> str:
        """Under `--compare`, where this run differs from the one on the real CLIs."""
        if not self._compared:
            return ""
        record = RunRecord(self._harness.state, self._harness.offset)
        return self._compared.differences(self._request.node, record, passed)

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
        if self._request.config.getoption("agentemu_compare") and not self.real:
            why = self._compared.skipped if self._compared else "the fixture is not among the test's arguments"
            notes += [f"not compared with the real CLIs: {why}"] if why else []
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
        return "Start the client in tmp_path, or call agentemu.keep_edits()."

    def snapshot(self, file: str | os.PathLike[str] | None = None, *, update: bool = False) -> None:
        __tracebackhide__ = True
        own = f"snapshots/{self._request.path.stem}/{_file_name(self._request.node)}.txt"
        if not (self._compared and self.real):  # the comparison covers that run
            super().snapshot(file or own, update=update or self._request.config.getoption("agentemu_update"))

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
        """Keeps a copy of the journal in the test's temporary folder, since later tests' states displace this one."""
        kept = self._temporary.mktemp("agentemu-state")
        live.copy(self._harness.state, str(kept))
        return f"to see this run on a timeline: agentemu log --state {shlex.quote(str(kept))} --html run.html"

    def _workspace_folder(self) -> Path:
        return self._temporary.mktemp("workspace")

    def _enter(self, folder: Path) -> None:
        self._monkeypatch.chdir(folder)
        self.env["PWD"] = str(folder)

    def _set(self, name: str, value: str | None) -> None:
        """Through monkeypatch, so that the test's own changes to the same variables are undone in order."""
        if value is None:
            self._monkeypatch.delenv(name, raising=False)
        else:
            self._monkeypatch.setenv(name, value)

    def _load_stub(self) -> None:
        try:
            super()._load_stub()
        except ScriptError as error:
            pytest.skip(str(error))


def _file_name(test: pytest.Item) -> str:
    """The test's class, name and parameters. A digest keeps apart two that differ only in what a name cannot hold."""
    name = test.nodeid.partition("::")[2].replace("::", ".")
    plain = re.sub(r"[^\w.\[\]-]", "_", name, flags=re.ASCII)[:150]
    return name if plain == name else f"{plain}-{digest(name.encode())[:8]}"
