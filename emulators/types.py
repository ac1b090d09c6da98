"""Our own types: the kinds of things, and the compiled script. An emulator imports them through `emulators.hints`."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, Required, TypedDict

Json = dict[str, Any]

ToolKind = Literal["shell", "read", "write", "edit", "tool", "ask", "subagent", "skill", "plan"]
FaultKind = Literal["raw", "wire", "withhold", "exit", "hang", "ignore", "orphan"]
#: "skip" and "unknown" are the player's own, and "wait" is how the journal names a `wait_steer`.
StepKind = Literal[
    "say", "think", "answer", ToolKind, "sleep", "wait_steer", "wait_file", "fail", "retry", FaultKind,
    "parallel", "compact", "skip", "unknown", "wait",
]  # fmt: skip
#: Besides a script's kinds: no login, and a request that was refused for good, such as a miss.
FailureKind = Literal[
    "auth", "rate_limit", "overloaded", "server", "context_length", "model_not_found", "usage_limit",
    "invalid_request", "max_tokens", "refusal", "logged_out", "rejected", "invalid_schema",
]  # fmt: skip
#: "feedback" comes from a Stop hook. A subagent's "task" and the CLI's own "nudge" and "compact" take no entry.
#: A "notification" says that a task in the background has ended. It takes only an entry that asks for one.
PromptKind = Literal["prompt", "steer", "feedback", "goal", "task", "nudge", "compact", "hook", "notification"]
Expected = Literal["ok", "refused", "failed"]
#: "idle" is a wait for more work, and "work" one for a call or a hook, which the journal has too.
WaitKind = Literal["idle", "work", "other"]
TurnOutcome = Literal["completed", "failed", "interrupted", "stopped"]
HookDecision = Literal["allow", "deny", "block", "ask", "defer", "none"]


class TextForm(TypedDict, total=False):
    """Text that is made as its step is played: either repeated, or filled in."""

    repeat: str
    times: int
    #: Literal, field, literal and so on.
    template: list[str]
    #: Where a command's or a path's template stands. Plans of the first release, and functions' steps, have none.
    line: int


class PlanItem(TypedDict):
    text: str
    status: Literal["pending", "in_progress", "completed"]


class Step(TypedDict, total=False):
    """A compiled step. The comments name the kinds that have each key.

    In a stored plan a text may still be a `TextForm`. The player makes it a string before any dialect sees the step.
    """

    do: Required[StepKind]
    text: str  # say, think, raw, compact
    value: Any  # answer, and a say that stands for one
    command: str  # shell
    path: str  # read, write, edit, wait_file
    content: str  # write
    old: str  # edit
    new: str
    name: str  # tool, subagent, skill
    input: Json  # tool
    server: str
    question: str  # ask
    options: list[str]
    task: str  # subagent
    type: str
    steps: "list[Step]"  # subagent, parallel
    background: bool  # shell, subagent; only ever true
    items: list[PlanItem]  # plan
    output: str  # any tool step
    failed: bool
    expect: Expected
    line: int  # absent from plans of the first release, and from functions' steps
    if_refused: "list[Step]"
    if_failed: "list[Step]"
    if_answer: "dict[str, list[Step]]"
    seconds: float  # sleep, hang, orphan
    kind: Any  # a FailureKind for fail and retry; a frame's type for withhold
    message: str  # fail, retry
    resets_in: float
    base64: str  # raw
    to: Literal["stdout", "stderr"]
    newline: bool
    event: bool  # a raw that was given as `json`
    chunk: int  # wire
    batch: int
    cut: int
    status: int  # exit
    signal: str
    signals: list[str]  # ignore
    step: "Step"  # skip


class Regex(TypedDict):
    pattern: str
    #: Text that every match contains. It may be empty.
    literal: str
    #: Always false, and unused. Launchers that the first release installed fail without it.
    risky: bool


#: The keys of `script.match.TESTS`, which are the script's own. One of them, `not`, cannot be an attribute.
When = TypedDict(
    "When",
    {
        "prompt": str | list[str], "regex": Regex, "cli": list[str], "model": str, "effort": str, "cwd": str,
        "read_only": bool, "system": str, "schema": bool, "turn": int, "argv": str, "env": dict[str, str],
        "resumed": bool, "context": str, "not": "When",
    },
    total=False,
)  # fmt: skip


class Entry(TypedDict, total=False):
    """A compiled entry. One that the engine makes up may have only `steps`."""

    #: Stands for its content and its rank among equal entries.
    id: str
    index: int | Literal["default"]
    line: int
    #: None for always.
    times: int | None
    when: When
    name: str
    optional: bool
    steps: list[Step]
    call: str
    after: list[Step]
    #: The arguments of `Usage`.
    usage: Json
    #: An entry of `commands` has these in place of `when` and steps.
    run: str
    stdout: str
    stderr: str
    status: int


class Wait(Protocol):
    """`emulators.runtime.waiting.wait`, or a wrapper of it that an interrupt ends."""

    def __call__(self, until: Callable[[], object], timeout: float | None = None) -> bool: ...
