"""The options that several commands share."""

import os
from functools import partial

import click

from emulators import files
from emulators.errors import EmulatorError, cause


def path(text: str) -> str:
    """An option's type. An unset shell variable must not pass for an option that was left out."""
    if not text:
        raise ValueError("the path is empty")
    return text


def write(file: str, content: bytes) -> None:
    """Writes the file that an option names."""
    try:
        os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
        files.replace(file, content, 0o666)
    except OSError as error:
        raise EmulatorError(f"cannot write {file}: {cause(error)}") from None


#: Each of these makes an option, given its names if it has none, and its help.
file = partial(click.option, metavar="FILE", type=path)
state_for = partial(click.option, "--state", metavar="DIR", type=path)
script_for = partial(click.option, "-s", "--script", metavar="SCRIPT", type=path)
timeout = partial(click.option, "--timeout", metavar="S", type=click.FloatRange(0, min_open=True))

script = script_for(envvar="AGENTEMU_SCRIPT", help="The script to play. Without one, every turn answers `ok`.")
state = state_for(help="Keep the journal, the counts and the homes here, to use again.")
exact = click.option("--exact", is_flag=True, help="Also fail if the run met anything that is not emulated.")
keep_xdg = click.option(
    "--keep-xdg", is_flag=True, help="Leave XDG_CONFIG_HOME and XDG_DATA_HOME alone, for other tools that need them."
)
