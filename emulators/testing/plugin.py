"""The pytest plugin. Every suite loads it, so it imports the rest only when a test asks for the fixture."""

from __future__ import annotations

import sys
import time
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from emulators.registry import CLIS, FIRST_CLIS

if TYPE_CHECKING:
    from emulators.testing.comparing import ComparedTest
    from emulators.testing.emulation import Emulation
    from emulators.testing.fixture import Fixture

RUNNING: pytest.StashKey[Fixture] = pytest.StashKey()
COMPARED: pytest.StashKey[ComparedTest] = pytest.StashKey()
STARTED: pytest.StashKey[float] = pytest.StashKey()
#: The title of a test's report section with what the user should know, even of a test that passed.
NOTES = "agentemu notes"
WARNINGS_SHOWN = 30
#: How far a file's times may be behind the clock.
CLOCK_TICK = 0.01
#: Each is `--agentemu-NAME`, and `--NAME` too unless the suite has an option of that name.
SWITCHES = {
    "real": "play the agentemu fixture's scripts on the installed real CLIs, through a model stub",
    "compare": "play each test of the agentemu fixture on the real CLIs too, and fail it if the two runs differ",
    "exact": "fail a test whose emulators meet anything that is not emulated",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("agentemu")
    for name, help in SWITCHES.items():
        group.addoption(f"--agentemu-{name}", action="store_true", help=help)
    group.addoption("--agentemu-update", action="store_true", help="write the snapshots of agentemu.snapshot()")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Generator[None, object, object]:
    """Adds the short names after the suite has added its options, since one that has its own would no longer start."""
    result = yield
    for name in SWITCHES:
        try:
            free = f"--{name}" in parser.parse_known_and_unknown_args([f"--{name}"])[1]
        except pytest.UsageError:
            free = False
        if free:
            group = parser.getgroup("agentemu")
            group.addoption(f"--{name}", action="store_true", dest=f"agentemu_{name}", help=f"as --agentemu-{name}")
    return result


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("agentemu_compare") and config.getoption("agentemu_real"):
        raise pytest.UsageError("--compare plays the real CLIs too, so leave out --real")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> None:
    if item.config.getoption("agentemu_compare") and "agentemu" in getattr(item, "fixturenames", ()):
        from emulators.testing.comparing import ComparedTest

        item.stash[COMPARED] = ComparedTest()
        item.stash[COMPARED].play_real(item)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.stash[STARTED] = time.time() - CLOCK_TICK


@pytest.fixture
def agentemu(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Emulation]:
    """The emulators on PATH, with a state and homes of this test's own. Verifies the run at teardown."""
    from emulators.testing.emulation import VerificationError
    from emulators.testing.fixture import Fixture

    fixture = Fixture(request, monkeypatch, request.node.stash.get(COMPARED, None))
    with fixture:
        fixture.protect_pytest_root(request.node.stash[STARTED])
        request.node.stash[RUNNING] = fixture
        yield fixture
        del request.node.stash[RUNNING]
        try:
            if not fixture.cut_short:
                fixture._finish()
        except VerificationError as error:
            raise pytest.fail.Exception(f"{error}\n\n{fixture.timeline_hint()}", pytrace=False) from None
        finally:
            if notes := fixture.clean_up():
                request.node.add_report_section("teardown", NOTES, "\n".join(notes))


@pytest.fixture(params=FIRST_CLIS)
def agentemu_cli(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each of the first four CLIs, and gives that CLI's name."""
    return str(request.param)


@pytest.fixture(params=CLIS)
def agentemu_every_cli(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each emulator, including those that later releases add."""
    return str(request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    fixture = item.stash.get(RUNNING, None)
    if fixture and call.when == "call" and (differences := fixture.compare(passed=call.excinfo is None)):
        if report.failed:
            report.sections.append(("agentemu --compare", differences))
        elif report.passed:
            report.outcome, report.longrepr = "failed", differences
    if fixture and not report.passed:
        fixture.cut_short = True
        if report.failed:
            report.sections.append(("agentemu", fixture.failure_report()))
    if report.failed and "emulators.testing.emulation" in sys.modules:  # the fixture or `emulate`
        from emulators.state.secrets import hidden  # a failed assertion may show the true texts

        if (masked := hidden(report.longreprtext)) != report.longreprtext:
            report.longrepr = masked
        report.sections = [(title, hidden(content)) for title, content in report.sections]
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Prints the tests' notes. They are not warnings, which `-W error` would turn into failures."""
    tests: dict[str, list[str]] = {}
    for reports in terminalreporter.stats.values():
        for report in reports:
            for title, notes in getattr(report, "sections", ()):
                for note in notes.splitlines() if NOTES in title else ():
                    tests.setdefault(note, []).append(report.nodeid)
    surplus = [note for note in tests if note.startswith("warning: ")][WARNINGS_SHOWN:]
    if surplus and terminalreporter.verbosity <= 0:
        tests = {note: ids for note, ids in tests.items() if note not in surplus}
        terminalreporter.write_line(f"agentemu: {len(surplus)} more warnings than these; -v lists all", yellow=True)
    for note, (first, *others) in tests.items():
        more = f" and {len(others)} more" if others else ""
        terminalreporter.write_line(f"agentemu: {first}{more}: {note}", yellow=True)
