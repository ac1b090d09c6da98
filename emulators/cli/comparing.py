"""`agentemu run --compare`."""

import contextlib
import os
import re
import shutil
from collections.abc import Sequence

from emulators import jsontext
from emulators.cli import say
from emulators.cli.running import RunOptions, play
from emulators.errors import EmulatorError
from emulators.harness import live, states
from emulators.harness.command import ENDING
from emulators.harness.copies import InputReplay, WorkingCopy
from emulators.harness.harness import Harness
from emulators.harness.real_launchers import require_real
from emulators.real import playable
from emulators.report import comparison
from emulators.report.comparison import RunRecord, RunSummary

STOPPED = [128 + number for number in ENDING]


def run(script: str | None, state: str | None, cmd: Sequence[str], chosen: RunOptions) -> int:
    """Returns 1 if the two runs differ, and else the status that both have."""
    copy, stdin = WorkingCopy(), InputReplay()
    original = re.compile(rf"(?<![\w./-]){re.escape(str(copy.original))}(?![\w.-])")

    def side(state: str | None, *, real: bool) -> tuple[int, RunSummary]:
        with copy.made() as (top, cwd), Harness(script, state, real=real) as harness, stdin.opened() as descriptor:
            if plan := harness.plan:
                playable.check(plan)
                if original.search(jsontext.dumps([plan.turns, plan.default])):
                    raise EmulatorError(
                        f"{plan.path} names {copy.original}, which must stay as it is: use relative paths"
                    )
            say(f"on the {'real CLIs' if real else 'emulators'}, with the state {harness.folder}")
            before, harness.env["PWD"] = comparison.listing(str(top)), str(cwd)
            with contextlib.chdir(cwd):
                status = play(harness, [original.sub(lambda _: str(top), word) for word in cmd], chosen, descriptor)
            record = RunRecord(harness.state, harness.offset)
            return status, record.summary(f"exit status {status}", record.changed_files(str(top), before))

    real_state = _copied(state) if state and os.path.isdir(state) else None
    status, emulated = side(state, real=False)
    if status in STOPPED:
        return status
    require_real(emulated.clis)
    _, real = side(real_state, real=True)
    report = comparison.differences(emulated, real)
    say(report or f"the real CLIs and the emulators agree: {real.outcome}")
    return 1 if report else status


def _copied(state: str) -> str:
    """A state for the real CLIs with the same homes and counts."""
    live.copy_back(state)
    with live.locked():
        fresh = states.fresh()
    shutil.copytree(
        state, fresh, symlinks=True, ignore=lambda at, _: ["live"] if at == state else [], dirs_exist_ok=True
    )
    return fresh
