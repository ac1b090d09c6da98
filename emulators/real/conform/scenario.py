"""The built-in scenarios and the list of what is not compared. `docs/scenarios.md` describes their format."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from emulators.errors import EmulatorError
from emulators.real import clis
from emulators.real.values import texts_in
from emulators.types import Json

IGNORED = "_ignore.yaml"
TEXT_KEYS = ("say", "think", "reply", "answer", "shell", "output", "content", "new", "task", "question")
#: A shorter text would turn up in ids and in the vendor's prose by chance.
SHORTEST_TEXT = 4
T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]
Pattern = Json | str
Variables = dict[str, str | None]


class ScenarioStuck(Exception):
    """What the scenario waits for did not come."""


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class HttpAction(_Strict):
    """`to` is a method and a URL."""

    to: str
    body: Any = None
    headers: dict[str, str] = {}
    expect: Pattern | None = None
    wait: bool = True
    poll: bool = False

    @model_validator(mode="before")
    @classmethod
    def _short(cls, given: Any) -> Any:
        return {"to": given} if isinstance(given, str) else given


class Action(_Strict):
    """One thing that the client does."""

    send: Any = None
    write: str | None = None
    expect: Pattern | None = None
    seen: Pattern | None = None
    on: Literal["stdout", "stderr", "events"] | None = None
    close: Literal["stdin"] | None = None
    signal: str | None = None
    touch: str | None = None
    exists: str | None = None
    http: HttpAction | None = None
    listen: HttpAction | None = None
    cut: Literal["stdout", "stderr"] | None = None
    run: "ScenarioCommand | None" = None

    @property
    def kind(self) -> str:
        return next(iter(self.model_fields_set - {"on"}))

    @model_validator(mode="after")
    def _one(self) -> Self:
        if len(self.model_fields_set - {"on"}) != 1:
            raise ValueError("an action has one key, and may add `on`")
        return self


class TerminalAction(_Strict):
    """One thing that a person at the terminal does."""

    type: str | None = None
    paste: str | None = None
    press: Several[str] = []
    keys: Several[str] = []
    expect: str | None = None
    gone: str | None = None
    look: str | None = None
    resize: list[int] | None = None
    close: Literal["terminal"] | None = None
    signal: str | None = None
    touch: str | None = None
    exists: str | None = None

    @property
    def kind(self) -> str:
        return next(iter(self.model_fields_set))

    @model_validator(mode="after")
    def _one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("an action has one key")
        return self


class ScenarioAnswer(_Strict):
    when: Pattern
    do: Several[Action]
    times: int | None = None


class ScenarioCommand(_Strict):
    cmd: str | list[Any]
    stdin: str | None = None
    env: Variables = {}
    cwd: str = "."
    talk: Several[Action] = []
    answer: Several[ScenarioAnswer] = []
    capture: Several[Pattern] = []
    #: Whether each message on stdin and stdout follows a `Content-Length` header, and is no line.
    framed: bool = False
    #: With these, it runs on a terminal of `size` columns and rows.
    terminal: list[TerminalAction] | None = None
    size: tuple[int, int] = (100, 40)
    #: How many lines of each are compared, if not all.
    stdout: int | None = None
    stderr: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _short(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"cmd": given}


class Query(_Strict):
    sqlite: str
    query: str


class Scenario(_Strict):
    script: Json | None = None
    steps: list[Any] | None = None
    files: dict[str, Any] = {}
    env: Variables = {}
    git: bool = True
    run: Several[ScenarioCommand]
    compare: Several[str | Query] = []
    #: Set on loading. The name is `TOPIC/NAME`.
    cli: str = ""
    name: str = ""

    @property
    def id(self) -> str:
        return f"{self.cli}/{self.name}"

    @property
    def texts(self) -> set[str]:
        """What the script has the agent say, think, run or write. No rule may hide these."""
        found = map(str.strip, texts_in([self.script, self.steps], below=TEXT_KEYS))
        return {text for text in found if len(text) >= SHORTEST_TEXT}

    def named(self, globs: Sequence[str]) -> bool:
        names = (self.id, self.name, *self.name.split("/"))
        return any(fnmatchcase(name, glob) for glob in globs for name in names)


class Rule(_Strict):
    why: str
    only: Several[str] = ["*"]
    stream: Several[str] = ["*"]
    within: Several[Pattern] = Field([], alias="in")
    frame: Several[Pattern] = []
    field: Several[str] = []
    item: Several[Pattern] = []
    missing: bool = False
    compared_in: str | None = None
    value: Several[str] = []
    number: Several[str] = []
    text: Several[re.Pattern[str]] = []
    replacement: str = Field("…", alias="with")
    id: Several[re.Pattern[str]] = []
    join: Several[str] = []
    sorted: Several[str] = []
    repeated: Several[Pattern] = []
    unordered: Several[Pattern] = []
    last: Several[Pattern] = []
    some: Several[Pattern] = []
    apart: str | None = None

    @model_validator(mode="after")
    def _accounts_for_what_it_drops(self) -> Self:
        if bool(self.frame or self.field) != (self.missing or bool(self.compared_in)):
            raise ValueError("a rule with `frame` or `field`, and no other, needs `missing` or `compared_in`")
        return self


Action.model_rebuild()


def scenarios(cli: str, only: Sequence[str] = (), folder: Path | None = None) -> list[Scenario]:
    found = []
    for path in sorted(_folder(cli, folder).glob("[!_]*.yaml")):
        for name, scenario in _read(path, dict[str, Scenario], {}).items():
            scenario.cli, scenario.name = cli, f"{path.stem}/{name}"
            found.append(scenario)
    return [scenario for scenario in found if not only or scenario.named(only)]


def rules(cli: str, folder: Path | None = None) -> list[Rule]:
    """The CLI's own rules, and then the shared ones."""
    paths = [path for path in (_folder(cli, folder) / IGNORED, Path(__file__).with_name(IGNORED)) if path.exists()]
    return [rule for path in paths for rule in _read(path, list[Rule], [])]


def _folder(cli: str, other: Path | None) -> Path:
    return other / cli if other else clis.folder(cli) / "scenarios"


def _read(path: Path, kind: type[T], empty: T) -> T:
    try:
        data = YAML(typ="safe").load(path) or empty
        if isinstance(data, dict):  # a name that starts with `_` only holds anchors
            data = {name: given for name, given in data.items() if not str(name).startswith("_")}
        return TypeAdapter(kind).validate_python(data)
    except YAMLError as error:
        raise EmulatorError(f"{path}: {error}") from None
    except ValidationError as error:
        lines = [f"{path}: {'.'.join(map(str, found['loc']))}: {found['msg']}" for found in error.errors()]
        raise EmulatorError("\n".join(lines)) from None
