"""What `record` and `import` share."""

from pathlib import Path

import click

from emulators.cli import say
from emulators.errors import EmulatorError, ScriptError
from emulators.real.drafts import draft, output
from emulators.real.drafts.recorded import RecordedRun
from emulators.report.text import counted
from emulators.script import compiler, source
from emulators.types import Json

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


def write(run: RecordedRun, path: Path, if_empty: str) -> None:
    """Writes the draft, and says all that was left out of it or changed."""
    turns = draft.turns_of(run)
    script = draft.Draft(run, turns).script
    for note, count in run.notes.items():
        say(f"{note}: {count}")
    if not turns:
        raise EmulatorError(if_empty)
    output.save(script, path)
    say(f"drafted {counted(len(turns), 'turn')} in {path}")
    try:
        _check(script, path)
    except ScriptError as error:
        raise EmulatorError(f"the draft needs an edit before it can be played: {error}") from None


def _check(script: Json, path: Path) -> None:
    """Raises ScriptError. The file is parsed only to give an error its line."""
    source.read_script(str(path))  # checks its size
    try:
        compiler.compile_value(script, folder=str(path.parent), origin=str(path))
    except ScriptError:
        compiler.compile_script(str(path))
