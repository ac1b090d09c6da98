"""`agentemu explain`."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import click

from emulators import files
from emulators.cli import say
from emulators.dialects import spec
from emulators.engine.tools import VERDICT_ONLY
from emulators.errors import EmulatorError
from emulators.harness import states
from emulators.harness.copies import WorkingCopy
from emulators.harness.harness import Harness
from emulators.registry import CLIS
from emulators.report import explanation
from emulators.report.text import escaped_json
from emulators.report.verdict import Verifier
from emulators.state import secrets
from emulators.state.journal import JournalReader
from emulators.types import Json

NO_VERDICT = 2
TIMEOUT_SECONDS = 900


@click.command()
@click.argument("cli", metavar="CLI", type=click.Choice([cli for cli in CLIS if spec(cli).one_shot]))
@click.option("--shell", metavar="CMD", help="Ask about running this command.")
@click.option("--write", metavar="PATH", help="Ask about writing this file.")
@click.option("--content", metavar="TEXT", default="", help="What --write would write.")
@click.option("--read", metavar="PATH", help="Ask about reading this file.")
@click.option("--prompt", metavar="TEXT", help="Ask about sending this prompt.")
@click.option("--trusted", is_flag=True, help="As if the user had already trusted this folder.")
@click.option("--real", is_flag=True, help="Ask the installed real CLI.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as one JSON object.")
@click.argument("flags", metavar="[-- FLAGS]", nargs=-1, type=click.UNPROCESSED)
def command(
    cli: str, content: str, trusted: bool, real: bool, as_json: bool, flags: tuple[str, ...], **subjects: str | None
) -> None:
    """Say whether this folder's hooks and rules would let a call or a prompt through, and why.

    The hooks run, and the call is never made. FLAGS are given to the CLI. Exits 0 if it is allowed, 1 if it is refused,
    and 2 if there is no verdict.
    """
    given = [(kind, text) for kind, text in subjects.items() if text]
    if len(given) != 1:
        raise click.UsageError("Give one of --shell, --write, --read and --prompt.")
    ((kind, text),) = given
    try:
        answer = secrets.hidden(_ask(cli, flags, kind, text, content, trusted=trusted, real=real))
    except EmulatorError as error:
        say(error)
        sys.exit(NO_VERDICT)
    click.echo(escaped_json(json.dumps(answer, ensure_ascii=False)) if as_json else explanation.text(answer))
    sys.exit(0 if answer["allowed"] else 1)


def _ask(cli: str, flags: tuple[str, ...], kind: str, text: str, content: str, *, trusted: bool, real: bool) -> Json:
    with ExitStack() as stack:
        cwd = Path.cwd()
        if real and kind == "write":  # a real CLI cannot be kept from writing, so it writes in a copy
            copy = WorkingCopy()
            top, inside = stack.enter_context(copy.made())
            if not (target := (cwd / files.expand_home(text)).resolve()).is_relative_to(copy.original):
                raise EmulatorError(f"the real {cli} would write {target}; only a file in {copy.original} can be tried")
            cwd, text = inside, str(top / target.relative_to(copy.original)) if os.path.isabs(text) else text
        harness = stack.enter_context(Harness(real=real))
        states.remember(harness.folder)
        steps = [*_steps(kind, text, content, real), {"say": "Done."}]
        script = {"trusted": trusted, "turns": [{"steps": steps}], "default": {"reply": "Done."}}
        files.replace(path := os.path.join(harness.tmp, "explain.json"), json.dumps(script).encode())
        harness.load(path)
        if real:
            from emulators.real.serve import serve

            stack.enter_context(serve(harness))
        done = _run(
            [harness.path(cli), *(spec(cli).one_shot or ()), *flags],
            text if kind == "prompt" else "Go on.",
            cwd,
            harness,
        )
        stack.close()
    verifier = Verifier(harness.folder, strict=False)
    for problem in verifier.problems():
        raise EmulatorError(str(problem))
    for notice in verifier.unemulated():
        say(notice)
    if answer := explanation.of(list(JournalReader(harness.folder).events()), kind):
        return answer | {"unemulated": [one.details for one in verifier.unemulated()]}
    raise EmulatorError(f"{cli} ended with status {done.returncode} before it came to a verdict\n{done.stderr}".strip())


def _steps(kind: str, text: str, content: str, real: bool) -> Iterator[Json]:
    """With `output`, a call is offered to the hooks and rules but not made."""
    if kind != "prompt":
        step = {"write": {"path": text, "content": content}} if kind == "write" else {kind: text}
        yield step if real and kind != "shell" else step | {"output": ""}
    elif not real:
        yield {"exit": 0}


def _run(argv: list[str], prompt: str, cwd: Path, harness: Harness) -> subprocess.CompletedProcess[str]:
    env = harness.env | {"PWD": str(cwd), VERDICT_ONLY: "1"}
    try:
        return subprocess.run(
            argv, input=prompt, cwd=cwd, env=env, capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise EmulatorError(f"there was no verdict within {TIMEOUT_SECONDS} s") from None
    finally:
        harness.stop()
