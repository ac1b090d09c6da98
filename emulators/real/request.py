"""One request to the model, in terms that belong to no API and no CLI."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from emulators.types import Json, PromptKind


@dataclass(eq=False)
class HistoryPrompt:
    """A prompt in a request's history."""

    text: str
    kind: PromptKind = "prompt"
    expansion: str = ""

    def __eq__(self, other: object) -> bool:
        """A CLI may add a newline to an old prompt when it joins the next one to it."""
        return isinstance(other, HistoryPrompt) and self.text.strip() == other.text.strip()


@dataclass(frozen=True)
class ModelToolResult:
    """A tool's result, as the model is given it."""

    text: str
    is_error: bool = False


@dataclass
class ModelRequest:
    session: str
    model: str
    #: Every prompt so far, and how many of them the model has answered.
    prompts: list[HistoryPrompt] = field(default_factory=list)
    answered: int = 0
    #: By the id of their call.
    results: dict[str, ModelToolResult] = field(default_factory=dict)
    #: The tools on offer, by name.
    tools: dict[str, Json] = field(default_factory=dict)
    parent: str | None = None
    forked_from: str | None = None
    #: The CLI's own name for the turn, if it gives one.
    turn: str | None = None
    aliases: tuple[str, ...] = ()
    cwd: str = ""
    effort: str | None = None
    read_only: bool = False
    system: str = ""
    #: Texts that hooks have added to a prompt or a result, where the request does not tell them apart.
    added_context: list[str] = field(default_factory=list)
    schema: Json | None = None
    #: The CLI's environment, and its arguments where they can be seen.
    env: Mapping[str, str] = field(default_factory=dict)
    argv: list[str] = field(default_factory=list)
    #: The CLI's release, if it gives one.
    version: tuple[int, ...] = ()
    #: The text of a hook that asks the model for a verdict. Such a request is no turn.
    hook_prompt: str | None = None
    #: The answer to a request that is no turn: a title, a summary, a check.
    canned_answer: str | None = None
    #: Whether that request is to summarise the conversation.
    compaction: bool = False
