"""Matches prompts to the script's entries. Each use is claimed once across all processes of a state folder."""

from __future__ import annotations

from emulators import files, jsontext
from emulators.engine.player import Player
from emulators.errors import ScriptError
from emulators.runtime import waiting
from emulators.script import match, source
from emulators.state import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.runtime.waiting import Wait
    from emulators.script.plan import Plan
    from emulators.state.events import PromptEvent
    from emulators.state.journal import Journal
    from emulators.types import Entry, Step


def rejection(message: str) -> Step:
    """The step that fails a turn as a request that was rejected for good."""
    return {"do": "fail", "kind": "rejected", "message": message}


class ScriptMatcher:
    """`python` is the interpreter that has the package's dependencies; None if this one has them."""

    def __init__(self, journal: Journal, script: str | None, python: str | None = None) -> None:
        self.journal = journal
        self._python = python
        self._source = source.PlanSource(script, journal.state, python) if script else None
        self._plan: Plan | None = None
        #: Why the script cannot be played, for as long as it cannot.
        self.error: str | None = None

    @property
    def pace(self) -> float | None:
        return self._plan.pace if self._plan else None

    def plan(self) -> Plan | None:
        """The script as it is now; None if there is none, or if it is wrong (see `error`)."""
        if self._source is None:
            return None
        try:
            plan = self._source.current()
        except ScriptError as error:
            self._broken(str(error))
            return None
        self.error = None
        if plan is not self._plan:
            pin(plan, self.journal)
            self._plan = plan
        return plan

    def opening(self, cli: str) -> Entry | None:
        """Takes the `start` entry, if any, that a new process of this CLI plays."""
        for entry in self._plan.start if self._plan else ():
            if cli in entry.get("when", {}).get("cli", [cli]):
                with self.journal:
                    if not self._used_up(entry, "start:"):
                        self.journal.record(
                            {"event": "opening", "cli": cli, "entry": entry["index"], "use": f"start:{entry['id']}"}
                        )
                        return entry
        return None

    def claim(self, request: match.Request, previous: Player | None = None, wait: Wait = waiting.wait) -> Player:
        """Journals the prompt and returns what answers it. What was left of `previous` is dropped."""
        if request.schema is None and request.prompt.rstrip().endswith(("}", "```")):
            from emulators.engine.answers import trailing

            request.schema = trailing(request.prompt)
        if previous is not None:
            if request.kind == "steer" and previous.answers_steering(request.prompt):
                self.record_prompt(request, previous.entry, used=False)
                return previous
            previous.close()
        plan = self.plan()
        try:
            entry = self._take(plan, request) if plan else None
        except match.RunawayPattern as runaway:
            assert plan is not None
            line = next(
                e["line"] for e in plan.turns if e.get("when", {}).get("regex", {}).get("pattern") == str(runaway)
            )
            self._broken(
                f"{plan.path}:{line}: when.regex ran for {match.REGEX_SECONDS} s without an answer; simplify it"
            )
            entry = None
        if entry is None:
            self.record_prompt(request, None)
            return Player({"steps": [self._unscripted(request)]}, request)
        if "call" not in entry:
            return Player(entry, request)
        from emulators.engine.functions import Function

        assert plan is not None
        return Player(entry, request, Function(entry["call"], plan.path, request, self.journal, self._python, wait))

    def _take(self, plan: Plan, request: match.Request) -> Entry:
        for entry in plan.turns:
            # Counts only grow, so one that is used up by an old tally stays so. Matching needs no lock.
            if not self._used_up(entry) and match.holds(entry, request):
                with self.journal:
                    if not self._used_up(entry):
                        self.record_prompt(request, entry)
                        return entry
        if plan.default is not None:
            self.record_prompt(request, plan.default, used=False)
            return plan.default
        from emulators.script import miss

        self.record_prompt(request, None, missed=plan)
        return {"steps": [rejection(miss.message(request.prompt))]}

    def _used_up(self, entry: Entry, prefix: str = "") -> bool:
        return entry["times"] is not None and self.journal.tally.uses.get(prefix + entry["id"], 0) >= entry["times"]

    def _unscripted(self, request: match.Request) -> Step:
        if self.error:
            return rejection(f"agentemu: {self.error}")
        if request.schema is None:
            return {"do": "say", "text": "ok"}
        from emulators.engine.answers import smallest

        return {"do": "answer", "value": smallest(request.schema)}

    def record_prompt(
        self, request: match.Request, entry: Entry | None, used: bool = True, missed: Plan | None = None
    ) -> None:
        """`missed` is the plan in which no entry matched."""
        event: PromptEvent = {
            "event": "prompt",
            "prompt": request.prompt,
            "cli": request.cli,
            "session": request.session,
            "model": request.model,
            "effort": request.effort,
            "read_only": request.read_only,
            "system": request.system,
            "schema": request.schema is not None,
            "turn": request.turn,
            "kind": request.kind,
            "entry": entry["index"] if entry else None,
        }
        if entry and "name" in entry:
            event["name"] = entry["name"]
        if entry and used:
            event["use"] = entry["id"]
        if missed:
            from emulators.script import miss

            event["miss"], event["nearest"] = True, miss.nearest(missed, request)
        self.journal.record(event)

    def _broken(self, message: str) -> None:
        if message != self.error:
            self.error = message
            self.journal.record({"event": "error", "message": message})


def pin(plan: Plan, journal: Journal) -> None:
    """Keeps the plan in the state folder, unless it is there already."""
    identity = files.digest(jsontext.encode(jsontext.dumps([plan.path, plan.data["digest"], plan.data["files"]])))
    with journal:
        if journal.tally.plan != identity:
            try:
                source.pin(plan, journal.state)
            except OSError as error:
                raise folder.unusable(journal.state, error) from None
            journal.record({"event": "script", "path": plan.path, "plan": identity})
