"""What the recorded agents were asked and did, in terms that belong to no CLI."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from emulators.engine.events import Usage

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
class Act:
    """A step as a script writes it: `{kind: value}`. For a call, `output` is None until its result comes."""

    kind: str
    value: Any
    output: str | None = None
    failed: bool = False
    #: For a subagent, its thread's id.
    child: str | None = None


@dataclass
class Turn:
    """A prompt, where the record has it, and all that answered it."""

    cwd: str
    prompt: str | None = None
    time: float | None = None
    acts: list[Act] = field(default_factory=list)
    #: By model message, since a record may give one's several times.
    usage: dict[object, Usage] = field(default_factory=dict)


class Thread:
    def __init__(self, take: Take, id: str) -> None:
        self._take = take
        self.id = id
        self.path = Path()
        self.cwd = ""
        self.turns: list[Turn] = []
        #: Whether it is a subagent's.
        self.child = False
        self._calls: dict[str, list[Act]] = {}
        self._open = False

    @property
    def turn(self) -> Turn:
        if not self._open:
            self.turns.append(Turn(self.cwd))
            self._open = True
        self.turns[-1].cwd = self.turns[-1].cwd or self.cwd
        return self.turns[-1]

    def end(self) -> None:
        self._open = False

    def prompt(self, words: str, time: str | float | None = None) -> None:
        """`time` is ISO text, or epoch milliseconds."""
        seconds = datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time and time / 1000
        self.turns.append(Turn(self.cwd, text(words), seconds))
        self._open = True

    def speak(self, kind: str, words: str) -> None:
        if text(words).strip():
            self.turn.acts.append(Act(kind, words))

    def call(self, id: str, *acts: Act) -> None:
        self._calls[id] = list(acts)
        self.turn.acts += acts

    def called(self, id: str) -> list[Act]:
        return self._calls.get(id, [])

    def result(self, id: str, output: str, failed: bool) -> None:
        if id not in self._calls:
            self._take.notes["results of a call that is not in the record"] += 1
        for act in self.called(id):
            act.output, act.failed = text(output), bool(failed)

    def spend(self, message: object, *counts: int) -> None:
        """The counts are `input`, `output`, `cache_read` and `cache_write`."""
        self.turn.usage[message] = Usage(*(max(0, int(count or 0)) for count in counts))

    def fail(self, error: str) -> None:
        kind = next((kind for kind, signs in FAILURES.items() if re.search(signs, error, re.I)), None)
        if kind is None:
            self._take.notes["failures of no known kind, drafted as `server`"] += 1
        self.turn.acts.append(Act("fail", kind or "server"))


class Take:
    def __init__(self) -> None:
        self.threads: list[Thread] = []
        #: What was left out or changed, and how often.
        self.notes: Counter[str] = Counter()


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def shell(command: str) -> Act:
    return Act("shell", text(command))


def write(path: str, content: str) -> Act:
    return Act("write", {"path": text(path), "content": text(content)})


def edit(path: str, old: str, new: str) -> Act:
    return Act("edit", {"path": text(path), "old": text(old), "new": text(new)}) if old else write(path, new)


def asks(questions: list[dict[str, Any]]) -> list[Act]:
    options = [[text(option["label"]) for option in one.get("options") or []] for one in questions]
    return [
        Act("ask", {"question": text(one["question"]), "options": labels})
        for one, labels in zip(questions, options, strict=True)
    ]


def subagent(name: str, task: str) -> Act:
    return Act("subagent", {"name": text(name), "task": text(task)})


def tool(name: str, given: object, served: str = r"mcp__(.+?)__(.+)") -> Act:
    """`served` splits the name of an MCP server's tool."""
    found = re.fullmatch(served, name)
    names = {"server": found[1], "name": found[2]} if found else {"name": name}
    return Act("tool", names | {"input": given if isinstance(given, dict) else {}})
