"""What the `agentemu` fixture adds to an `Emulation`."""

import os
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from emulators.errors import ScriptError
from emulators.files import digest
from emulators.testing.managed import ManagedEmulation

if TYPE_CHECKING:
    from emulators.testing.comparing import ComparedTest


class Fixture(ManagedEmulation):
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

    def protect_pytest_root(self, since: float) -> None:
        config = self._request.config
        temporary = [os.path.realpath(tempfile.gettempdir()) + "/pytest-of-"]
        if named := config.getoption("basetemp", None):
            temporary.append(os.path.realpath(config.invocation_params.dir / named) + "/")
        self.protect_root(config.rootpath, since, temporary)

    def compare(self, *, passed: bool) -> str:
        """Under `--compare`, where this run differs from the one on the real CLIs."""
        return self._compared.differences(self.summary(passed=passed)) if self._compared else ""

    def clean_up(self) -> list[str]:
        notes = super().clean_up()
        if self._request.config.getoption("agentemu_compare") and not self.real:
            why = self._compared.skipped if self._compared else "the fixture is not among the test's arguments"
            notes += [f"not compared with the real CLIs: {why}"] if why else []
        return notes

    def snapshot(self, file: str | os.PathLike[str] | None = None, *, update: bool = False) -> None:
        __tracebackhide__ = True
        own = f"snapshots/{self._request.path.stem}/{_file_name(self._request.node)}.txt"
        if not (self._compared and self.real):  # the comparison covers that run
            super().snapshot(file or own, update=update or self._request.config.getoption("agentemu_update"))

    def _lasting_folder(self, name: str) -> Path:
        return self._temporary.mktemp(name)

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
