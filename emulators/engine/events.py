"""What happens in a turn, in terms that belong to no CLI."""

from __future__ import annotations

from emulators.hints import TYPE_CHECKING, Any, FailureKind, Literal, PromptKind, Step, TurnOutcome

if TYPE_CHECKING:
    from emulators.engine.tools import ToolRun


class Prompt:
    """A message to the model."""

    def __init__(self, text: str, kind: PromptKind = "prompt", native: Any = None, expansion: str = "") -> None:
        self.text = text
        self.kind: PromptKind = kind
        #: Whatever the dialect wants to keep with it, such as the client's frame.
        self.native = native
        #: For a command of the user's own, the text that the model gets in its place.
        self.expansion = expansion


class Usage:
    """Tokens, with `input` not counting the cached ones. `cost` is None unless the script names one."""

    def __init__(
        self, input: int = 0, output: int = 0, cache_read: int = 0, cache_write: int = 0, cost: float | None = None
    ) -> None:
        self.input = input
        self.output = output
        self.cache_read = cache_read
        self.cache_write = cache_write
        self.cost = cost

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            None if self.cost is None and other.cost is None else (self.cost or 0) + (other.cost or 0),
        )


class Block:
    """A piece of a model message."""

    def __init__(self, kind: Literal["text", "reasoning"], text: str, index: int, final: bool) -> None:
        self.kind = kind
        self.text = text
        #: Its place in its message.
        self.index = index
        #: Whether this is the entry's closing text.
        self.final = final


class Call:
    """A tool call, by the CLI's own name for the tool. Hooks may change `input` before it runs."""

    def __init__(self, id: str, name: str, input: Any, step: Step) -> None:
        self.id = id
        self.name = name
        self.input = input
        self.step = step
        #: The rule or mode that decided whether it may run, and the file or flag that has it. `explain` shows them.
        self.rule = self.rule_source = ""
        #: Whether its message has other calls too.
        self.is_parallel = False


class HookDetails:
    """One run of a hook. `command` is its command line, URL or callback, or an extension's file."""

    def __init__(
        self, command: str, input: Any, status: int | None = None, stdout: str = "", stderr: str = "", problem: str = ""
    ) -> None:
        self.command = command
        self.input = input
        #: None if it timed out, or is no process.
        self.status = status
        self.stdout = stdout
        self.stderr = stderr
        #: What kept it from giving a verdict, such as "timed out" or "exited with status 1". The user is warned.
        self.problem = problem


def is_pretended(step: Step) -> bool:
    """Whether a tool step gives its own result, so that nothing may run."""
    return "output" in step or bool(step.get("failed"))


class ToolOutcome:
    """How a call went. `output` is the text that the model is given."""

    def __init__(
        self,
        output: str = "",
        *,
        failed: bool = False,
        allowed: bool = True,
        answer: str | None = None,
        steering: str | None = None,
        final: bool = False,
        native: Any = None,
    ) -> None:
        self.output = output
        #: A tool error or a non-zero exit, however the CLI shows it.
        self.failed = failed
        self.allowed = allowed
        #: The person's answer to an `ask`.
        self.answer = answer
        #: The message that ended a `wait: steer`.
        self.steering = steering
        #: Whether the model is done after this call, as after an accepted structured answer.
        self.final = final
        #: Whatever else the dialect shows of it.
        self.native = native


class Failure:
    """The model's service refused, or ended its message early."""

    def __init__(self, kind: FailureKind, message: str = "", resets_in: float | None = None) -> None:
        self.kind = kind
        #: The service's own text, if the script gives one. A "rejected" request always has it.
        self.message = message
        #: In how many seconds the service says that its limit ends.
        self.resets_in = resets_in


class Message:
    """One model message: blocks, and then calls. Only a `parallel` step makes more than one."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.tools: list[ToolRun] = []
        #: The first call that is not finished, or else the last.
        self.tool: ToolRun | None = None
        #: Set once every call has an outcome: one that is `final`, or else the last.
        self.outcome: ToolOutcome | None = None
        #: The calls that have no outcome yet, each with what it had printed when the turn was interrupted.
        self.unfinished: dict[ToolRun, str] = {}
        #: Zero on all but an entry's last message. An estimate's `output` is known only at the close.
        self.usage = Usage()
        self.requested = False
        self.opened = False
        self.closed = False
        #: Whether a steering message cut it short.
        self.steered = False
        #: Whether a `compact` step ends it.
        self.compacts = False

    @property
    def call(self) -> Call | None:
        return self.tool.call if self.tool else None

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.blocks if block.kind == "text")


class Turn:
    """From a client's prompt to the CLI's final event, with any steering and feedback on the way."""

    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt
        self.messages: list[Message] = []
        self.usage = Usage()
        self.outcome: TurnOutcome = "completed"
        self.failure: Failure | None = None
        #: The argument of the `StopTurn` that ended it.
        self.reason = ""

    @property
    def last_text(self) -> str:
        """The text of the last message that had any."""
        return next((text for message in reversed(self.messages) if (text := message.text)), "")


class StopTurn(Exception):
    """Raised by a dialect to end the turn here, for a reason of its own: a blocked prompt, a limit, a refusal."""
