"""`agentemu verify`."""

import json
import sys

import click

from emulators.cli import options, say
from emulators.harness import states
from emulators.report import junit, snapshot, verdict
from emulators.report.text import counted, escaped_json
from emulators.state import secrets
from emulators.state.journal import JournalReader


@click.command()
@options.state_for(help="The state folder to check. By default, that of the last run.")
@options.file("--snapshot", "stored", help="Also fail if the transcript differs from this file.")
@click.option("--update", is_flag=True, help="Write the snapshot instead of comparing with it.")
@options.exact
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@options.file("--junit", "junit_file", help="Also write the result to this file, as JUnit XML.")
def command(
    state: str | None, stored: str | None, update: bool, exact: bool, as_json: bool, junit_file: str | None
) -> None:
    """Check that a run went as its script says.

    Fails on a prompt that matched nothing, an entry never used, a call that went against its `expect`, a client that
    broke the protocol, an error in the script or one of its functions, or a transcript unlike its snapshot.
    """
    if update and not stored:
        raise click.UsageError("--update needs --snapshot FILE.")
    state = states.find(state)
    verifier = verdict.Verifier(state, strict=True, exact=exact)
    problems = verifier.problems()
    checks = {kind: name for kind, name in verdict.KINDS.items() if exact or kind != "unemulated"}
    for notice in verifier.notices():
        say(notice)
    if stored:
        problems += snapshot.check(state, stored, update=update, how="--update")
        checks["snapshot"] = "the transcript is like its snapshot"
    prompts = sum(event["event"] == "prompt" for event in JournalReader(state).events())
    if as_json:
        listed = [{"kind": one.kind, "message": one.message, **secrets.hidden(one.details)} for one in problems]
        result = {"ok": not problems, "prompts": prompts, "problems": listed}
        click.echo(escaped_json(json.dumps(result, ensure_ascii=False)).encode())
    else:
        for problem in problems:
            click.echo(f"{click.style(problem.kind, fg='red')}: {problem}")
        outcome = f"failed: {counted(len(problems), 'problem')} in" if problems else "ok:"
        click.echo(f"{outcome} {counted(prompts, 'prompt')}{f'; wrote {stored}' if update else ''}")
    if junit_file:
        options.write(junit_file, junit.render(checks, problems))
    sys.exit(1 if problems else 0)
