"""`agentemu run`."""

import sys

import click

from emulators.cli import WRAPPER, options
from emulators.cli.running import RunOptions, play
from emulators.harness import states
from emulators.harness.harness import Harness


@click.command(context_settings=WRAPPER, options_metavar="[OPTIONS] --")
@options.script
@options.state
@click.option("--strict", is_flag=True, help="Also fail if `agentemu verify` would.")
@options.exact
@click.option("--fail-fast", is_flag=True, help="Stop CMD at the first prompt that matches nothing.")
@options.timeout(help="Stop CMD after S seconds, and exit 124.")
@click.option("--wire", is_flag=True, help="Record all that clients and CLIs send each other, for `log --wire`.")
@click.option("--real", is_flag=True, help="Play the script on the installed real CLIs, through a model stub.")
@click.option(
    "--compare", is_flag=True, help="Play CMD on the emulators and on the real CLIs, and fail if they differ."
)
@options.keep_xdg
@click.argument("cmd", nargs=-1, required=True, type=click.UNPROCESSED)
def command(
    script: str | None,
    state: str | None,
    strict: bool,
    exact: bool,
    fail_fast: bool,
    timeout: float | None,
    wire: bool,
    real: bool,
    compare: bool,
    keep_xdg: bool,
    cmd: tuple[str, ...],
) -> None:
    """Run CMD with the emulators first on PATH.

    The CLIs' and hmz's homes are kept apart from yours, and what CMD leaves running is ended. Exits with CMD's
    status, or with 1 if that is 0 and a prompt matched nothing or a call went against its `expect`.
    """
    if (real or compare) and keep_xdg:
        raise click.UsageError("The real CLIs need throwaway settings, so they cannot be used with --keep-xdg.")
    if real and compare:
        raise click.UsageError("--compare plays the real CLIs too, so leave out --real.")
    chosen, state = RunOptions(strict, exact, fail_fast, timeout, wire), state or states.inherited()
    if compare:
        from emulators.cli import comparing

        sys.exit(comparing.run(script, state, cmd, chosen))
    with Harness(script, state, real=real, keep_xdg=keep_xdg) as harness:
        status = play(harness, cmd, chosen)
    sys.exit(status)
