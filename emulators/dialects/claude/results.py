"""The counts that a `result` reports, and the `result` itself."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.claude import frames, models, settings
from emulators.engine.events import Usage
from emulators.toolkit import prices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.session import ClaudeSession
    from emulators.engine.events import Call, Message, Turn
    from emulators.types import Json

TIMINGS = ("ttft_ms", "ttft_stream_ms", "time_to_request_ms", "first_content_frame_ms")
STORED_COUNTS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "costUSD")


class Round:
    """What one turn, with its subagents, has come to so far."""

    def __init__(self, began: int, prompt_id: str) -> None:
        self.began = began
        self.prompt_id = prompt_id
        #: What `num_turns` reports: the prompt, each tool result, and each message that the CLI fed back.
        self.steps = 1
        self.usage = Usage()
        self.stop_reason: str | None = None
        self.message_ids: list[str] = []
        #: When the model first spoke, and that message's usage.
        self.first: tuple[int, Usage] | None = None
        #: The uuids that the client gave the turn's prompts, and the one that stands for them.
        self.uuids: list[str] = []
        self.lead: str | None = None
        self.calls: list[Call] = []
        self.denied: list[Call] = []
        self.misfits = 0
        #: The notices about interrupted subagents, which follow the notice of the interrupt itself.
        self.farewells: list[tuple[str, Json]] = []
        #: The structured answer that was accepted.
        self.answer: Call | None = None
        #: The result's own fields for a turn that did not simply complete, and what the plain format prints.
        self.ending: Json = {}
        self.plain: str | None = None

    @property
    def tracking(self) -> Json:
        return {"user_message_uuid": self.lead or self.uuids[0], "user_message_uuids": self.uuids} if self.uuids else {}

    def fail(self, subtype: str, reason: str, error: str, plain: str) -> None:
        self.ending = {"subtype": subtype, "is_error": True, "terminal_reason": reason, "errors": [error]}
        self.plain = plain


class Ledger:
    """A conversation's running totals, which carry on through resumes and forks."""

    def __init__(self, began: int) -> None:
        self.began = began
        self.totals: dict[str, Usage] = {}
        self.unreported: dict[str, Usage] = {}
        self.used: set[str] = set()
        #: Dollars spent by this process, which is what a budget limits.
        self.spent = 0.0
        #: The size of the latest request and its answer.
        self.context = 0
        self.lines = {"+": 0, "-": 0}
        self.results = 0
        self.round = Round(began, "")
        self.subagents: Json = {
            "spawned": 0,
            "requested": {"background": 0, "foreground": 0, "unset": 0},
            "started_in_background": 0,
            "max_depth": 0,
            "spawned_by_subagents": 0,
            "completed": 0,
            "failed": 0,
            "killed": {"parent": 0, "user": 0, "system": 0},
            "refused": {"depth_limit": 0, "concurrency_limit": 0, "budget": 0},
            "by_type": {},
        }

    @property
    def cost(self) -> float:
        return sum(counted.cost or 0 for counted in self.totals.values())

    def add(self, model: str, usage: Usage) -> None:
        cost = prices.cost(usage, models.rates(model))
        priced = Usage(usage.input, usage.output, usage.cache_read, usage.cache_write, cost)
        self.spent += cost
        self.used.add(model)
        self.context = usage.total or self.context
        for book in (self.totals, self.unreported):
            book[model] = book[model] + priced if model in book else priced

    def restore(self, row: Json) -> None:
        kept = settings.table(row, "modelUsage")
        for model in kept:
            counts = [settings.table(kept, model).get(key, 0) for key in STORED_COUNTS]
            if all(isinstance(count, int | float) for count in counts):
                self.totals[model] = Usage(*counts)

    def stored(self, now: int) -> Json:
        """The fields of a `cost-state` row."""
        return {
            "totalCostUSD": self.cost,
            **dict.fromkeys(("totalAPIDuration", "totalAPIDurationWithoutRetries", "totalToolDuration"), 0),
            "totalLinesAdded": self.lines["+"],
            "totalLinesRemoved": self.lines["-"],
            "totalDuration": now - self.began,
            "startTime": self.began,
            "modelUsage": {model: frames.model_counts(counted) for model, counted in self.totals.items()},
            "hasUnknownModelCost": any(model not in prices.PRICES for model in self.totals),
        }


def spoken(message: Message) -> str:
    """A message's text: blocks that touch are joined, and those that thinking parts are paragraphs."""
    paragraphs = [""]
    for block in message.blocks:
        if block.kind == "text":
            paragraphs[-1] += block.text
        else:
            paragraphs.append("")
    return "\n\n".join(filter(None, paragraphs))


def bare(id: str, uuid: str) -> Json:
    """The fields that every result has, as they are before anything has happened."""
    return {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "duration_ms": 0,
        "duration_api_ms": 0,
        "num_turns": 0,
        "stop_reason": None,
        "session_id": id,
        "total_cost_usd": 0,
        "usage": frames.usage(Usage()),
        "modelUsage": {},
        "permission_denials": [],
        "uuid": uuid,
        "result_index": 0,
    }


def result(session: ClaudeSession, turn: Turn) -> Json:
    ledger, round = session.ledger, session.ledger.round
    took = session.ids.now() - round.began
    frame = bare(session.id, session.ids.uuid4()) | {
        "duration_ms": took,
        "duration_api_ms": took if round.first else 0,
        "num_turns": round.steps,
        "stop_reason": round.stop_reason,
        "total_cost_usd": ledger.cost,
        "usage": frames.usage(round.usage),
        "modelUsage": frames.model_usage(ledger.totals, ledger.used),
        "permission_denials": [
            {
                "tool_name": "Task" if call.name == "Agent" else call.name,
                "tool_use_id": call.id,
                "tool_input": call.input,
            }
            for call in round.denied
        ],
        **frames.fast_mode(session.app, session.model),
        "subagent_stats": ledger.subagents,
        "safety_stops": 0,
        "queued_turn_count": 0,
        "result_index": ledger.results,
        **round.tracking,
    }
    if session.client.streams:
        frame["model_usage_since_last_result"] = frames.model_usage(ledger.unreported, ledger.used)
    ledger.results, ledger.unreported = ledger.results + 1, {}
    if round.steps and "errors" not in round.ending:
        frame |= _success(session, turn)
    if session.partial and round.steps:
        frame["begun_message_ids"] = round.message_ids
    return frame | round.ending


def _success(session: ClaudeSession, turn: Turn) -> Json:
    round = session.ledger.round
    fields: Json = {"terminal_reason": "completed", "api_error_status": None, "result": spoken(turn.messages[-1])}
    if round.answer:
        fields |= {"result": jsontext.dumps(round.answer.input), "structured_output": round.answer.input}
    if round.first and not turn.failure:
        moment, usage = round.first
        fields |= dict.fromkeys(TIMINGS, moment - round.began)
        if round.lead:
            fields["request_sent_wall_ms"] = moment
        if round.lead and usage.total > usage.output:
            fields["first_request_input_tokens"] = usage.input
            fields["first_request_cache_read_input_tokens"] = usage.cache_read
    if round.denied:
        from emulators.dialects.claude.permissions.rules import only_reads

        counts = {side: {"read_only": 0, "sent": 0, "may_change": 0} for side in ("refused", "not_refused")}
        for call in round.calls:
            side = counts["refused" if call in round.denied else "not_refused"]
            side["read_only" if only_reads(session.app, call) else "may_change"] += 1
        fields["tool_calls"] = counts
    return fields
