"""The schema of a step: one model for each, in the table `STEPS`."""

from __future__ import annotations

import base64
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, create_model, model_validator

from emulators.script import values
from emulators.script.document import advice, shown
from emulators.script.plan import TOOL_STEPS
from emulators.script.values import Count, Flag, Name, Plain, Positive, Section, WrongKey


class OneOf(Section):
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

    file: Name = Field("", description="A file beside the script.")
    repeat: Plain = ""
    times: Count = 0
    template: Plain = Field("", description="Text with {prompt}, {output} and the regex's groups.")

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


class ToolStep(Section):
    blanks = ("if_refused", "if_failed", "if_answer")

    output: Text = Field("", description="The call's result. With it, the call is offered to hooks but never run.")
    failed: Flag = Field(False, description="The call fails, without being run.")
    expect: values.Outcome = Field("ok", description="How the call must go. Anything else fails the run.")
    if_refused: list[AnyStep] = Field([], description="Played in place of the remaining steps if the call is refused.")
    if_failed: list[AnyStep] = Field([], description="Played in place of the remaining steps if the call fails.")


class AnsweredStep(ToolStep):
    if_answer: dict[Plain, list[AnyStep]] = Field(
        {}, description="For an option, the steps played in place of the remaining ones."
    )


class BackgroundStep(ToolStep):
    background: Flag = Field(False, description="The agent starts it and goes on.")


class WriteArguments(Section):
    path: Text
    content: Text


class EditArguments(Section):
    path: Text
    old: Text
    new: Text


class ToolArguments(Section):
    blanks = ("input",)

    name: Name
    input: values.Object = Field(default_factory=dict)
    server: Name = Field("", description="The MCP server that has the tool.")


class AskArguments(Section):
    blanks = ("options",)

    question: Text
    options: list[Plain] = Field(default_factory=list)


class SubagentArguments(Section):
    blanks = ("steps",)

    name: Name = Field("", description="A label. Without it, the type.")
    type: Name = Field("", description="The user's own agent of this name, with its tools and hooks.")
    task: Text
    steps: list[AnyStep] = Field(default_factory=list)

    @model_validator(mode="after")
    def _named(self) -> Self:
        if not (self.name or self.type):
            raise ValueError("needs `name` or `type`")
        self.name = self.name or self.type
        return self


class PlanItemArguments(Section):
    text: Plain
    status: values.PlanStatus = "pending"


class FailureArguments(Section):
    failure: values.Failure = Field(alias="kind")
    message: Plain = Field("", description="The service's own text.")
    resets_in: values.Seconds = Field(0, description="The service says that its limit ends in so many seconds.")


FailureValue = Annotated[
    Annotated[values.Failure, Tag("<scalar>")] | Annotated[FailureArguments, Tag("<mapping>")], Discriminator(_shape)
]


def _only_calls(steps: Any) -> Any:
    if steps == []:
        raise ValueError("needs a tool step")
    for index, step in enumerate(steps if isinstance(steps, list) else ()):
        if isinstance(step, dict) and (other := next((key for key in step if key in STEPS.keys() - TOOL_STEPS), None)):
            raise WrongKey((index, other), f"`{other}` is no tool call; put it before or after `parallel`")
    return steps


class WaitArguments(Section):
    file: Text


def _awaited(value: object) -> object:
    if value != "steer" and not isinstance(value, dict):
        raise ValueError(f"cannot wait for {shown(value)}; use `steer` or `{{file: PATH}}`, or `sleep: SECONDS`")
    return value


Awaited = Annotated[
    Annotated[Literal["steer"], Tag("<scalar>")] | Annotated[WaitArguments, Tag("<mapping>")],
    Discriminator(_shape),
    BeforeValidator(_awaited),
]


class RawArguments(OneOf):
    choices = ("text", "json", "base64")

    text: Text = ""
    data: values.Data = Field(None, alias="json")
    base64: Plain = ""
    to: values.Stream = "stdout"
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


class WireArguments(OneOf):
    choices = ("chunk", "batch", "cut")

    chunk: Positive = Field(1, description="Bytes a write.")
    batch: Positive = Field(1, description="Lines a write.")
    cut: Count = Field(0, description="Bytes until nothing more is written.")


#: For each step's key: the type of its value, and its description.
KINDS: dict[str, tuple[Any, str]] = {
    "say": (Text, "Writes text."),
    "think": (Text, "Writes reasoning."),
    "answer": (values.Data, "Gives a structured answer, the way this CLI gives one."),
    "shell": (Text, "Calls the shell tool. The command really runs."),
    "read": (Text, "Calls the read tool on this path."),
    "write": (WriteArguments, "Calls the write tool. The file is really written."),
    "edit": (EditArguments, "Calls the edit tool."),
    "tool": (ToolArguments, "Calls any tool by the CLI's own name for it."),
    "ask": (AskArguments, "Asks the person, where this CLI can."),
    "subagent": (SubagentArguments, "Runs a subagent, where this CLI can."),
    "skill": (Name, "Uses the skill of this name."),
    "plan": (list[PlanItemArguments], "Updates the agent's to-do list."),
    "parallel": (Annotated[list["AnyStep"], BeforeValidator(_only_calls)], "Makes these tool calls in one message."),
    "compact": (Text, "The CLI compacts the conversation here, with this summary."),
    "sleep": (values.Seconds, "The model sends nothing for this many seconds."),
    "wait": (Awaited, "The model sends nothing until it is steered, or until a file exists."),
    "fail": (FailureValue, "The model's service refuses, and the turn ends."),
    "retry": (FailureValue, "The model's service refuses, the CLI retries, and the turn goes on."),
    "raw": (RawArguments, "Fault: writes this, unchecked."),
    "wire": (WireArguments, "Fault: changes how output is written from here on."),
    "withhold": (Name, "Fault: drops the next frame of this type or method."),
    "exit": (values.Ending, "Fault: ends the process with this status or signal."),
    "hang": (values.Seconds, "Fault: stops reading and writing for this many seconds."),
    "ignore": (values.Signals, "Fault: ignores these signals from here on."),
    "orphan": (values.Seconds, "Fault: leaves a child that holds stdout and stderr open for this many seconds."),
}


BASES: dict[str, type[Section]] = {
    **dict.fromkeys(TOOL_STEPS, ToolStep),
    "ask": AnsweredStep,
    "shell": BackgroundStep,
    "subagent": BackgroundStep,
}


def _model(kind: str) -> type[Section]:
    base = BASES.get(kind, Section)
    field: dict[str, Any] = {kind: (KINDS[kind][0], Field(description=KINDS[kind][1]))}
    return create_model(kind.title(), __base__=base, __module__=__name__, **field)


STEPS = {kind: _model(kind) for kind in KINDS}
BESIDE = [*AnsweredStep.names(), "background"]
ONLY_BESIDE = {"if_answer": "`ask`", "background": "`shell` or `subagent`"}
#: Likely wrong names for steps, which are too unlike the right ones for a spelling check.
SYNONYMS = {"reply": "say", "text": "say", "run": "shell", "bash": "shell", "command": "shell", "error": "fail"}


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
            raise WrongKey(key, f"`{key}` goes beside {ONLY_BESIDE.get(key, 'a tool step')} only")
    return value


def _tag(value: dict[str, object]) -> str:
    return next(f"<{key}>" for key in value if key in STEPS)


if TYPE_CHECKING:
    AnyStep = Section
else:
    AnyStep = Annotated[
        reduce(or_, (Annotated[model, Tag(f"<{key}>")] for key, model in STEPS.items())),
        Discriminator(_tag),
        BeforeValidator(_one_step),
    ]
