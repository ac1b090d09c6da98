"""The journal's events, as types. `docs/journal.md` says when each is written.

An emulator imports them through `emulators.hints`. Compare `event["event"]` itself to narrow the type.
"""

from typing import Any, Literal, NotRequired, TypedDict

from emulators.types import Expected, FailureKind, HookDecision, Json, PromptKind, StepKind, TurnOutcome


class _Event(TypedDict, total=False):
    """The journal fills in the first three, and `AgentSession.record` the others."""

    cli: str
    pid: int
    time: float
    session: str | None
    part: int


class StartEvent(_Event):
    event: Literal["start"]
    argv: list[str]
    cwd: str
    terminal: NotRequired[bool]
    unmasked: NotRequired[dict[str, int]]


class ScriptEvent(_Event):
    event: Literal["script"]
    path: str
    plan: str


class OpeningEvent(_Event):
    event: Literal["opening"]
    entry: int | str
    use: str


class SessionEvent(_Event):
    event: Literal["session"]
    cwd: str
    resumed: bool
    forked_from: str | None
    parent: str | None


class ForkEvent(_Event):
    event: Literal["fork"]
    forked_from: str


class PromptEvent(_Event):
    event: Literal["prompt"]
    prompt: str
    model: str
    effort: str | None
    read_only: bool
    system: str
    schema: bool
    turn: int
    kind: PromptKind
    entry: int | str | None
    name: NotRequired[str]
    use: NotRequired[str]
    miss: NotRequired[bool]
    nearest: NotRequired[Json | None]


class TextEvent(_Event):
    event: Literal["steer", "say", "think"]
    text: str


class AnswerEvent(_Event):
    event: Literal["answer"]
    value: Any


class ToolEvent(_Event):
    event: Literal["tool"]
    name: str
    input: Any
    allowed: bool | None
    step: StepKind
    reason: NotRequired[str]
    unsupported: NotRequired[bool]
    rule: NotRequired[str]
    rule_source: NotRequired[str]


class ResultEvent(_Event):
    event: Literal["result"]
    name: str
    failed: bool
    output: str


class AskEvent(_Event):
    event: Literal["ask"]
    question: str
    answer: Any


class HookEvent(_Event):
    event: Literal["hook"]
    hook: str
    decision: HookDecision
    reason: str
    command: str
    input: Any
    status: int | None
    stdout: str
    stderr: str
    problem: NotRequired[str]
    outranked: NotRequired[bool]


class ExpectationEvent(_Event):
    event: Literal["expectation"]
    message: str
    expected: Expected
    got: Expected


class RetryEvent(_Event):
    event: Literal["retry"]
    kind: FailureKind


class CompactEvent(_Event):
    event: Literal["compact"]
    summary: str


class EndEvent(_Event):
    event: Literal["end"]
    outcome: TurnOutcome
    usage: Json
    failure: NotRequired[FailureKind]


class CloseEvent(_Event):
    event: Literal["close"]


class FaultEvent(_Event):
    event: Literal["fault", "drill"]
    fault: str
    child: NotRequired[int]
    seconds: NotRequired[float]


class ProblemEvent(_Event):
    event: Literal["refusal", "violation", "error", "warning"]
    message: str
    traceback: NotRequired[str]


class UnemulatedEvent(_Event):
    event: Literal["unemulated"]
    what: str
    where: str


class CommandEvent(_Event):
    event: Literal["command"]
    argv: list[str]
    cwd: str
    status: int
    entry: NotRequired[int | str]
    use: NotRequired[str]
    miss: NotRequired[bool]


class StopEvent(_Event):
    event: Literal["stop"]
    reason: str
    #: For each emulator that was running: its `cli`, its `pid`, and what it was `waiting` for.
    running: list[Json]


class ExitEvent(_Event):
    event: Literal["exit"]
    status: int | None


_OfProcess = StartEvent | ScriptEvent | OpeningEvent | FaultEvent | ProblemEvent | UnemulatedEvent | ExitEvent
_OfSession = SessionEvent | ForkEvent | CloseEvent
_OfTurn = PromptEvent | TextEvent | AnswerEvent | ToolEvent | ResultEvent | AskEvent | HookEvent | RetryEvent | EndEvent
Event = _OfProcess | _OfSession | _OfTurn | CompactEvent | ExpectationEvent | CommandEvent | StopEvent
