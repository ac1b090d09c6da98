"""The journal's events for how a hook or a call went, with a warning where the script's author should know."""

from emulators.engine.events import HookDetails, ToolOutcome
from emulators.hints import Event, Expected, HookDecision, HookEvent, Iterator, Step
from emulators.state import secrets

JOURNALLED_OUTPUT = 16_384
QUOTED = 200


def cut(output: str) -> str:
    if len(output) > JOURNALLED_OUTPUT:
        secrets.notice(output)
    return output[:JOURNALLED_OUTPUT]


def hook_events(
    hook: str, decision: HookDecision, reason: str, ran: HookDetails | None, outranked: bool
) -> Iterator[Event]:
    ran = ran or HookDetails("", None)
    event: HookEvent = {
        "event": "hook",
        "hook": hook,
        "decision": decision,
        "reason": reason,
        "command": ran.command,
        "input": ran.input,
        "status": ran.status,
        "stdout": cut(ran.stdout),
        "stderr": cut(ran.stderr),
    }
    if outranked:
        event["outranked"] = True
    if ran.problem:
        event["problem"] = ran.problem
    yield event
    if ran.problem:
        message = f"the {hook} hook `{_line(ran.command, 0)}` {ran.problem}"
        yield {"event": "warning", "message": f"{message}: {_line(ran.stderr, -1)}".removesuffix(": ")}


def unexpected(step: Step, outcome: ToolOutcome, place: str, handled: bool) -> Event | None:
    """The event for a call that went otherwise than its `expect`, or that went wrong with nothing to handle it."""
    got: Expected = "refused" if not outcome.allowed else "failed" if outcome.failed else "ok"
    went = {"ok": "succeeded", "refused": "was refused", "failed": "failed"}[got]
    message = f"{place}: {quoted(step)} {went}"
    why = "" if got == "ok" or not outcome.output.strip() else f": {_line(outcome.output, 0, -1)}"
    if expected := step.get("expect"):
        message += f", but the script has `expect: {expected}`{why}"
        return (
            None if got == expected else {"event": "expectation", "message": message, "expected": expected, "got": got}
        )
    if got == "ok" or handled or f"if_{got}" in step or (got == "failed" and step.get("failed")):
        return None
    return {"event": "warning", "message": f"{message}, and has no `expect` or `if_{got}`{why}"}


def quoted(step: Step) -> str:
    subject = step.get("command") or step.get("path") or step.get("name") or step.get("question") or ""
    return f"`{step['do']}: {_line(subject, 0)}`"


def _line(text: str, *indexes: int) -> str:
    """These lines of the text, each cut short."""
    lines = [line.strip() for line in secrets.hidden(text).strip().splitlines()] or [""]
    return " ... ".join(dict.fromkeys(lines[index][:QUOTED] for index in indexes))
