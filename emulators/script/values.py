"""The kinds of value that the schema is made of, each with its check and its JSON Schema."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from emulators.registry import CLIS, FIRST_CLIS, NEUTRAL_CLIS
from emulators.script.document import BLANK, Scalar, Table, advice, plain, shown
from emulators.script.plan import FAILURES

#: A year. Longer waits overflow the system's timers.
MAX_SECONDS = 365 * 24 * 3600
MAX_COUNT = 2**53
#: The signals that Linux and macOS share.
SIGNALS = (
    *("SIGHUP", "SIGINT", "SIGQUIT", "SIGILL", "SIGTRAP", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGUSR1"),
    *("SIGSEGV", "SIGUSR2", "SIGPIPE", "SIGALRM", "SIGTERM", "SIGXCPU", "SIGXFSZ", "SIGSYS", "SIGSTOP", "SIGTSTP"),
    *("SIGCONT", "SIGCHLD", "SIGWINCH"),
)
UNSTOPPABLE = ("SIGKILL", "SIGSTOP")
OUTCOMES = ("ok", "refused", "failed")
PLAN_STATUSES = ("pending", "in_progress", "completed")
STREAMS = ("stdout", "stderr")
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
SCALAR = {"type": ["string", "number", "boolean"]}


class WrongKey(ValueError):
    """An error that belongs on the line of one key of the mapping being checked."""

    def __init__(self, key: str | tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.trail = key if isinstance(key, tuple) else (key,)


class Section(BaseModel):
    """A mapping of the script. It knows its line, and names the nearest key to one that it does not have."""

    model_config = ConfigDict(extra="forbid", defer_build=True)
    #: Keys that may be left blank, which is the same as leaving them out.
    blanks: ClassVar[tuple[str, ...]] = ()

    #: The `Table` that it was read from.
    table: SkipJsonSchema[Any] = Field(default_factory=lambda: Table(0))

    @property
    def line(self) -> int:
        return int(self.table.line)

    @property
    def kind(self) -> str:
        """For a step, its key."""
        return type(self).__name__.lower()

    @classmethod
    def names(cls) -> Collection[str]:
        return _attributes(cls).keys()

    def given(self, *also: str) -> dict[str, Any]:
        """The keys that the script gave, by the script's names for them."""
        wanted = {*self.model_fields_set, *also}
        return {key: getattr(self, name) for key, name in _attributes(type(self)).items() if name in wanted}

    @classmethod
    def ignores(cls, key: str) -> bool:
        return False

    @classmethod
    def hint(cls, key: str) -> str:
        return advice(key, cls.names())

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        names = cls.names()
        if not isinstance(value, Table):
            raise ValueError(f"expected a mapping with keys from {', '.join(names)}; got {shown(value)}")
        kept: dict[str, Any] = {"table": value}
        for key, inner in value.items():
            if key not in names:
                if not cls.ignores(key):
                    comma = " (inside { }, put text that has a comma in quotes)" if inner is BLANK else ""
                    raise WrongKey(key, f"unknown key {shown(key)}; {cls.hint(key)}{comma}")
            elif not (key in cls.blanks and isinstance(inner, Scalar) and inner.value is None):
                kept[key] = inner
        return kept


@cache
def _attributes(model: type[Section]) -> dict[str, str]:
    """The attribute for each of a model's keys."""
    return {field.alias or name: name for name, field in model.model_fields.items() if name not in Section.model_fields}


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is BLANK:
        raise ValueError('expected text, got nothing; write "" for none, and put text that starts with # in quotes')
    if isinstance(value, Scalar):
        return value.text
    raise ValueError(f"expected text, got {shown(value)}; put text that has `: ` or starts with {{ or [ in quotes")


def _name(value: object) -> str:
    text = as_text(value)
    if not text or "\0" in text:
        raise ValueError("must not hold a NUL character" if text else "must not be empty")
    return text


def _numeric(value: object) -> float | None:
    """A number, even if it was put in quotes."""
    found = value.value if isinstance(value, Scalar) else value
    if isinstance(found, str):
        try:
            found = float(found)
        except ValueError:
            return None
    if isinstance(found, bool) or not isinstance(found, int | float):
        return None
    return None if isinstance(found, float) and math.isnan(found) else found


def _whole(least: int, most: int = MAX_COUNT, *, otherwise: str = "") -> Callable[[object], int]:
    def check(value: object) -> int:
        found = _numeric(value)
        if found is None or not least <= found <= most or found != int(found):
            limit = f" to {most}" if most < MAX_COUNT or (found or 0) > most else ""
            raise ValueError(f"expected a whole number from {least}{limit}{otherwise}, got {shown(value)}")
        return int(found)

    return check


def _amount(what: str, least: float, most: int) -> Callable[[object], float]:
    def check(value: object) -> float:
        found = _numeric(value)
        if found is None or not least <= found <= most:
            raise ValueError(f"expected a number of {what} from {least} to {most:,}, got {shown(value)}")
        return int(found) if found == int(found) else found

    return check


def _flag(value: object) -> bool:
    found = FLAGS.get(as_text(value).lower()) if isinstance(value, str | Scalar) and value is not BLANK else None
    if found is None:
        raise ValueError(f"expected true or false, got {shown(value)}")
    return found


def one_of(what: str, names: Sequence[str]) -> Callable[[object], str]:
    def check(value: object) -> str:
        if not isinstance(value, str) or value not in names:
            given = value if isinstance(value, str) else ""
            raise ValueError(f"{shown(value)} is not {what}; {advice(given, names)}")
        return value

    return check


def _times(value: object) -> int | None:
    if isinstance(value, str) and _numeric(value) is None:
        if value == "always":
            return None
        raise ValueError(f"{shown(value)} is not a number; did you mean `always`?")
    return _whole(1, otherwise=" or `always`")(value)


def _ending(value: object) -> int | str:
    if isinstance(value, str) and _numeric(value) is None:
        return one_of("a signal", SIGNALS)(value)
    return _whole(0, 255, otherwise=" or a signal's name")(value)


def _ignorable(value: object) -> str:
    if value in UNSTOPPABLE:
        raise ValueError(f"no process can ignore {value}")
    return one_of("a signal", SIGNALS)(value)


def _program(value: object) -> str:
    name = _name(value)
    if "/" in name or name.startswith(".") or not name.isprintable() or len(name.encode()) > 255:
        raise ValueError(f"{shown(name)} is not a plain file name: no `/`, no leading `.`, and at most 255 bytes")
    if name.lower() in (*FIRST_CLIS, *NEUTRAL_CLIS, "agentemu"):  # a script may have had a later CLI's name first
        raise ValueError(f"{shown(name)} is already the name of a program of this package")
    return name


def _command_glob(value: object) -> str:
    text = " ".join(_name(value).split(maxsplit=1))
    if set(_program(text.partition(" ")[0])) & set("*?"):
        raise ValueError("the program's name cannot be a glob")
    return text


def _object(value: object) -> Any:
    if not isinstance(value, dict):
        raise ValueError(f"expected a mapping, got {shown(value)}")
    return plain(value)


def _reply(value: object) -> Any:
    return plain(value) if isinstance(value, dict | list) else as_text(value)


def _listed(value: object) -> object:
    if value == []:
        raise ValueError("the list must not be empty")
    return value if isinstance(value, list) else [value]


def _schema(kind: str, **limits: object) -> WithJsonSchema:
    return WithJsonSchema({"type": kind, **limits})


def _any_of(*choices: object) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": list(choices)})


def _one_or_more(schema: object) -> WithJsonSchema:
    return _any_of(schema, {"type": "array", "items": schema, "minItems": 1})


Plain = Annotated[str, PlainValidator(as_text), WithJsonSchema(SCALAR)]
Name = Annotated[str, PlainValidator(_name), WithJsonSchema(SCALAR | {"minLength": 1})]
Flag = Annotated[bool, PlainValidator(_flag), _schema("boolean")]
Count = Annotated[int, PlainValidator(_whole(0)), _schema("integer", minimum=0)]
Positive = Annotated[int, PlainValidator(_whole(1)), _schema("integer", minimum=1)]
Seconds = Annotated[float, PlainValidator(_amount("seconds", 0, MAX_SECONDS)), _schema("number", minimum=0)]
Dollars = Annotated[float, PlainValidator(_amount("dollars", 0, 10**12)), _schema("number", minimum=0)]
Pace = Annotated[float, PlainValidator(_amount("characters a second", 0.001, 10**12)), _schema("number", minimum=0.001)]
Times = Annotated[int | None, PlainValidator(_times), _any_of({"type": "integer", "minimum": 1}, {"const": "always"})]
Data = Annotated[Any, PlainValidator(plain), WithJsonSchema({})]
Object = Annotated[Any, PlainValidator(_object), _schema("object")]
Reply = Annotated[Any, PlainValidator(_reply), WithJsonSchema({"type": [*SCALAR["type"], "object", "array"]})]
Failure = Annotated[str, PlainValidator(one_of("a kind of failure", FAILURES)), _schema("string", enum=list(FAILURES))]
Outcome = Annotated[str, PlainValidator(one_of("an outcome", OUTCOMES)), _schema("string", enum=list(OUTCOMES))]
PlanStatus = Annotated[
    str, PlainValidator(one_of("a status", PLAN_STATUSES)), _schema("string", enum=list(PLAN_STATUSES))
]
Stream = Annotated[str, PlainValidator(one_of("a stream", STREAMS)), _schema("string", enum=list(STREAMS))]
Status = Annotated[int, PlainValidator(_whole(0, 255)), _schema("integer", minimum=0, maximum=255)]
CommandGlob = Annotated[str, PlainValidator(_command_glob), WithJsonSchema(SCALAR)]
Ending = Annotated[
    int | str,
    PlainValidator(_ending),
    _any_of({"type": "integer", "minimum": 0, "maximum": 255}, {"enum": list(SIGNALS)}),
]
Signals = Annotated[
    list[Annotated[str, PlainValidator(_ignorable)]],
    BeforeValidator(_listed),
    _one_or_more({"enum": [name for name in SIGNALS if name not in UNSTOPPABLE]}),
]
Cli = Annotated[str, PlainValidator(one_of("a CLI", CLIS)), _schema("string", enum=list(CLIS))]
Clis = Annotated[list[Cli], BeforeValidator(_listed), _one_or_more({"enum": list(CLIS)})]
Programs = Annotated[list[Annotated[str, PlainValidator(_program)]], BeforeValidator(_listed), _one_or_more(SCALAR)]
Names = Annotated[list[Name], BeforeValidator(_listed), _one_or_more(SCALAR)]
Texts = Annotated[list[Plain], BeforeValidator(_listed), _one_or_more(SCALAR)]
