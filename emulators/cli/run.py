"""`agentemu run`."""

import os
import sys
from contextlib import ExitStack

import click

from emulators.cli import WRAPPER, options, say
from emulators.harness import states
from emulators.harness.command import ForegroundProcess
from emulators.harness.harness import Harness
from emulators.registry import NEUTRAL_CLIS
from emulators.report import verdict
from emulators.state.journal import JournalReader

#: As `timeout` exits.
TIMED_OUT = 124


def _missed(reader: JournalReader) -> bool:
    return any(event.get("miss") for event in reader.events())


@click.command(context_settings=WRAPPER, options_metavar="[OPTIONS] --")
@options.script
@options.state
@click.option("--strict", is_flag=True, help="Also fail if `agentemu verify` would.")
@options.exact
@click.option("--fail-fast", is_flag=True, help="Stop CMD at the first prompt that matches nothing.")
@options.timeout(help="Stop CMD after S seconds, and exit 124.")
@click.option("--real", is_flag=True, help="Play the script on the installed real CLIs, through a model stub.")
@options.keep_xdg
@click.argument("cmd", nargs=-1, required=True, type=click.UNPROCESSED)
def command(
    script: str | None,
    state: str | None,
    strict: bool,
    exact: bool,
    fail_fast: bool,
    timeout: float | None,
    real: bool,
    keep_xdg: bool,
    cmd: tuple[str, ...],
) -> None:
    """Run CMD with the emulators first on PATH.

    The CLIs' and hmz's homes are kept apart from yours, and what CMD leaves running is ended. Exits with CMD's
    status, or with 1 if that is 0 and a prompt matched nothing.
    """
    if real and keep_xdg:
        raise click.UsageError("--real needs throwaway settings for every CLI, so it cannot be used with --keep-xdg.")
    name = os.path.basename(cmd[0])
    with ExitStack() as stack:
        harness = stack.enter_context(Harness(script, state or states.inherited(), real=real, keep_xdg=keep_xdg))
        states.remember(harness.folder)
        for note in harness.notes:
            say(note)
        calls = _serve(stack, harness)
        with ForegroundProcess(cmd, harness.env, adopt=not calls) as child:
            journal = JournalReader(harness.state, harness.offset)
            status = child.wait(timeout, lambda: fail_fast and _missed(journal))
            cut_short = status is None
            if status is None:
                status = 1 if fail_fast and _missed(JournalReader(harness.state, harness.offset)) else TIMED_OUT
                why = f"after {timeout:g} seconds" if status == TIMED_OUT else "at the first miss"
                say(f"stopping {name} {why}")
                child.stop()
            left = harness.stop(children=child.adopting)
        if left and not cut_short:
            say(f"ended what {name} left running: {', '.join(left)}")
        failed = child.started and _report(harness, name, strict, exact)
        states.remember(harness.folder)
    sys.exit(status or int(failed))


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


def _report(harness: Harness, name: str, strict: bool, exact: bool) -> bool:
    """Says what went wrong in this run, and returns whether anything did."""
    events = JournalReader(harness.state, harness.offset).events()
    started = {event["cli"] for event in events if event["event"] != "script"}
    for cli in NEUTRAL_CLIS:
        if harness.real and cli in started:
            say(f"{cli} has no real counterpart, so its emulator played")
    if not started:
        say(
            f"warning: no {'real CLI reached the model stub' if harness.real else 'emulator started'}. "
            f"If {name} has its own copy of a CLI, give it the one on PATH"
        )
    verifier = verdict.Verifier(harness.state, strict=strict, since=harness.offset, exact=exact)
    found = verifier.problems()
    for problem in (*verifier.notices(), *found):
        say(problem)
    return bool(found)
