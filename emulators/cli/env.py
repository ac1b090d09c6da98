"""`agentemu env`."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import click

from emulators.cli import options, say
from emulators.errors import EmulatorError
from emulators.harness import launchers, states
from emulators.harness.harness import SDK_VARIABLES, Harness, path_with


def _export(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        click.echo(os.fsencode(f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"))
    click.echo("hash -r 2>/dev/null || true")


@contextmanager
def _hiding_real_clis_on_error() -> Iterator[None]:
    """`eval` hides a failed command, so a script that goes on after an error must still miss the real CLIs."""
    try:
        yield
    except (click.UsageError, EmulatorError, OSError):
        with suppress(EmulatorError):
            folder = launchers.cached()
            paths = {variable: os.path.join(folder, cli) for cli, variable in SDK_VARIABLES.items()}
            _export({"PATH": path_with(folder, os.environ.get("PATH")), **paths})
        click.echo("false")
        raise


class _EnvCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _hiding_real_clis_on_error():
            return super().parse_args(ctx, args)


@click.command(cls=_EnvCommand)
@options.script
@options.state
@options.keep_xdg
def command(script: str | None, state: str | None, keep_xdg: bool) -> None:
    """Print the set-up of `run` as shell exports.

    \b
        eval "$(agentemu env -s script.yaml)"
    """
    with _hiding_real_clis_on_error(), Harness(None, state or states.inherited(), keep_xdg=keep_xdg) as harness:
        harness.keep_for_shell()
        states.remember(harness.folder)
        try:
            if script:
                harness.load(script)
        finally:
            _export(harness.changes)
        for note in harness.notes:
            say(note)
