"""Runs a command as it is and then under each fault, and confirms each bad grade."""

import shlex
from dataclasses import dataclass

from emulators.drill import grading, trial
from emulators.drill.catalogue import Fault
from emulators.drill.grading import COPED
from emulators.drill.trial import CannotDrill, DrilledCommand, Trial
from emulators.harness import states
from emulators.report.text import indented
from emulators.state import secrets

#: Without `--timeout`: the limit of the plain run, and what a run under a fault has beyond a multiple of its time.
PLAIN_SECONDS = 120.0
SPARE_SECONDS = 20.0
SLOWER = 2
TAIL_LINES = 15
LONGEST_LINE = 300


@dataclass(frozen=True)
class DrillResult:
    fault: Fault
    cli: str
    #: None for a run that says nothing about the driver.
    grade: str | None
    why: str
    trial: Trial | None = None

    @property
    def bad(self) -> bool:
        return self.grade not in (None, COPED)


class Drill:
    """Grades one command. The constructor runs it once without a fault."""

    def __init__(self, subject: DrilledCommand, timeout: float | None = None) -> None:
        self._subject = subject
        self._timeout = timeout
        self.plain = [self._plain("without a fault")]
        #: The limit of each run under a fault.
        self.limit = timeout or SPARE_SECONDS + SLOWER * self.plain[0].seconds
        #: The CLIs that it gave a prompt to.
        self.clis: list[str] = list(dict.fromkeys(event["cli"] for event in self.plain[0].prompts))
        if not self.clis:
            raise CannotDrill(
                f"{subject.cmd[0]} gave no prompt to an emulator, so there is nothing to drill. If it has its own "
                f"copy of a CLI, give it the one on PATH{tail(self.plain[0])}"
            )

    def applies(self, fault: Fault, cli: str) -> bool:
        """Whether the fault means anything in a mode in which the command prompts this CLI."""
        prompted = {event["pid"] for event in self.plain[0].prompts if event["cli"] == cli}
        starts = (event for event in self.plain[0].events if event["event"] == "start")
        return any(fault.applies(start) for start in starts if start["pid"] in prompted)

    def run(self, fault: Fault, cli: str) -> DrillResult:
        result = self._result(fault, cli, fault.suffix)
        if result.bad and fault.suffix:
            control = trial.run(self._subject, fault.injection(cli, fault.suffix, harmless=True), self.limit)
            grade, _ = grading.grade(fault, control, self.plain, fault.suffix)
            if grade in (grading.NEEDLESS, grading.HID):
                result = self._result(fault, cli, "")  # the command cannot do with a changed answer
        if result.trial and result.grade != COPED and len(self.plain) == 1:
            # The fault is to blame only if the command still works without it.
            self.plain.append(self._plain("when it is run again without a fault"))
            result = self._result(fault, cli, fault.suffix, result.trial)
        if result.trial:
            states.remember(result.trial.folder)  # for `agentemu log`
        return result

    def reproduction(self, result: DrillResult) -> str:
        subject = self._subject
        words = ["agentemu", "drill", "--fault", result.fault.name, "--cli", result.cli]
        words += ["-s", subject.script] if subject.script else []
        words += ["--timeout", f"{self._timeout:g}"] if self._timeout else []
        words += ["--keep-xdg"] if subject.keep_xdg else []
        return shlex.join(secrets.hidden([*words, "--", *subject.cmd]))

    def _plain(self, when: str) -> Trial:
        run = trial.run(self._subject, None, self._timeout or PLAIN_SECONDS)
        reasons = [str(problem) for problem in run.problems]
        if run.status is None:
            reasons.insert(0, f"it was still running after {run.seconds:.0f} s (--timeout sets the limit)")
        elif run.status:
            reasons.insert(0, f"it exited {run.status}")
        if reasons:
            listed = "".join(f"\n  {reason}" for reason in reasons)
            raise CannotDrill(f"{self._subject.cmd[0]} fails {when}, so it cannot be drilled:{listed}{tail(run)}")
        return run

    def _result(self, fault: Fault, cli: str, suffix: str, run: Trial | None = None) -> DrillResult:
        """Grades this run, or else a new one."""
        run = run or trial.run(self._subject, fault.injection(cli, suffix), self.limit)
        if not any(event["event"] == "drill" for event in run.events):
            return DrillResult(fault, cli, None, "it was never injected", run)
        if crashes := [event["message"] for event in run.events if event["event"] == "error" and "traceback" in event]:
            return DrillResult(fault, cli, None, secrets.hidden(crashes[0]), run)
        return DrillResult(fault, cli, *grading.grade(fault, run, self.plain, suffix), run)


def tail(run: Trial) -> str:
    """The end of what the command printed, with a line break before each line."""
    shown = ""
    for name, text in (("stdout", run.stdout), ("stderr", run.stderr)):
        if text := secrets.hidden(text).rstrip():
            lines = text.rsplit("\n", TAIL_LINES)[-TAIL_LINES:]
            short = (line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}..." for line in lines)
            shown += f"\n  the end of its {name}:" + indented("".join(f"\n{line}" for line in short), "    ")
    return shown
