"""`agentemu env`."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress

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
        with nullcontext() if "--json" in args else _hiding_real_clis_on_error():
            return super().parse_args(ctx, args)


@click.command(cls=_EnvCommand)
@options.script
@options.state
@options.keep_xdg
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object: each variable, with its value or null.")
def command(script: str | None, state: str | None, keep_xdg: bool, as_json: bool) -> None:
    """Print the set-up of `run` as shell exports.

    \b
        eval "$(agentemu env -s script.yaml)"
    """
    guard = nullcontext() if as_json else _hiding_real_clis_on_error()
    with guard, Harness(None, state or states.inherited(), keep_xdg=keep_xdg) as harness:
        harness.keep_for_shell()
        states.remember(harness.folder)
        try:
            if script:
                harness.load(script)
        finally:
            if not as_json:
                _export(harness.changes)
        if as_json:
            click.echo(json.dumps(harness.changes))
        for note in harness.notes:
            say(note)
