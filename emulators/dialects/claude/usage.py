"""What is counted for a `result`: a turn's own record, and the conversation's tokens and cost."""

from _thread import allocate_lock

from emulators.dialects.claude import models, settings
from emulators.engine.events import Call, Usage
from emulators.hints import Json
from emulators.toolkit import prices

STORED_COUNTS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "costUSD")
UNUSED_COUNTS = ("thinkingTokens", "cacheCreationEphemeral5mInputTokens", "cacheCreationEphemeral1hInputTokens")


class TurnRecord:
    """What has happened so far in one turn, its subagents included."""

    def __init__(self, began: int, prompt_id: str) -> None:
        self.began, self.prompt_id = began, prompt_id
        #: Counts the prompt, each tool result, and each message that the CLI fed back.
        self.num_turns = 1
        self.usage = Usage()
        self.stop_reason: str | None = None
        self.message_ids: list[str] = []
        #: The time and the usage of the model's first message.
        self.first_message: tuple[int, Usage] | None = None
        #: The uuids that the client gave the prompts that opened the turn, and those that joined it.
        self.opening_uuids: list[str] = []
        self.joined_uuids: list[str] = []
        self.calls: list[Call] = []
        self.denied: list[Call] = []
        #: The structured answer that was accepted, and how many failed validation.
        self.answer: Call | None = None
        self.invalid_answers = 0
        #: How often Stop hooks have blocked, and whether the client has been told of a problem with one.
        self.stop_blocks, self.stop_hook_reported = 0, False
        self.reminded_of_schema = False
        #: What Interrupt hooks are told, if the turn is interrupted.
        self.interrupted_by: Json = {"source": "user", "reason": "stop", "via": "client"}
        #: Whether a prompt with the priority `now` ends the turn.
        self.overtaken = False
        #: The notices about interrupted subagents, which are sent after that of the interrupt itself.
        self.delayed_notices: list[tuple[str, Json]] = []
        #: The result's own fields for a turn that did not simply complete, and what the text format prints then.
        self.ending: Json = {}
        self.error_text: str | None = None
        #: The result's field that says what started a turn, if the client did not.
        self.origin: Json = {}
        #: The id that MessageDisplay hooks know the turn by, and what they have shown in place of its last text.
        self.id = ""
        self.displayed: str | None = None
        #: Whether its prompt names a skill.
        self.is_command = False
        #: That skill, if it runs in a subagent.
        self.forked_skill: object = None

    def prompt_ids(self) -> Json:
        """The fields that name the client's prompts: the one that stands for them all, and the list."""
        uuids = self.opening_uuids + self.joined_uuids
        lead = self.opening_uuids[-1:] or uuids[:1]
        return {"user_message_uuid": lead[0], "user_message_uuids": uuids} if uuids else {}

    def fail(self, subtype: str, reason: str, error: str, text: str) -> None:
        self.ending = {"subtype": subtype, "is_error": True, "terminal_reason": reason, "errors": [error]}
        self.error_text = text


class Totals:
    """A conversation's running totals. Those by model carry on through resumes and forks."""

    def __init__(self, began: int) -> None:
        self.began = began
        #: Subagents add on their own threads. `add` replaces the tables, so that another thread may iterate over one.
        self._lock = allocate_lock()
        self.by_model: dict[str, Usage] = {}
        self.since_last_result: dict[str, Usage] = {}
        #: The dollars that this process has spent on each model. A budget limits their sum.
        self.spent: dict[str, float] = {}
        #: The size of the latest request and its answer.
        self.context_tokens = 0
        self.changed_lines = {"+": 0, "-": 0}
        self.requests = 0
        self.results = self.safety_stops = 0
        self.tools_used: set[str] = set()
        self.subagents: Json = {
            **dict.fromkeys(("spawned", "spawned_by_subagents", "started_in_background", "completed", "failed"), 0),
            "max_depth": 0,
            "requested": {"background": 0, "foreground": 0, "unset": 0},
            "killed": {"parent": 0, "user": 0, "system": 0},
            "refused": {"depth_limit": 0, "concurrency_limit": 0, "budget": 0},
            "by_type": {},
        }

    @property
    def cost(self) -> float:
        return sum(usage.cost or 0 for usage in self.by_model.values())

    def add(self, model: str, usage: Usage) -> None:
        cost = prices.cost(usage, models.rates(model))
        priced = Usage(usage.input, usage.output, usage.cache_read, usage.cache_write, cost)
        with self._lock:
            self.spent = self.spent | {model: self.spent.get(model, 0) + cost}
            self.context_tokens = usage.total or self.context_tokens
            self.by_model = _with_added(self.by_model, model, priced)
            self.since_last_result = _with_added(self.since_last_result, model, priced)

    def restore(self, row: Json) -> None:
        """Takes up the totals of a `cost-state` row."""
        stored = settings.table(row, "modelUsage")
        for model in stored:
            counts = [settings.table(stored, model).get(key, 0) for key in STORED_COUNTS]
            if all(isinstance(count, int | float) for count in counts):
                self.by_model[model] = Usage(*counts)

    def row(self, now: int) -> Json:
        """The fields of a `cost-state` row."""
        return {
            "totalCostUSD": self.cost,
            **dict.fromkeys(("totalAPIDuration", "totalAPIDurationWithoutRetries", "totalToolDuration"), 0),
            "totalLinesAdded": self.changed_lines["+"],
            "totalLinesRemoved": self.changed_lines["-"],
            "totalDuration": now - self.began,
            "startTime": self.began,
            "modelUsage": {model: _counts(usage) for model, usage in self.by_model.items()},
            "hasUnknownModelCost": any(model not in prices.PRICES for model in self.by_model),
        }

    def report(self, by_model: dict[str, Usage]) -> Json:
        """A result's `modelUsage`. A model that only earlier processes have used has fewer fields."""
        found = {}
        for model, usage in by_model.items():
            traits, basis = models.traits(model), "list" if model in prices.PRICES else "unknown"
            found[model] = _counts(usage) | {"contextWindow": traits.window, "maxOutputTokens": traits.output}
            if model in self.spent:
                found[model] |= {"canonicalModel": model, "provider": "firstParty", "costBasis": basis}
        return found


def _with_added(sums: dict[str, Usage], model: str, usage: Usage) -> dict[str, Usage]:
    return sums | {model: sums.get(model, Usage()) + usage}


def _counts(usage: Usage) -> Json:
    values = usage.input, usage.output, usage.cache_read, usage.cache_write, usage.cost
    return dict(zip(STORED_COUNTS, values, strict=True)) | dict.fromkeys(("webSearchRequests", *UNUSED_COUNTS), 0)
