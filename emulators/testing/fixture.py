"""What the `agentemu` fixture adds to an `Emulation`."""

from __future__ import annotations

import os
import re

import pytest

from emulators.errors import EmulatorError, ScriptError
from emulators.files import digest
from emulators.testing.emulation import Emulation


class Fixture(Emulation):
    _HOW_TO_UPDATE = "pytest --agentemu-update"

    def __init__(self, request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
        super().__init__(real=request.config.getoption("agentemu_real"))
        self.folder = request.path.parent
        #: Whether the test has failed or was skipped. That its script was not played out is then no news.
        self.cut_short = False
        self._request = request
        self._monkeypatch = monkeypatch

    def snapshot(self, file: str | os.PathLike[str] | None = None, *, update: bool = False) -> None:
        __tracebackhide__ = True
        own = f"snapshots/{self._request.path.stem}/{_file_name(self._request.node)}.txt"
        super().snapshot(file or own, update=update or self._request.config.getoption("agentemu_update"))

    def account(self) -> str:
        """What to show beside a failure."""
        try:
            problems = "".join(f"{problem.kind}: {problem}\n" for problem in self.problems)
            return f"{self.transcript or 'no emulator started'}\n{problems}".rstrip()
        except EmulatorError as error:
            return str(error)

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
