"""The schema of a script, and the check of a document against it."""

from functools import cache
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from emulators.errors import LineError
from emulators.registry import NEUTRAL_CLIS
from emulators.script import values
from emulators.script.document import Scalar, locate, shown
from emulators.script.plan import FAULT_STEPS
from emulators.script.steps import STEPS, AnyStep, OneOf
from emulators.script.values import Count, Flag, Name, Plain, Positive, Section, WrongKey

#: Top-level keys that start so are the author's own: a place for YAML anchors, or an editor's `$schema`.
OWN_KEYS = ("x-", "_", ".", "$")
EXPECTED = {"list_type": "a list", "dict_type": "a mapping"}

M = TypeVar("M", bound=Section)


class WhenSection(Section):
    """Every given key must hold."""

    prompt: values.Texts = Field([], description="The prompt contains this text, or each of these.")
    regex: Plain = Field("", description="The prompt matches this Python pattern somewhere.")
    cli: values.Clis = Field([], description="The CLI is this one, or one of these.")
    model: Plain = Field("*", description="The model matches this glob.")
    effort: Plain = Field("*", description="The effort matches this glob.")
    cwd: Plain = Field("*", description="The working folder matches this glob.")
    read_only: Flag = Field(False, description="Whether the client forbade the agent to write.")
    system: Plain = Field("", description="The instructions that the client added contain this text.")
    context: Plain = Field("", description="This text has reached the model from a file, a hook or a skill.")
    shaped: Flag = Field(False, alias="schema", description="Whether the client asked for an answer in a shape.")
    turn: Positive = Field(1, description="This is the conversation's Nth prompt, from 1.")
    argv: Plain = Field("", description="The CLI's arguments, joined by spaces, contain this text.")
    env: dict[Name, Plain] = Field({}, description="The CLI's environment has these variables, each matching its glob.")
    resumed: Flag = Field(False, description="Whether this process resumed or forked the conversation.")
    negated: "WhenSection | None" = Field(None, alias="not", description="These conditions do not all hold.")


class UsageSection(Section):
    """The turn's totals."""

    input: Count = Field(0, description="Input tokens, without the cached ones.")
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cost: values.Dollars = Field(0, description="Dollars. Without it, the list price.")


class EntrySection(OneOf):
    """What the agent does for a prompt."""

    choices = ("steps", "reply", "call")
    blanks = ("when", "after", "usage", "steps")

    when: WhenSection = Field(default_factory=cache(WhenSection.model_construct))
    steps: list[AnyStep] = Field([], fail_fast=True)
    reply: values.Reply = Field("", description="Short for one `say` (a scalar) or one `answer` (a mapping or a list).")
    call: Name = Field(
        "", description="FILE.py:FUNCTION, beside the script. It gets the request and returns a reply or steps."
    )
    after: list[AnyStep] = Field([], description="Played after the turn's final event.")
    usage: UsageSection = Field(default_factory=cache(UsageSection.model_construct))
    times: values.Times = Field(1, description="How many prompts it answers.")
    name: Plain = Field("", description="A label for messages.")
    optional: Flag = Field(False, description="Lets `verify` pass though it was never used.")

    @classmethod
    def hint(cls, key: str) -> str:
        if key in STEPS:
            return "a step goes in the list `steps`"
        return "a condition goes under `when`" if key in WhenSection.names() else super().hint(key)


class StartWhenSection(Section):
    cli: values.Clis = Field([], description="The CLI is this one, or one of these.")


class StartSection(Section):
    """What a process does as it starts, before it reads input."""

    blanks = ("when",)

    when: StartWhenSection = Field(default_factory=StartWhenSection.model_construct)
    steps: list[AnyStep]
    times: values.Times = 1
    name: Plain = ""
    optional: Flag = False

    @model_validator(mode="after")
    def _needs_no_turn(self) -> Self:
        for index, step in enumerate(self.steps):
            if step.kind not in (*FAULT_STEPS, "sleep", "wait") or step.given().get("wait") == "steer":
                why = "there is no turn yet, so only faults, `sleep` and `wait: {file: PATH}` can be played"
                raise WrongKey(("steps", index), f"`{step.kind}` cannot be in `start`: {why}")
        return self


class CommandSection(Section):
    """A stand-in for calls of another program on PATH."""

    run: values.CommandGlob = Field(description="The program's name, and then a glob for its arguments.")
    stdout: Plain = ""
    stderr: Plain = ""
    status: values.Status = 0
    times: values.Times = Field(1, description="How many calls it answers.")
    optional: Flag = Field(False, description="Lets `verify` pass though it was never used.")


class CliSection(Section):
    """How one CLI presents itself."""

    version: Name = ""
    models: values.Names = Field(default_factory=list)
    logged_in: Flag = True
    installed: Flag = True
    programs: values.Programs = Field(
        [], alias="names", description="Further executables that play as this CLI. Only for a CLI of no vendor."
    )


def _version(value: object) -> int:
    if value != "1" and not (isinstance(value, Scalar) and value.value == 1):
        raise ValueError(f"this release reads scripts of version 1, not {shown(value)}")
    return 1


class ScriptSection(Section):
    """What the emulated agents say and do."""

    model_config = ConfigDict(json_schema_extra={"patternProperties": {r"^(x-|[_.$])": {}}})
    blanks = ("turns", "default", "start", "clis", "commands")

    version: Annotated[Literal[1], BeforeValidator(_version)] = 1
    turns: list[EntrySection] = Field(
        [], fail_fast=True, description="A prompt takes the first entry whose `when` holds and that is not used up."
    )
    default: EntrySection | None = Field(None, description="Answers what no entry does, and is never used up.")
    start: list[StartSection] = Field(default_factory=list)
    commands: list[CommandSection] = Field(default_factory=list)
    clis: dict[values.Cli, CliSection] = Field(default_factory=dict)
    seed: Plain = Field("", description="Makes ids and timestamps repeat from run to run.")
    pace: values.Pace = Field(1, description="Streams text at so many characters a second.")
    trusted: Flag = Field(False, description="The user has already trusted the working folder.")

    @model_validator(mode="after")
    def _names_allowed(self) -> Self:
        for cli, settings in self.clis.items():
            if settings.programs and cli not in NEUTRAL_CLIS:
                raise WrongKey(("clis", cli, "names"), f"clis.{cli}: only {', '.join(NEUTRAL_CLIS)} takes `names`")
        return self

    @classmethod
    def ignores(cls, key: str) -> bool:
        return key.startswith(OWN_KEYS)

    @classmethod
    def hint(cls, key: str) -> str:
        if key in EntrySection.names():
            return "it goes in an entry of `turns`, or under `default`"
        hint = super().hint(key)
        return hint if hint.endswith("?") else f"{hint}; start a key of your own with `x-`"


def check(model: type[M], document: Any) -> M:
    """Raises a LineError for the first thing wrong in the document, by line."""
    try:
        return model.model_validate(document)
    except ValidationError as failure:
        raise min((_line_error(document, error) for error in failure.errors()), key=lambda one: one.line) from None


def _line_error(document: Any, error: Any) -> LineError:
    line, place = locate(document, error["loc"])
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, WrongKey):
        line, _ = locate(document, (*error["loc"], *cause.trail))
    if error["type"] == "missing":
        cause = f"needs `{error['loc'][-1]}`"
    elif error["type"] in EXPECTED:
        cause = f"expected {EXPECTED[error['type']]}, got {shown(error['input'])}"
    message = str(cause or error["msg"])
    return LineError(line or locate(document, ())[0], f"{place}: {message}" if place else message)


def json_schema() -> dict[str, Any]:
    """The script's JSON Schema, for editors."""
    schema: dict[str, Any] = _tidied(ScriptSection.model_json_schema())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "agentemu script"}


def _tidied(schema: Any, names: bool = False) -> Any:
    """Without titles, and without defaults: most stand for "not given", which no value expresses."""
    if isinstance(schema, list):
        return [_tidied(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _tidied(inner, not names and key in ("properties", "$defs"))
        for key, inner in schema.items()
        if names or key not in ("title", "default")
    }
