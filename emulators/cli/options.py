"""The options of the commands that set a stage."""

import click

script = click.option(
    "-s",
    "--script",
    metavar="SCRIPT",
    envvar="AGENTEMU_SCRIPT",
    help="The script to play. Without one, every turn answers `ok`.",
)
state = click.option("--state", metavar="DIR", help="Keep the journal, the counts and the homes here, to use again.")
keep_xdg = click.option(
    "--keep-xdg",
    is_flag=True,
    help="Leave XDG_CONFIG_HOME and XDG_DATA_HOME alone, for other tools that need them.",
)
