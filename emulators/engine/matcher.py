"""Matches prompts to the script's entries. Each use is claimed once across all processes of a state folder."""

import os

from emulators import files, jsontext
from emulators.engine.player import Player, rejection
from emulators.errors import ScriptError
from emulators.hints import Callable, CommandEvent, Entry, Mapping, PromptEvent, Step, Wait
from emulators.runtime import waiting
from emulators.script import match, source
from emulators.script.plan import Plan, label
from emulators.state import folder
from emulators.state.journal import Journal

#: The status of a command that no entry answers, as of one that is not found.
MISSED_STATUS = 127


class ScriptMatcher:
    """Finds the entry that answers each prompt.

    `python` is the interpreter that has the package's dependencies; None if this one has them.
    `env` is the CLI's environment, which tells whose function server to call.
    """

    def __init__(
        self, journal: Journal, script: str | None, python: str | None = None, env: Mapping[str, str] = os.environ
    ) -> None:
        self._env = env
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

    def place(self, step: Step, entry: Entry) -> str:
        """Where a step stands in the script, for a message."""
        path = self._plan.path if self._plan else "the script"
        if line := step.get("line") or entry.get("line"):
            return f"{path}:{line}"
        return label(entry) if "index" in entry else "the script"

    def command(self, argv: list[str]) -> Entry | None:
        """Journals a call of a program that the script stands in for, and returns the entry that answers it."""
        plan, arguments = self.plan(), " ".join(argv[1:])
        event: CommandEvent = {"event": "command", "argv": argv, "cwd": os.getcwd(), "status": MISSED_STATUS}
        with self.journal:
            for entry in plan.commands if plan else ():
                program, _, pattern = entry["run"].partition(" ")
                if program == argv[0] and match.globs(pattern or "*", arguments) and not self._used_up(entry):
                    event["status"], event["entry"], event["use"] = entry.get("status", 0), entry["index"], entry["id"]
                    self.journal.record(event)
                    return entry
            event["miss"] = True
            self.journal.record(event)
        return None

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

    def claim(self, request: match.PromptRequest, previous: Player | None = None, wait: Wait = waiting.wait) -> Player:
        """Journals the prompt and returns what answers it. What was left of `previous` is dropped."""
        if request.schema is None and request.prompt.rstrip().endswith(("}", "```")):
            from emulators.engine.answers import trailing

            request.schema = trailing(request.prompt)
        if previous is not None:
            if request.kind == "steer" and previous.answers_steering(request.prompt):
                self.record_prompt(request, previous.entry, used=False)
                return previous
            previous.close()
        if plan := self.plan():
            try:
                return self._player(plan, request, *self._take(plan, request), wait)
            except match.PatternTimeout as timeout:
                self._broken(f"{plan.path}:{timeout.entry['line']}: {timeout}")
        self.record_prompt(request, None)
        return Player({"steps": [self._unscripted(request)]}, request)

    def claim_if(self, request: match.PromptRequest, fits: Callable[[Entry], bool], wait: Wait) -> Player | None:
        """Like `claim`, but among the entries of `turns` that fit. If none answers, that is no miss."""
        if plan := self.plan():
            try:
                if taken := self._take_first(list(filter(fits, plan.turns)), request):
                    return self._player(plan, request, *taken, wait)
            except match.PatternTimeout as timeout:
                self._broken(f"{plan.path}:{timeout.entry['line']}: {timeout}")
        return None

    def _take_first(self, entries: list[Entry], request: match.PromptRequest) -> tuple[Entry, dict[str, str]] | None:
        while True:
            # Counts only grow, so one that is used up by an old tally stays so. Matching needs no lock.
            entry, groups = match.first((entry for entry in entries if not self._used_up(entry)), request)
            if entry is None:
                return None
            with self.journal:
                if not self._used_up(entry):
                    self.record_prompt(request, entry)
                    return entry, groups

    def _take(self, plan: Plan, request: match.PromptRequest) -> tuple[Entry, dict[str, str]]:
        """Journals the use of the entry that answers, and returns it with the groups of its `regex`."""
        if taken := self._take_first(plan.turns, request):
            return taken
        if plan.default is not None:
            # Its `when` is ignored, but its templates may name the groups.
            regex = plan.default.get("when", {}).get("regex")
            groups = (regex and next(match.search([plan.default], request.prompt))) or {}
            self.record_prompt(request, plan.default, used=False)
            return plan.default, groups
        from emulators.script import miss

        self.record_prompt(request, None, missed=plan)
        return {"steps": [rejection(miss.message(request.prompt))]}, {}

    def _player(
        self, plan: Plan, request: match.PromptRequest, entry: Entry, groups: dict[str, str], wait: Wait
    ) -> Player:
        def on_error(line: int, cause: str) -> str:
            message = f"{plan.path}:{line}: {cause}" if line else f"{plan.path}: {label(entry)}: {cause}"
            self.journal.record({"event": "error", "cli": request.cli, "session": request.session, "message": message})
            return f"agentemu: {message}"

        function = None
        if "call" in entry:
            from emulators.engine.functions import FunctionCall

            function = FunctionCall(entry["call"], plan.path, request, self.journal, self._python, self._env, wait)
        return Player(entry, request, function, groups, on_error)

    def _used_up(self, entry: Entry, prefix: str = "") -> bool:
        return entry["times"] is not None and self.journal.tally.uses.get(prefix + entry["id"], 0) >= entry["times"]

    def _unscripted(self, request: match.PromptRequest) -> Step:
        if self.error:
            return rejection(f"agentemu: {self.error}")
        if request.schema is None:
            return {"do": "say", "text": "ok"}
        from emulators.engine.answers import smallest

        return {"do": "answer", "value": smallest(request.schema)}

    def record_prompt(
        self, request: match.PromptRequest, entry: Entry | None, used: bool = True, missed: Plan | None = None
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
    identity = files.digest(
        jsontext.encode(jsontext.dumps([plan.path, *map(plan.data.get, ("digest", "files", "compiler"))]))
    )
    with journal:
        if journal.tally.plan != identity:
            try:
                source.pin(plan, journal.state)
            except OSError as error:
                raise folder.unusable(journal.state, error) from None
            journal.record({"event": "script", "path": plan.path, "plan": identity})
