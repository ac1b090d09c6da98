"""What went wrong in a run. `agentemu run` imports this, so it stays light."""

import os
import shlex
from collections.abc import Callable
from functools import cache

from emulators.dialects import spec
from emulators.errors import NotEmulated
from emulators.hints import CommandEvent, Event, ProblemEvent, PromptEvent, UnemulatedEvent
from emulators.registry import CLIS
from emulators.report.text import escaped, indented
from emulators.report.unused import EntryUses, place
from emulators.script import source
from emulators.script.match import globs
from emulators.script.plan import Plan
from emulators.state import folder, secrets
from emulators.state.journal import JournalReader

#: Each kind of problem, and what is true of a run that has none of it.
KINDS = {
    "miss": "every prompt matched an entry",
    "error": "the script and its functions ran without an error",
    "violation": "every client kept to the protocol",
    "unused": "every entry was used",
    "expectation": "every call went as its `expect` says",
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
    """Finds misses, errors and unmet expectations, and reads each event once.

    With `strict`, violations and entries never used are problems too, and with `exact`, what is not emulated.
    Only what the journal holds beyond the offset `since` is a problem, but a use counts wherever it is.
    """

    def __init__(self, state: str, *, strict: bool, since: int = 0, exact: bool = False) -> None:
        self._strict = strict
        self._exact = exact
        self._since = since
        self._reader = JournalReader(state, 0 if strict else since)
        self._found: list[Problem] = []
        self._errors: set[str] = set()
        self._unemulated: dict[tuple[str, str, str], Problem] = {}
        self._warnings: dict[str, None] = {}
        self._uses = EntryUses()
        #: The CLIs that played a `usage.cost`.
        self._costed: set[str] = set()
        #: The processes that `run` has stopped. What goes wrong in them afterwards is its doing.
        self._stopped: set[int] = set()
        #: A stop by a signal is journalled late, with the time of the signal.
        self._error_times: list[tuple[int, float, Problem]] = []

    def problems(self) -> list[Problem]:
        self._read()
        plan = source.pinned(folder.follow(self._reader.state)) if self._strict else None
        unused = [Problem("unused", message, **details) for message, details in self._uses.unused(plan)] if plan else []
        return [*self._found, *(self._unemulated.values() if self._exact else ()), *unused]

    def unemulated(self) -> list[Problem]:
        """Each thing that the run met and that is not emulated, once, whether it is a problem or not."""
        self._read()
        return list(self._unemulated.values())

    def warnings(self) -> list[str]:
        self._read()
        found = [*self._warnings, *_ignored_costs(self._reader.state, self._costed)]
        return [escaped(secrets.hidden(message)).replace("\n", " ") for message in found]

    def notices(self) -> list[str]:
        """The lines for all that is worth saying and is no problem. A mode that is not emulated is one, an error."""
        found = [] if self._exact else self.unemulated()
        lines = [str(one) for one in found if str(NotEmulated(str(one.details["what"]))) not in self._errors]
        return lines + [f"warning: {message}" for message in self.warnings()]

    def _read(self) -> None:
        script = cache(lambda: source.pinned(folder.follow(self._reader.state)))
        for event in self._reader.events():
            if self._strict:
                self._uses.add(event)
            if event["event"] == "stop":
                self._stopped |= {process["pid"] for process in event["running"]}
                late = [one for pid, time, one in self._error_times if pid in self._stopped and time >= event["time"]]
                self._found = [one for one in self._found if one not in late]
            elif event["event"] == "start":
                self._stopped.discard(event["pid"])
            if self._reader.offset > self._since and event["pid"] not in self._stopped:
                self._judge(event, script)

    def _judge(self, event: Event, script: Callable[[], Plan | None]) -> None:
        cli = event["cli"]
        if event["event"] == "prompt" and event.get("miss"):
            self._found.append(_miss(event, script()))
        elif event["event"] == "command" and event.get("miss"):
            self._found.append(_missed_command(event, script()))
        elif event["event"] == "error" and event["message"] not in self._errors:  # each process reports it
            self._errors.add(event["message"])
            self._found.append(Problem("error", indented(secrets.hidden(error_text(event).rstrip()), "    "), cli=cli))
            self._error_times.append((event["pid"], event["time"], self._found[-1]))
        elif event["event"] == "violation" and self._strict:
            message = f"the client of {cli} broke the protocol: {event['message']}"
            self._found.append(Problem("violation", indented(message, "    "), cli=cli))
        elif event["event"] == "expectation":
            details = {"session": event["session"], "expected": event["expected"], "got": event["got"]}
            self._found.append(
                Problem("expectation", indented(f"{event['message']} (on {cli})", "    "), cli=cli, **details)
            )
        elif event["event"] == "warning":
            self._warnings[f"{event['message']} (on {cli})"] = None
        elif event["event"] == "end" and event["usage"].get("cost") is not None:
            self._costed.add(cli)
        elif event["event"] == "unemulated":
            what, where = event["what"], event["where"]
            message = escaped(f"not emulated on {cli}: {unemulated_text(event)}").replace("\n", " ")
            self._unemulated[cli, what, where] = Problem("unemulated", message, cli=cli, what=what, where=where)


def problems(state: str, *, strict: bool, since: int = 0) -> list[Problem]:
    return Verifier(state, strict=strict, since=since).problems()


def error_text(event: ProblemEvent) -> str:
    return event["message"] + "\n" + event.get("traceback", "")


def unemulated_text(event: UnemulatedEvent) -> str:
    return event["what"] if event["what"].endswith(event["where"]) else f"{event['what']}, in {event['where']}"


def _miss(event: PromptEvent, plan: Plan | None) -> Problem:
    prompt = indented(secrets.hidden(event["prompt"]), "    ")
    message = f"no script entry matches this prompt to {event['cli']}:\n    {prompt}\n  "
    if nearest := event.get("nearest"):
        message += indented(f"nearest: {nearest['label']}{place(plan, nearest['line'])}: {nearest['why']}", "    ")
    else:
        message += "the script has no entries"
    return Problem("miss", message, cli=event["cli"], session=event["session"], prompt=event["prompt"], nearest=nearest)


def _missed_command(event: CommandEvent, plan: Plan | None) -> Problem:
    lines = [f"no entry of `commands` answers this call: {shlex.join(event['argv'])}"]
    for entry in plan.commands if plan else ():
        program, _, pattern = entry["run"].partition(" ")
        if program == event["argv"][0]:
            why = "is used up" if globs(pattern or "*", " ".join(event["argv"][1:])) else f"wants `{entry['run']}`"
            lines.append(f"commands[{entry['index']}]{place(plan, entry['line'])} {why}")
    return Problem("miss", indented("\n".join(lines[:10]), "  "), cli=event["cli"], argv=event["argv"])


def _ignored_costs(state: str, clis: set[str]) -> list[str]:
    advice = "so set `usage.input` and `usage.output` to reach a cost"
    if clis and os.path.isdir(os.path.join(state, "homes", "hmz", "epics")):  # where hmz records its runs
        return [f"hmz ignores `usage.cost` and prices the tokens itself, {advice}"]
    silent = [cli for cli in sorted(clis) if cli in CLIS and not spec(cli).reports_cost]
    return [f"{cli} never reports `usage.cost`. Its client has to price the tokens, {advice}" for cli in silent]
