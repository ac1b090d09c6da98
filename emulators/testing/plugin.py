"""The pytest plugin. Every suite loads it, so it imports the rest only when a test asks for the fixture."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from emulators.registry import CLIS, FIRST_CLIS

if TYPE_CHECKING:
    from emulators.testing.emulation import Emulation
    from emulators.testing.fixture import Fixture

RUNNING: pytest.StashKey[Fixture] = pytest.StashKey()
REAL_HELP = "play the agentemu fixture's scripts on the installed real CLIs, through a model stub"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("agentemu")
    group.addoption("--agentemu-real", action="store_true", help=REAL_HELP)
    group.addoption("--agentemu-update", action="store_true", help="write the snapshots of agentemu.snapshot()")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Generator[None, object, object]:
    """Adds `--real` only after the suite has had its say, since one that has its own would no longer start."""
    result = yield
    try:
        free = "--real" in parser.parse_known_and_unknown_args(["--real"])[1]
    except pytest.UsageError:
        free = False
    if free:
        parser.getgroup("agentemu").addoption("--real", action="store_true", dest="agentemu_real", help="the same")
    return result


@pytest.fixture
def agentemu(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Emulation]:
    """The emulators on PATH, with a state and homes of this test's own. Verifies the run at teardown."""
    from emulators.testing.emulation import VerificationError
    from emulators.testing.fixture import Fixture

    fixture = Fixture(request, monkeypatch)
    with fixture:
        request.node.stash[RUNNING] = fixture
        yield fixture
        del request.node.stash[RUNNING]
        try:
            if not fixture.cut_short:
                fixture._finish()
        except VerificationError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture(params=FIRST_CLIS)
def agentemu_cli(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each of the first four CLIs, and gives that CLI's name."""
    return str(request.param)


@pytest.fixture(params=CLIS)
def agentemu_every_cli(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each emulator, including those that later releases add."""
    return str(request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if not report.passed and (fixture := item.stash.get(RUNNING, None)):
        fixture.cut_short = True
        if report.failed:
            report.sections.append(("agentemu", fixture.account()))
    return report
