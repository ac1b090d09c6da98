"""The schema of a step: one model for each, in the table `STEPS`."""

from __future__ import annotations

import base64
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from emulators.script.document import advice, shown
from emulators.script.values import (
    Count,
    Data,
    Ending,
    Failure,
    Flag,
    Model,
    Name,
    Object,
    Plain,
    Positive,
    Seconds,
    Signals,
    Stream,
    WrongKey,
)


class OneOf(Model):
    """A mapping that needs exactly one of the keys in `choices`."""

    choices: ClassVar[tuple[str, ...]]

    @property
    def chosen(self) -> list[str]:
        given = self.given()
        return [key for key in self.choices if key in given]

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if not self.chosen:
            raise ValueError(f"needs one of: {', '.join(self.choices)}")
        if len(self.chosen) > 1:
            raise WrongKey(self.chosen[1], f"has both `{self.chosen[0]}` and `{self.chosen[1]}`; keep one")
        return self


class MadeText(OneOf):
    """Text that is read from a file, repeated, or filled in."""

    choices = ("file", "repeat", "template")

    file: Name = ""
    """A file beside the script."""
    repeat: Plain = ""
    times: Count = 0
    template: Plain = ""
    """Text with {prompt}, {output} and the regex's groups."""

    @classmethod
    def hint(cls, key: str) -> str:
        return f"{super().hint(key)} (if this is plain text, put it in quotes)"

    @model_validator(mode="after")
    def _times_with_repeat(self) -> Self:
        if ("repeat" in self.model_fields_set) != ("times" in self.model_fields_set):
            raise ValueError("`repeat` and `times` go together")
        return self


def _shape(value: object) -> str:
    return "<mapping>" if isinstance(value, dict) else "<scalar>"


# A tag becomes part of an error's place; the brackets keep it from being taken for a key.
Text = Annotated[Annotated[Plain, Tag("<scalar>")] | Annotated[MadeText, Tag("<mapping>")], Discriminator(_shape)]


class Say(Model):
    say: Text
    """Writes text."""


class Think(Model):
    think: Text
    """Writes reasoning."""


class Answer(Model):
    answer: Data
    """Gives a structured answer, the way this CLI gives one."""


class ToolStep(Model):
    blanks = ("if_refused", "if_failed", "if_answer")

    output: Text = ""
    """The call's result. With it, the call is offered to hooks but never run."""
    failed: Flag = False
    """The call fails, without being run."""
    if_refused: list[Step] = Field(default_factory=list)
    """Played in place of the remaining steps if the call is refused."""
    if_failed: list[Step] = Field(default_factory=list)
    """Played in place of the remaining steps if the call fails."""


class Shell(ToolStep):
    shell: Text
    """Calls the shell tool. The command really runs."""


class Read(ToolStep):
    read: Text
    """Calls the read tool on this path."""


class Writing(Model):
    path: Text
    content: Text


class Write(ToolStep):
    write: Writing
    """Calls the write tool. The file is really written."""


class Editing(Model):
    path: Text
    old: Text
    new: Text


class Edit(ToolStep):
    edit: Editing
    """Calls the edit tool."""


class Calling(Model):
    blanks = ("input",)

    name: Name
    input: Object = Field(default_factory=dict)
    server: Name = ""
    """The MCP server that has the tool."""


class Tool(ToolStep):
    tool: Calling
    """Calls any tool by the CLI's own name for it."""


class Question(Model):
    blanks = ("options",)

    question: Text
    options: list[Plain] = Field(default_factory=list)


class Ask(ToolStep):
    ask: Question
    """Asks the person, where this CLI can."""
    if_answer: dict[Plain, list[Step]] = Field(default_factory=dict)
    """For an option, the steps played in place of the remaining ones."""


class Delegation(Model):
    blanks = ("steps",)

    name: Name
    task: Text
    steps: list[Step] = Field(default_factory=list)


class Subagent(ToolStep):
    subagent: Delegation
    """Runs a subagent, where this CLI can."""


class Sleep(Model):
    sleep: Seconds
    """The model is silent for this many seconds."""


class AwaitedFile(Model):
    file: Text


def _awaited(value: object) -> object:
    if value != "steer" and not isinstance(value, dict):
        raise ValueError(f"cannot wait for {shown(value)}; use `steer` or `{{file: PATH}}`, or `sleep: SECONDS`")
    return value


class Wait(Model):
    wait: Annotated[
        Annotated[Literal["steer"], Tag("<scalar>")] | Annotated[AwaitedFile, Tag("<mapping>")],
        Discriminator(_shape),
        BeforeValidator(_awaited),
    ]
    """The model is silent until it is steered, or until a file exists."""


class Fail(Model):
    fail: Failure
    """The model's service refuses, and the turn ends."""


class Retry(Model):
    retry: Failure
    """The model's service refuses, the CLI retries, and the turn goes on."""


class RawOutput(OneOf):
    choices = ("text", "json", "base64")

    text: Text = ""
    data: Data = Field(None, alias="json")
    base64: Plain = ""
    to: Stream = "stdout"
    newline: Flag = True

    @model_validator(mode="after")
    def _decodable(self) -> Self:
        if self.base64:
            self.base64 = "".join(self.base64.split())
        try:
            base64.b64decode(self.base64, validate=True)
        except ValueError as error:
            raise WrongKey("base64", f"not valid base64: {str(error).lower()}") from None
        return self


class Raw(Model):
    raw: RawOutput
    """Fault: writes this, unchecked."""


class Wiring(OneOf):
    choices = ("chunk", "batch", "cut")

    chunk: Positive = 1
    """Bytes a write."""
    batch: Positive = 1
    """Lines a write."""
    cut: Count = 0
    """Bytes until nothing more is written."""


class Wire(Model):
    wire: Wiring
    """Fault: changes how output is written from here on."""


class Withhold(Model):
    withhold: Name
    """Fault: drops the next frame of this type or method."""


class Exit(Model):
    exit: Ending
    """Fault: ends the process with this status or signal."""


class Hang(Model):
    hang: Seconds
    """Fault: stops reading and writing for this many seconds."""


class Ignore(Model):
    ignore: Signals
    """Fault: ignores these signals from here on."""


class Orphan(Model):
    orphan: Seconds
    """Fault: leaves a child that holds stdout and stderr open for this many seconds."""


MODEL_STEPS = (Say, Think, Answer, Shell, Read, Write, Edit, Tool, Ask, Subagent, Sleep, Wait, Fail, Retry)
FAULTS = (Raw, Wire, Withhold, Exit, Hang, Ignore, Orphan)
#: A step's key is its model's name.
STEPS: dict[str, type[Model]] = {model.__name__.lower(): model for model in (*MODEL_STEPS, *FAULTS)}
BESIDE = [key for key in Ask.names() if key != "ask"]
#: Words that come to mind first, and that no spelling check would put right.
SYNONYMS = {"reply": "say", "text": "say", "run": "shell", "bash": "shell", "command": "shell", "error": "fail"}


def kind_of(step: Model) -> str:
    return type(step).__name__.lower()


def _one_step(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError(f"a step is a mapping such as `say: TEXT`, got {shown(value)}")
    kinds = [key for key in value if key in STEPS]
    if len(kinds) > 1:
        raise WrongKey(kinds[1], f"`{kinds[0]}` and `{kinds[1]}` are two steps; make each its own item of the list")
    if not kinds:
        for key in value:
            if key not in BESIDE:
                raise WrongKey(key, f"unknown step {shown(key)}; {advice(SYNONYMS.get(key) or key, STEPS)}")
        found = f"`{next(iter(value))}` goes beside a tool step, in the same item" if value else "the step is empty"
        raise ValueError(found)
    for key in value:
        if key in BESIDE and key not in STEPS[kinds[0]].names():
            raise WrongKey(key, f"`{key}` goes beside {'`ask`' if key == 'if_answer' else 'a tool step'} only")
    return value


def _tag(value: dict[str, object]) -> str:
    return next(f"<{key}>" for key in value if key in STEPS)


if TYPE_CHECKING:
    Step = Model
else:
    Step = Annotated[
        reduce(or_, (Annotated[model, Tag(f"<{key}>")] for key, model in STEPS.items())),
        Discriminator(_tag),
        BeforeValidator(_one_step),
    ]
