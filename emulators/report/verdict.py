"""What went wrong in a run. `agentemu run` imports this, so it stays light."""

from emulators.errors import NotEmulated
from emulators.hints import Entry, Iterator, ProblemEvent, PromptEvent, UnemulatedEvent
from emulators.report.text import escaped, indented
from emulators.script import source
from emulators.script.plan import Plan, label
from emulators.state import folder, secrets
from emulators.state.journal import JournalReader

#: Each kind of problem, and what is true of a run that has none of it.
KINDS = {
    "miss": "every prompt matched an entry",
    "error": "the script and its functions ran without an error",
    "violation": "every client kept to the protocol",
    "unused": "every entry was used",
    "unemulated": "all that the run met is emulated",
}


class Problem:
    """`kind` is one of `KINDS`, or "snapshot"; `message` is safe to print."""

    def __init__(self, kind: str, message: str, **details: object) -> None:
        self.kind = kind
        self.message: str = secrets.hidden(message)
        #: The same facts for a program, such as a miss's `prompt` and `nearest`.
        self.details = details

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Problem({self.kind!r}, {self.message!r})"


class Verifier:
    """Finds misses and errors; with `strict`, also violations and entries never used. It reads each event once.

    With `exact`, what is not emulated is a problem too.
    Only what the journal holds beyond the offset `since` is a problem, but a use counts wherever it is.
    """

    def __init__(self, state: str, *, strict: bool, since: int = 0, exact: bool = False) -> None:
        self._strict = strict
        self._exact = exact
        self._since = since
        self._reader = JournalReader(state, 0 if strict else since)
        self._found: list[Problem] = []
        self._used: set[str | None] = set()
        self._errors: set[str] = set()
        self._unemulated: dict[tuple[str, str, str], Problem] = {}

    def problems(self) -> list[Problem]:
        self._read()
        plan = source.pinned(folder.follow(self._reader.state)) if self._strict else None
        unemulated = self._unemulated.values() if self._exact else ()
        return [*self._found, *unemulated, *(_unused(plan, self._used) if plan else ())]

    def unemulated(self) -> list[Problem]:
        """Each thing that the run met and that is not emulated, once, whether it is a problem or not."""
        self._read()
        return list(self._unemulated.values())

    def notices(self) -> list[Problem]:
        """What is not emulated and is not among the problems. A mode that ended its process is, as an error."""
        found = [] if self._exact else self.unemulated()
        return [one for one in found if str(NotEmulated(str(one.details["what"]))) not in self._errors]

    def _read(self) -> None:
        state, script = self._reader.state, ""
        for event in self._reader.events():
            if event["event"] == "prompt" or event["event"] == "opening":
                self._used.add(event.get("use"))
            if self._reader.offset <= self._since:
                continue
            if event["event"] == "prompt" and event.get("miss"):
                script = script or _script(state)
                self._found.append(_miss(event, script))
            elif event["event"] == "error" and event["message"] not in self._errors:  # each process reports it
                self._errors.add(event["message"])
                message = secrets.hidden(error_text(event).rstrip())
                self._found.append(Problem("error", indented(message, "    "), cli=event["cli"]))
            elif event["event"] == "violation" and self._strict:
                message = f"the client of {event['cli']} broke the protocol: {event['message']}"
                self._found.append(Problem("violation", indented(message, "    "), cli=event["cli"]))
            elif event["event"] == "unemulated":
                cli, what, where = event["cli"], event["what"], event["where"]
                message = escaped(f"not emulated: {cli}'s {unemulated_text(event)}").replace("\n", " ")
                self._unemulated[cli, what, where] = Problem("unemulated", message, cli=cli, what=what, where=where)


def error_text(event: ProblemEvent) -> str:
    return event["message"] + "\n" + event.get("traceback", "")


def unemulated_text(event: UnemulatedEvent) -> str:
    return event["what"] if event["what"].endswith(event["where"]) else f"{event['what']}, in {event['where']}"


def _script(state: str) -> str:
    plan = source.pinned(folder.follow(state))
    return plan.path if plan else "the script"


def _where(script: str, line: int) -> str:
    """Nothing for a script that was given as a mapping, which has no lines."""
    return f" ({script}:{line})" if line else ""


def _miss(event: PromptEvent, script: str) -> Problem:
    prompt = indented(secrets.hidden(event["prompt"]), "    ")
    message = f"no script entry matches this prompt to {event['cli']}:\n    {prompt}\n  "
    if nearest := event.get("nearest"):
        message += indented(f"nearest: {nearest['label']}{_where(script, nearest['line'])}: {nearest['why']}", "    ")
    else:
        message += "the script has no entries"
    return Problem("miss", message, cli=event["cli"], session=event["session"], prompt=event["prompt"], nearest=nearest)


def _unused(plan: Plan, used: set[str | None]) -> Iterator[Problem]:
    for section, prefix, entries in (("turns", "", plan.turns), ("start", "start:", plan.start)):
        for entry in entries:
            if prefix + entry["id"] not in used and not entry.get("optional"):
                name = label(entry).replace("turns", section, 1)
                message = f"{name}{_where(plan.path, entry['line'])} was never used{_conditions(entry)}"
                details = {"section": section, "entry": entry["index"], "line": entry["line"] or None}
                yield Problem("unused", indented(message, "    "), **details)


def _conditions(entry: Entry) -> str:
    when = entry.get("when", {})
    wants = [f"{key}: {wanted['pattern'] if isinstance(wanted, dict) else wanted!r}" for key, wanted in when.items()]
    return f"; it waits for {', '.join(wants)}" if wants else ""
