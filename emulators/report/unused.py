"""Finds the entries that were never used, and why."""

from contextlib import suppress

from emulators.hints import Entry, Event, Iterator, Json, PromptEvent, When
from emulators.report.text import indented
from emulators.script import match
from emulators.script.plan import Plan, label
from emulators.state import secrets

#: Each unused entry is tried on each prompt, so only so many of both are.
PROMPTS_TRIED, ENTRIES_EXPLAINED = 2000, 20
QUOTED = 200


class EntryUses:
    def __init__(self) -> None:
        self._used: set[str | None] = set()
        #: Each prompt that an entry of `turns` took, and that entry's id.
        self._taken: list[tuple[match.PromptRequest, str]] = []
        self._argv: dict[int, list[str]] = {}
        self._sessions: dict[str | None, tuple[str, bool]] = {}

    def add(self, event: Event) -> None:
        if event["event"] == "prompt" or event["event"] == "opening" or event["event"] == "command":
            self._used.add(event.get("use"))
        if len(self._taken) >= PROMPTS_TRIED:
            return
        if event["event"] == "start":
            self._argv[event["pid"]] = event["argv"]
        elif event["event"] == "session":
            self._sessions[event["session"]] = event["cwd"], bool(event.get("resumed") or event.get("forked_from"))
        elif event["event"] == "prompt" and "use" in event:
            self._taken.append((self._request(event), event["use"]))

    def unused(self, plan: Plan) -> Iterator[tuple[str, Json]]:
        """The message and the details for each."""
        sections = (("turns", "", plan.turns), ("start", "start:", plan.start), ("commands", "", plan.commands))
        for section, prefix, entries in sections:
            unused = [one for one in entries if prefix + one["id"] not in self._used and not one.get("optional")]
            for rank, entry in enumerate(unused):
                name = label(entry).replace("turns", section, 1)
                message = f"{name}{place(plan, entry['line'])} was never used{_conditions(entry)}"
                if section == "turns" and rank < ENTRIES_EXPLAINED:
                    message += self._taken_by_earlier(entry, plan)
                yield (
                    indented(message, "    "),
                    {"section": section, "entry": entry["index"], "line": entry["line"] or None},
                )

    def _taken_by_earlier(self, entry: Entry, plan: Plan) -> str:
        earlier = {one["id"]: one for one in plan.turns[: plan.turns.index(entry)]}
        # The journal has no environment and no context. An entry that wants one is tried without that condition.
        when: When = entry.get("when", {}).copy()
        when.pop("env", None)
        when.pop("context", None)
        with suppress(match.PatternTimeout):
            for request, use in self._taken:
                other = earlier.get(use)
                # Entries with equal conditions are meant to be taken in turn.
                in_turn = other and other.get("when") == entry.get("when") and other["times"] is not None
                if other and not in_turn and match.first([{"when": when}], request)[0]:
                    prompt = secrets.hidden(request.prompt)
                    quoted = prompt if len(prompt) <= QUOTED else f"{prompt[:QUOTED]}..."
                    return f"\n{label(other)}{place(plan, other['line'])} comes first, and took its prompt: {quoted}"
        return ""

    def _request(self, event: PromptEvent) -> match.PromptRequest:
        cwd, resumed = self._sessions.get(event["session"], ("", False))
        return match.PromptRequest(
            event["prompt"],
            event["cli"],
            cwd=cwd,
            model=event["model"],
            effort=event["effort"],
            read_only=event["read_only"],
            system=event["system"],
            schema={} if event["schema"] else None,
            turn=event["turn"],
            resumed=resumed,
            argv=self._argv.get(event["pid"], ()),
            env={},
        )


def place(plan: Plan | None, line: int) -> str:
    """Nothing for a script that was given as a mapping, which has no lines."""
    return f" ({plan.path if plan else 'the script'}:{line})" if line else ""


def _conditions(entry: Entry) -> str:
    if "run" in entry:
        return f"; it waits for `{entry['run']}`"
    wants = [f"{key}: {_shown(key, wanted)!r}" for key, wanted in entry.get("when", {}).items()]
    return f"; it waits for {', '.join(wants)}" if wants else ""


def _shown(key: str, wanted: object) -> object:
    if isinstance(wanted, dict) and key in ("regex", "not"):
        return wanted["pattern"] if key == "regex" else {inner: _shown(inner, value) for inner, value in wanted.items()}
    return wanted
