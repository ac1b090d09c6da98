"""The options that several commands share."""

import click


def path(text: str) -> str:
    """An option's type. An unset shell variable must not pass for an option that was left out."""
    if not text:
        raise ValueError("the path is empty")
    return text


script = click.option(
    "-s",
    "--script",
    metavar="SCRIPT",
    type=path,
    envvar="AGENTEMU_SCRIPT",
    help="The script to play. Without one, every turn answers `ok`.",
)
state = click.option(
    "--state", metavar="DIR", type=path, help="Keep the journal, the counts and the homes here, to use again."
)
keep_xdg = click.option(
    "--keep-xdg",
    is_flag=True,
    help="Leave XDG_CONFIG_HOME and XDG_DATA_HOME alone, for other tools that need them.",
)
