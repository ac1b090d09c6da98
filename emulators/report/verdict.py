"""What went wrong in a run. `agentemu run` imports this, so it stays light."""

from __future__ import annotations

from emulators.report.text import indented
from emulators.script import source
from emulators.script.plan import label
from emulators.state import folder
from emulators.state.journal import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from emulators.script.plan import Plan
    from emulators.types import Entry, Json

#: Each kind of problem, and what holds of a run that has none of it.
KINDS = {
    "miss": "every prompt matched an entry",
    "error": "the script and its functions ran without an error",
    "violation": "every client kept to the protocol",
    "unused": "every entry was used",
}


class Problem:
    """`kind` is "miss", "error", "violation", "unused" or "snapshot"; `message` is safe to print."""

    def __init__(self, kind: str, message: str, **details: object) -> None:
        self.kind = kind
        self.message = message
        #: The same facts for a program, such as a miss's `prompt` and `nearest`.
        self.details = details

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Problem({self.kind!r}, {self.message!r})"


def problems(state: str, *, strict: bool, since: int = 0) -> list[Problem]:
    """Misses and errors; with `strict`, also violations and entries never used.

    Only what the journal holds beyond the offset `since` is a problem, but a use counts wherever it is.
    """
    reader = Reader(state)
    reader.offset = 0 if strict else since
    found: list[Problem] = []
    used: set[str] = set()
    errors: set[str] = set()
    script = ""
    for event in reader.events():
        kind = event["event"]
        if "use" in event:
            used.add(event["use"])
        if reader.offset <= since:
            continue
        if event.get("miss"):
            script = script or _script(state)
            found.append(_miss(event, script))
        elif kind == "error" and event["message"] not in errors:  # every process reports a broken script
            errors.add(event["message"])
            found.append(_error(event))
        elif kind == "violation" and strict:
            message = f"the client of {event['cli']} broke the protocol: {event['message']}"
            found.append(Problem("violation", indented(message, "    "), cli=event["cli"]))
    if strict and (plan := source.pinned(folder.follow(state))):
        found += _unused(plan, used)
    return found


def _script(state: str) -> str:
    plan = source.pinned(folder.follow(state))
    return plan.path if plan else "the script"


def _where(script: str, line: int) -> str:
    """Nothing for a script that was given as a mapping, which has no lines."""
    return f" ({script}:{line})" if line else ""


def _miss(event: Json, script: str) -> Problem:
    prompt = indented(event["prompt"], "    ")
    message = f"no script entry matches this prompt to {event['cli']}:\n    {prompt}\n  "
    if nearest := event.get("nearest"):
        message += indented(f"nearest: {nearest['label']}{_where(script, nearest['line'])}: {nearest['why']}", "    ")
    else:
        message += "the script has no entries"
    return Problem("miss", message, **{key: event.get(key) for key in ("cli", "session", "prompt", "nearest")})


def _error(event: Json) -> Problem:
    text = f"{event['message']}\n{event.get('traceback', '')}".rstrip()
    return Problem("error", indented(text, "    "), cli=event["cli"])


def _unused(plan: Plan, used: set[str]) -> Iterator[Problem]:
    for section, prefix, entries in (("turns", "", plan.turns), ("start", "start:", plan.start)):
        for entry in entries:
            if prefix + entry["id"] not in used and not entry.get("optional"):
                name = label(entry).replace("turns", section, 1)
                message = f"{name}{_where(plan.path, entry['line'])} was never used{_wanting(entry)}"
                details = {"section": section, "entry": entry["index"], "line": entry["line"] or None}
                yield Problem("unused", indented(message, "    "), **details)


def _wanting(entry: Entry) -> str:
    when = entry.get("when", {})
    wants = [f"{key}: {wanted['pattern'] if isinstance(wanted, dict) else wanted!r}" for key, wanted in when.items()]
    return f"; it waits for {', '.join(wants)}" if wants else ""
