"""What the recorded agents were asked and did, in terms that belong to no CLI, and the base class of its readers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from emulators.engine.events import Usage
from emulators.types import Json

#: What a reader raises for a record that lacks a field, or has one of another type.
MALFORMED = (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError)
Tools = dict[str, Callable[[Json], list["RecordedStep"]]]
#: What a service's error says, for each kind of `fail` step. The first that fits wins.
FAILURES = {
    "context_length": r"too long|context.?(window|overflow|length)",
    "auth": r"\b40[13]\b|authentication|unauthorized|api.key|log ?in",
    "model_not_found": r"\b404\b|not.?found|does not exist",
    "rate_limit": r"\b429\b|rate.?limit|usage.?limit",
    "overloaded": r"\b529\b|overloaded|at capacity",
    "server": r"\b5\d\d\b|server.?error|high demand",
}


@dataclass
class RecordedStep:
    """A step as a script writes it: `{kind: value}`. For a call, `output` is None until its result comes."""

    kind: str
    value: Any
    output: str | None = None
    failed: bool = False
    #: For a subagent, its session's id.
    child: str | None = None


@dataclass
class RecordedTurn:
    """A prompt, where the record has it, and all that answered it."""

    cwd: str
    prompt: str | None = None
    time: float | None = None
    steps: list[RecordedStep] = field(default_factory=list)
    #: By model message, since a record may give one's several times.
    usage: dict[object, Usage] = field(default_factory=dict)


class RecordedSession:
    """The turns of one conversation, as a reader adds to them."""

    def __init__(self, notes: Counter[str], id: str) -> None:
        self._notes = notes
        self.id = id
        self.path = Path()
        self.cwd = ""
        self.turns: list[RecordedTurn] = []
        #: Whether it is a subagent's.
        self.child = False
        self._calls: dict[str, list[RecordedStep]] = {}
        self._open = False

    @property
    def turn(self) -> RecordedTurn:
        if not self._open:
            self.turns.append(RecordedTurn(self.cwd))
            self._open = True
        self.turns[-1].cwd = self.turns[-1].cwd or self.cwd
        return self.turns[-1]

    def end(self) -> None:
        self._open = False

    def prompt(self, words: str, time: str | float | None = None) -> None:
        """`time` is ISO text, or epoch milliseconds."""
        seconds = datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time and time / 1000
        self.turns.append(RecordedTurn(self.cwd, text(words), seconds))
        self._open = True

    def add_text(self, kind: str, words: str) -> None:
        if text(words).strip():
            self.turn.steps.append(RecordedStep(kind, words))

    def call(self, id: str, *steps: RecordedStep) -> None:
        self._calls[id] = list(steps)
        self.turn.steps += steps

    def steps_of_call(self, id: str) -> list[RecordedStep]:
        return self._calls.get(id, [])

    def result(self, id: str, output: str, failed: bool) -> None:
        if id not in self._calls:
            self._notes["results of a call that is not in the record"] += 1
        for step in self.steps_of_call(id):
            step.output, step.failed = text(output), bool(failed)

    def add_usage(self, message: object, *counts: int) -> None:
        """The counts are `input`, `output`, `cache_read` and `cache_write`."""
        self.turn.usage[message] = Usage(*(max(0, int(count or 0)) for count in counts))

    def fail(self, error: str) -> None:
        kind = next((kind for kind, signs in FAILURES.items() if re.search(signs, error, re.I)), None)
        if kind is None:
            self._notes["failures of no known kind, drafted as `server`"] += 1
        self.turn.steps.append(RecordedStep("fail", kind or "server"))


class RecordedRun:
    def __init__(self) -> None:
        self.sessions: list[RecordedSession] = []
        #: What was left out or changed, and how often.
        self.notes: Counter[str] = Counter()


class TranscriptReader:
    """Reads one file into a recorded run of its own."""

    def __init__(self) -> None:
        self.run = RecordedRun()
        self._sessions: dict[str, RecordedSession] = {}

    @staticmethod
    def stored(path: Path, since: float) -> Iterable[Json]:
        """The records in an SQLite store that have changed since then, for a CLI that keeps one."""
        return ()

    def read(self, record: Json) -> bool:
        """Returns whether the record is of a known kind. A malformed one raises one of `MALFORMED`."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last record."""

    def subagent_files(self, path: Path) -> list[Path]:
        """The files of the subagents that this one names."""
        return []

    def session(self, id: str) -> RecordedSession:
        if id not in self._sessions:
            self._sessions[id] = RecordedSession(self.run.notes, id)
            self.run.sessions.append(self._sessions[id])
        return self._sessions[id]


def steps_of(tools: Tools, name: str, given: Any, mcp_tool: str) -> list[RecordedStep]:
    """A call as steps that any CLI can run. One that the model got wrong stays as it was made."""
    try:
        return tools[name](given)
    except MALFORMED:
        return [tool(name, given, mcp_tool)]


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def write(path: str, content: str) -> RecordedStep:
    return RecordedStep("write", {"path": text(path), "content": text(content)})


def edit(path: str, old: str, new: str) -> RecordedStep:
    return RecordedStep("edit", {"path": text(path), "old": text(old), "new": text(new)}) if old else write(path, new)


def question(given: dict[str, Any]) -> RecordedStep:
    options = [text(option["label"]) for option in given.get("options") or []]
    return RecordedStep("ask", {"question": text(given["question"]), "options": options})


def subagent(name: str, task: str) -> RecordedStep:
    return RecordedStep("subagent", {"name": text(name), "task": text(task)})


def tool(name: str, given: object, mcp_tool: str = r"mcp__(.+?)__(.+)") -> RecordedStep:
    """`mcp_tool` splits the name of an MCP server's tool."""
    found = re.fullmatch(mcp_tool, name)
    names = {"server": found[1], "name": found[2]} if found else {"name": name}
    return RecordedStep("tool", names | {"input": given if isinstance(given, dict) else {}})
