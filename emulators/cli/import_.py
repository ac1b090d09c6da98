"""`agentemu import`."""

from pathlib import Path

import click

from emulators.cli import drafting
from emulators.errors import EmulatorError
from emulators.real.drafts import output, sources


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@drafting.target
@drafting.force
def command(files: tuple[Path, ...], path: Path, force: bool) -> None:
    """Draft a script from session files or saved streams.

    Each FILE may be from any of the real CLIs. A replay of the draft runs no recorded command.
    """
    output.check_free(path, force)
    if path.resolve() in {file.resolve() for file in files}:
        raise EmulatorError(f"{path} is one of the files to import")
    drafting.write(sources.read(files), path, "these files hold no turn of a main agent, so nothing is written")
