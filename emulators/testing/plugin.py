"""The pytest plugin. Every suite loads it, so it imports the rest only when a test asks for the fixture."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from emulators.script.plan import CLIS

if TYPE_CHECKING:
    from emulators.testing.emulation import Emulation

RUNNING: pytest.StashKey[Emulation] = pytest.StashKey()
#: Set for a test that has failed or was skipped: that its script was not played out is no news.
CUT_SHORT: pytest.StashKey[bool] = pytest.StashKey()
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
def agentemu(request: pytest.FixtureRequest) -> Iterator[Emulation]:
    """The four emulators on PATH, with a state and homes of this test's own. Verifies the run at teardown."""
    from emulators.testing.emulation import Emulation, VerificationError

    emulation = Emulation(real=request.config.getoption("agentemu_real"))
    emulation.folder = request.path.parent
    emulation.snapshot_file = emulation.folder / "snapshots" / request.path.stem / f"{_file_name(request.node)}.txt"
    emulation.update_snapshots = request.config.getoption("agentemu_update")
    request.node.stash[CUT_SHORT] = False
    failure = None
    with emulation:
        request.node.stash[RUNNING] = emulation
        yield emulation
        del request.node.stash[RUNNING]
        emulation.stop()
        try:
            if not request.node.stash[CUT_SHORT]:
                emulation.verify()
        except VerificationError as error:
            failure = str(error)
    if failure:
        pytest.fail(failure, pytrace=False)


@pytest.fixture(params=CLIS)
def agentemu_cli(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each CLI, and gives that CLI's name."""
    return str(request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    emulation = item.stash.get(RUNNING, None)
    if emulation and not report.passed:
        item.stash[CUT_SHORT] = True
        if report.failed:
            report.sections.append(("agentemu", _account(emulation)))
    return report


def _account(emulation: Emulation) -> str:
    from emulators.errors import EmulatorError

    try:
        problems = "".join(f"{problem.kind}: {problem}\n" for problem in emulation.problems)
        return f"{emulation.transcript or 'no emulator started'}\n{problems}".rstrip()
    except EmulatorError as error:
        return str(error)


def _file_name(test: pytest.Item) -> str:
    """The test's class, name and parameters. A digest keeps apart two that differ only in what a name cannot hold."""
    from emulators.files import digest

    name = test.nodeid.partition("::")[2].replace("::", ".")
    plain = re.sub(r"[^\w.\[\]-]", "_", name, flags=re.ASCII)[:150]
    return name if plain == name else f"{plain}-{digest(name.encode())[:8]}"
