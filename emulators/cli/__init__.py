"""The `agentemu` command. Each subcommand is `command` in a module of its own, imported only when it is used."""

import importlib
import keyword
import os
import sys
from typing import Any

import click

from emulators import __version__
from emulators.errors import EmulatorError, cause

#: In the order that the help lists them.
COMMANDS = "run env install validate log verify explain control record import drill conform capabilities schema".split()  # noqa: SIM905
#: For a command whose last arguments are another program's command line.
WRAPPER = {"allow_interspersed_args": False}


def say(message: object) -> None:
    click.echo(f"agentemu: {message}", err=True)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        command: click.Command = importlib.import_module(f"emulators.cli.{module}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            import difflib

            if nearest := difflib.get_close_matches(args[0], COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EmulatorError as error:
            say(error)
            ctx.exit(1)

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except OSError as error:
            say(_message(error))
            try:
                sys.stdout.flush()
            except OSError:  # or Python would try again as it exits, and complain
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)


def _message(error: OSError) -> str:
    """Describes an error that any command can have, such as a full disk under its output."""
    try:
        os.getcwd()
    except FileNotFoundError:
        return "the working folder no longer exists"
    return f"{error.filename}: {cause(error)}" if error.filename else cause(error)


@click.group("agentemu", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="agentemu")
def main() -> None:
    """Scripted stand-ins for coding-agent CLIs."""
