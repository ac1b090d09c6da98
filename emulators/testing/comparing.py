"""`pytest --compare`: a test runs on the real CLIs unreported, and then on the emulators as usual."""

from typing import cast

import pytest
from _pytest.runner import runtestprotocol  # pytest has no public way to run a test twice

from emulators.errors import EmulatorError
from emulators.harness.real_launchers import require_real
from emulators.report import comparison
from emulators.report.comparison import RunSummary


class ComparedTest:
    def __init__(self) -> None:
        #: Whether the run under way is the one on the real CLIs.
        self.on_real = True
        self._real: RunSummary | None = None
        #: Why the real CLIs did not play the test, if they did not.
        self.skipped = ""
        self._failure = ""

    def play_real(self, item: pytest.Item) -> None:
        # With its parent as the next item, only the test's own fixtures are torn down.
        for report in runtestprotocol(item, log=False, nextitem=cast(pytest.Item, item.parent)):
            if report.skipped and isinstance(report.longrepr, tuple):
                self.skipped = " ".join(report.longrepr[2].removeprefix("Skipped: ").split())
            elif report.failed and not self._failure:
                self._failure = f"\n\non the real CLIs, in the test's {report.when}:\n{report.longreprtext}"
        item._report_sections.clear()
        self.on_real = False

    def differences(self, summary: RunSummary) -> str:
        """Call it when the test's body has ended, in either run. Returns the report of the second."""
        if self.on_real:
            self._real = summary
        if self.on_real or self.skipped:
            return ""
        try:
            require_real(summary.clis)
        except EmulatorError as error:
            return str(error)
        report = comparison.differences(summary, self._real or RunSummary("its set-up failed", [], {}, set()))
        return report and report + self._failure
