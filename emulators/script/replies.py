"""What a `call` function is given, and how what it gives back is read."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from emulators.errors import ScriptError
from emulators.script.plan import TOOL_STEPS
from emulators.script.steps import BESIDE, STEPS
from emulators.types import Json

#: Keys of steps that the first release did not have. A function that returns `{"plan": [...]}` still gives an answer.
ANSWER_KEYS = frozenset({"parallel", "compact", "skill", "plan", "background", "expect"})


@dataclass(frozen=True)
class _FromJson:
    @classmethod
    def of(cls, data: Json) -> Self:
        return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})


@dataclass(frozen=True)
class Request(_FromJson):
    """A prompt, and what the client asked for along with it."""

    prompt: str
    cli: str
    model: str = ""
    #: The JSON Schema that the answer should fit, if the client gave one.
    schema: Json | None = None
    #: This is the conversation's Nth prompt, from 1.
    turn: int = 1
    session: str = ""
    cwd: str = ""
    effort: str | None = None
    read_only: bool = False
    system: str = ""
    #: "prompt", "steer", "feedback" (from a Stop hook), "notification" (of a task in the background) or "goal".
    kind: str = "prompt"


@dataclass(frozen=True)
class Outcome(_FromJson):
    """How the step went that a generator last yielded."""

    allowed: bool = True
    failed: bool = False
    output: str = ""
    #: The person's answer to an `ask`.
    answer: str | None = None
    #: The message that ended a `wait: steer`.
    steering: str | None = None


def returned(value: object, request: Request) -> list[object]:
    """The steps that a returned value stands for. It is a reply, unless it is written as steps are."""
    if value is None:
        raise ScriptError("it returned None; return a reply or a list of steps")
    if isinstance(value, list | tuple):
        items = (request.schema or {}).get("items")
        if any(_is_step(item, items) for item in value) or not (value or request.schema):
            return [_step(item) for item in value]
    elif _is_step(value, request.schema):
        return [value]
    elif isinstance(value, Mapping) and len(value) == 1 and not _asked_for(value, request.schema):
        if "reply" in value:
            return [_reply(value["reply"])]
        if isinstance(value.get("steps"), list) and any(_is_step(item, None) for item in value["steps"]):
            return yielded(value["steps"])
    return [_reply(value)]


def yielded(value: object) -> list[object]:
    """The steps that a yielded value stands for. Here a mapping is always a step."""
    if value is None:
        return []
    return [_step(item) for item in value] if isinstance(value, list | tuple) else [_step(value)]


def _step(value: object) -> object:
    return value if isinstance(value, Mapping) else _reply(value)


def _reply(value: object) -> Json:
    return {"say" if isinstance(value, str | int | float) else "answer": value}


def _is_step(value: object, schema: Any) -> bool:
    if not isinstance(value, Mapping) or _asked_for(value, schema):
        return False
    kinds = [key for key in value if key not in BESIDE]
    if kinds == ["parallel"] and isinstance(value["parallel"], list):
        return any(_is_step(inner, None) for inner in value["parallel"])
    if len(kinds) != 1 or kinds[0] not in STEPS:
        return False
    return all(key not in ANSWER_KEYS or kinds[0] in TOOL_STEPS - ANSWER_KEYS for key in value)


def _asked_for(value: Mapping[Any, Any], schema: Any) -> bool:
    """Whether the client's schema has one of these keys, as one for `{"answer": 42}` would."""
    if not isinstance(schema, dict):
        return False
    return "$ref" in schema or any(key in schema.get("properties", ()) for key in value)
