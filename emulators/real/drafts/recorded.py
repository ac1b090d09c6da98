"""What the recorded agents were asked and did, in terms that belong to no CLI, and the base class of its readers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from emulators.engine.events import Usage
from emulators.real.drafts import failures
from emulators.toolkit.tool_names import ToolNames
from emulators.types import Json

#: What a reader raises for a record that lacks a field, or has one of another type.
MALFORMED = (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError)
Tools = dict[str, Callable[[Json], list["RecordedStep"]]]
#: The path of a skill's text. Its group is the skill's name.
SKILL_FILE = r"(?:[^\n;&|]*/)?skills/(?:\S*/)?([\w.-]+)/SKILL\.md"
#: Notes that several readers make.
OWN_COMMANDS = "commands that the user ran, which are left out"
IMAGES = "prompts with an image or a file, which is left out"
INTERRUPTED = "interrupted turns, drafted as far as they came"


@dataclass
class RecordedStep:
    """A step as a script writes it: `{kind: value}`. For a call, `output` is None until its result comes."""

    kind: str
    value: Any
    output: str | None = None
    failed: bool = False
    #: For a subagent, its session's id.
    child: str | None = None
    background: bool = False
    #: What the calls of one model message share, and the call's id. One call may make several steps.
    message: object = None
    call: str | None = None
    #: What the user is told of it.
    note: str | None = None


@dataclass
class RecordedTurn:
    """A prompt, where the record has it, and all that answered it."""

    cwd: str
    prompt: str | None = None
    time: float | None = None
    steps: list[RecordedStep] = field(default_factory=list)
    #: Whether a replay may well not send its prompt.
    optional: bool = False
    #: By model message, since a record may give one's several times.
    usage: dict[object, Usage] = field(default_factory=dict)


class RecordedSession:
    """The turns of one conversation, as a reader adds to them."""

    def __init__(self, notes: Counter[str], id: str) -> None:
        self.notes = notes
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

    def take_back_text(self) -> str:
        """Removes the last text, which was no answer, and goes on with the turn that it had followed."""
        steps = self.turns[-1].steps if self.turns else []
        words: str = steps.pop().value if steps and steps[-1].kind == "say" else ""
        if not steps and len(self.turns) > 1:
            self.turns[-2].usage |= self.turns[-1].usage
            del self.turns[-1]
        self._open = bool(self.turns)
        return words

    def prompt(self, words: str, time: str | float | None = None) -> None:
        """`time` is ISO text, or epoch milliseconds."""
        seconds = datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time and time / 1000
        self.turns.append(RecordedTurn(self.cwd, text(words), seconds))
        self._open = True

    def add_text(self, kind: str, words: str) -> None:
        if text(words).strip():
            self.turn.steps.append(RecordedStep(kind, words))

    def call(self, id: str, *steps: RecordedStep, message: object = None) -> None:
        for step in steps:
            step.call, step.message = id, message
        self._calls[id] = list(steps)
        self.turn.steps += steps

    def replace_call(self, id: str, steps: list[RecordedStep]) -> None:
        """Puts a better account of a call in the place of the first. One that has no first is added."""
        old = self.steps_of_call(id)
        for turn in reversed(self.turns if old else ()):
            if (at := next((at for at, step in enumerate(turn.steps) if step is old[0]), None)) is not None:
                for step in steps:
                    step.call, step.message = id, old[0].message
                    step.background = old[0].background and step.kind == old[0].kind
                turn.steps[at : at + len(old)] = self._calls[id] = steps
                return
        self.call(id, *steps)

    def steps_of_call(self, id: str) -> list[RecordedStep]:
        return self._calls.get(id, [])

    def result(self, id: str, output: str, failed: bool) -> None:
        if id not in self._calls:
            self.notes["results of a call that is not in the record"] += 1
        for step in self.steps_of_call(id):
            step.output, step.failed = text(output), bool(failed)

    def add_usage(self, message: object, *counts: int) -> None:
        """The counts are `input`, `output`, `cache_read` and `cache_write`."""
        self.turn.usage[message] = Usage(*(max(0, int(count or 0)) for count in counts))

    def fail(self, error: str, hint: str = "") -> None:
        """`hint` is what the record has beside the error's words, such as a status."""
        kind = failures.kind_of(f"{hint} {error}")
        if kind is None:
            self.notes["failures of no known kind, drafted as `server`"] += 1
        worded = kind in (None, "invalid_request")
        self.turn.steps.append(RecordedStep("fail", failures.with_message(kind or "server", error) if worded else kind))

    def compact(self, summary: str, by_itself: bool = True) -> None:
        if by_itself:
            self.turn.steps.append(RecordedStep("compact", text(summary).strip() or "A summary."))
        else:
            self.notes["compactions that the client asked for, which take no step"] += 1


class RecordedRun:
    def __init__(self) -> None:
        self.sessions: list[RecordedSession] = []
        #: What was left out or changed, and how often.
        self.notes: Counter[str] = Counter()


class TranscriptReader:
    """Reads one file into a recorded run of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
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

    def subagent_files(self) -> list[Path]:
        """The files of the subagents that this one names."""
        return []

    def children(self) -> list[str]:
        """The ids of the subagents' sessions."""
        steps = (step for session in self.run.sessions for turn in session.turns for step in turn.steps)
        return [step.child for step in steps if isinstance(step.child, str)]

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


def plain_tools(names: ToolNames) -> Tools:
    """How to read the calls that the emulator makes by this table."""
    makers: dict[str, Callable[..., RecordedStep]] = {"write": write, "edit": edit}

    def reader(kind: str, keys: list[str]) -> Callable[[Json], list[RecordedStep]]:
        make: Callable[..., RecordedStep] = makers.get(kind, lambda value: RecordedStep(kind, text(value)))
        return lambda given: [make(*(given[key] for key in keys))]

    return {name: reader(kind, keys) for kind, (name, *keys) in names.tools.items()}


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def read_or_skill(path: str) -> RecordedStep:
    """For a CLI that uses a skill by reading its file."""
    skill = re.fullmatch(SKILL_FILE, path)
    return RecordedStep("skill", skill[1]) if skill else RecordedStep("read", path)


def write(path: str, content: str) -> RecordedStep:
    return RecordedStep("write", {"path": text(path), "content": text(content)})


def edit(path: str, old: str, new: str) -> RecordedStep:
    return RecordedStep("edit", {"path": text(path), "old": text(old), "new": text(new)}) if old else write(path, new)


def question(given: dict[str, Any]) -> RecordedStep:
    options = [text(option["label"]) for option in given.get("options") or []]
    return RecordedStep("ask", {"question": text(given["question"]), "options": options})


def subagent(name: str, task: str, kind: str | None = None, usual: str = "") -> RecordedStep:
    """`usual` is this CLI's name for the kind of agent that a step with no `type` runs."""
    typed = {"type": text(kind)} if kind and kind != usual else {}
    return RecordedStep("subagent", {"name": text(name), "task": text(task), **typed})


def plan(items: Iterable[tuple[str, str]]) -> RecordedStep:
    """Each item is its text and its status."""
    known = {"pending": "pending", "in_progress": "in_progress", "inProgress": "in_progress"}
    return RecordedStep("plan", [{"text": text(one), "status": known.get(state, "completed")} for one, state in items])


def in_background(step: RecordedStep, wanted: object) -> RecordedStep:
    step.background = wanted is True
    return step


def tool(name: str, given: object, mcp_tool: str = r"mcp__(.+?)__(.+)") -> RecordedStep:
    """`mcp_tool` splits the name of an MCP server's tool."""
    found = re.fullmatch(mcp_tool, name)
    names = {"server": found[1], "name": found[2]} if found else {"name": name}
    return RecordedStep("tool", names | {"input": given if isinstance(given, dict) else {}})
