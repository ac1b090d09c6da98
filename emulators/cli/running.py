"""Runs the command of `agentemu run` in a harness, and reports on it."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from emulators.cli import say
from emulators.harness import states
from emulators.harness.command import ForegroundProcess
from emulators.harness.harness import Harness
from emulators.registry import CLIS, NEUTRAL_CLIS
from emulators.report import verdict
from emulators.state.journal import Journal, JournalReader

#: As `timeout` exits.
TIMED_OUT = 124


class RunOptions(NamedTuple):
    strict: bool
    exact: bool
    fail_fast: bool
    timeout: float | None
    wire: bool


def play(harness: Harness, cmd: Sequence[str], chosen: RunOptions, stdin: int | None = None) -> int:
    """Returns the exit status of `run`."""
    name = os.path.basename(cmd[0])
    states.remember(harness.folder)
    for note in harness.notes:
        say(note)
    if chosen.wire:
        harness.set_variable("AGENTEMU_WIRE", "1")
    with ExitStack() as stack:
        calls = _serve(stack, harness)
        with ForegroundProcess(cmd, harness.env, adopt=not calls, stdin=stdin) as child:
            journal = JournalReader(harness.state, harness.offset)
            status = child.wait(chosen.timeout, lambda: chosen.fail_fast and _missed(journal))
            cut_short = status is None
            if status is None:
                status = 1 if chosen.fail_fast and _missed(JournalReader(harness.state, harness.offset)) else TIMED_OUT
                why = f"after {chosen.timeout:g} seconds" if status == TIMED_OUT else "at the first miss"
                say(f"stopping {name} {why}")
                _report_waits(harness, why)
                child.stop()
            elif child.signalled_at:
                _report_waits(harness, "by a signal", child.signalled_at)
            left = harness.stop(children=child.adopting)
        if left and not cut_short:
            say(f"ended what {name} left running: {', '.join(left)}")
        failed = child.started and _report(harness, name, chosen)
    states.remember(harness.folder)
    return status or int(failed)


def _report_waits(harness: Harness, why: str, at: float | None = None) -> None:
    from emulators.report import waits

    if running := waits.running(harness.state, harness.offset, at):
        with closing(Journal(harness.state, "agentemu")) as journal:
            journal.record({"event": "stop", "time": at or time.time(), "reason": why, "running": running})
    for process in running:
        say(waits.described(process))


def _missed(reader: JournalReader) -> bool:
    return any(event.get("miss") for event in reader.events())


def _serve(stack: ExitStack, harness: Harness) -> bool:
    """Starts the function server and the model stub, if the run needs them. Returns whether it does."""
    entries = [*harness.plan.turns, harness.plan.default or {}] if harness.plan else []
    calls = any("call" in entry for entry in entries)
    if calls:
        from emulators.script.functions import FunctionServer

        stack.enter_context(FunctionServer(harness.state, harness.env))
    if harness.real:
        from emulators.real.serve import serve

        stack.enter_context(serve(harness))
    return calls or harness.real


def _report(harness: Harness, name: str, chosen: RunOptions) -> bool:
    """Says what went wrong in this run, and returns whether anything did."""
    events = JournalReader(harness.state, harness.offset).events()
    started = {event["cli"] for event in events if event["cli"] in CLIS}
    for cli in NEUTRAL_CLIS:
        if harness.real and cli in started:
            say(f"{cli} has no real counterpart, so its emulator played")
    if not started:
        say(
            f"warning: no {'real CLI reached the model stub' if harness.real else 'emulator started'}. "
            f"If {name} has its own copy of a CLI, give it the one on PATH"
        )
    verifier = verdict.Verifier(harness.state, strict=chosen.strict, since=harness.offset, exact=chosen.exact)
    found = verifier.problems()
    for problem in (*verifier.notices(), *found):
        say(problem)
    return bool(found)
