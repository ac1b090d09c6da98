"""What `record` and `import` share."""

from __future__ import annotations

from pathlib import Path

import click

from emulators.cli import say
from emulators.errors import EmulatorError, ScriptError
from emulators.real.drafts import draft, output
from emulators.real.drafts.take import Take
from emulators.script import compiler

target = click.option(
    "-o",
    "--output",
    "path",
    metavar="SCRIPT",
    required=True,
    type=click.Path(path_type=Path),
    help="The YAML file to write.",
)
force = click.option("--force", is_flag=True, help="Replace SCRIPT if it exists.")


def write(take: Take, path: Path, if_empty: str) -> None:
    """Writes the draft, and says all that was left out of it or changed."""
    turns = draft.turns_of(take)
    script = draft.Draft(take, turns).script
    for note, count in take.notes.items():
        say(f"{note}: {count}")
    if not turns:
        raise EmulatorError(if_empty)
    output.save(script, path)
    say(f"drafted {len(turns)} turn{'s' * (len(turns) != 1)} in {path}")
    try:
        compiler.load(str(path))
    except ScriptError as error:
        raise EmulatorError(f"the draft needs an edit before it can be played: {error}") from None
