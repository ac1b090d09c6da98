"""A run as a test looks at it: prompts, tool calls and sessions, added up from the journal's events."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import psutil

from emulators.state.journal import Reader
from emulators.types import Json


@dataclass
class ToolCall:
    """A call that the agent made, allowed or not."""

    #: The CLI's own name for the tool, and its input as the CLI shapes it.
    name: str
    input: Any
    #: None if a real CLI ended its turn without telling its model.
    allowed: bool | None
    #: The kind of step that made it, which is the same on every CLI: "shell", "write" and so on.
    step: str
    cli: str
    session: str
    #: Why it was refused.
    reason: str = ""
    #: None until it has finished, and for ever if it was refused.
    output: str | None = None
    failed: bool = False


@dataclass
class Session:
    """One conversation, through all of its resumes."""

    id: str
    cli: str
    cwd: str = ""
    #: The id of the session that it is a fork of.
    forked_from: str | None = None
    prompts: list[str] = field(default_factory=list)
    #: The messages that arrived during a turn.
    steered: list[str] = field(default_factory=list)
    tools: list[ToolCall] = field(default_factory=list)
    subagents: list[Session] = field(default_factory=list)
    #: Whether no process has it open.
    closed: bool = False
    events: list[Json] = field(default_factory=list, repr=False)


class History:
    def __init__(self) -> None:
        self.events: list[Json] = []
        self.prompts: list[str] = []
        self.tools: list[ToolCall] = []
        #: Without the subagents', which are under their parents.
        self.sessions: list[Session] = []
        self.peak = 0
        self._known: dict[tuple[str, str], Session] = {}
        #: The processes that have each session open.
        self._holders: dict[tuple[str, str], set[int]] = {}
        self._subagents: set[tuple[str, str]] = set()

    @property
    def live(self) -> int:
        return len(self._holders.keys() - self._subagents)

    def add(self, event: Json) -> None:
        self.events.append(event)
        kind = event["event"]
        if kind == "exit":
            self._release(event["pid"], list(self._holders))
        if not event.get("session"):
            return
        key = event["cli"], event["session"]
        opened = kind == "session" or key not in self._known
        session = self._known.get(key) or self._new(key, event)
        session.events.append(event)
        if opened:
            session.closed = False
            self._holders.setdefault(key, set()).add(event["pid"])
            self.peak = max(self.peak, self.live)
        if kind == "close":
            self._release(event["pid"], [key] if key in self._holders else [])
        else:
            self._note(session, kind, event)

    def catch_up(self, reader: Reader) -> None:
        """Adds what is new, and closes the sessions of processes that were killed and so could not say it."""
        for event in reader.events():
            self.add(event)
        if dead := {pid for holders in self._holders.values() for pid in holders if not _running(pid)}:
            for event in reader.events():  # what happened while they were still alive
                self.add(event)
            for pid in dead:
                self._release(pid, list(self._holders))

    def _new(self, key: tuple[str, str], event: Json) -> Session:
        session = self._known[key] = Session(event["session"], event["cli"], event.get("cwd", ""))
        if parent := self._known.get((event["cli"], event.get("parent", ""))):
            parent.subagents.append(session)
            self._subagents.add(key)
        else:
            self.sessions.append(session)
        return session

    def _release(self, pid: int, keys: list[tuple[str, str]]) -> None:
        for key in keys:
            self._holders[key].discard(pid)
            if not self._holders[key]:
                del self._holders[key]
                self._known[key].closed = True

    def _note(self, session: Session, kind: str, event: Json) -> None:
        if kind == "prompt":
            self.prompts.append(event["prompt"])
            session.prompts.append(event["prompt"])
        elif kind == "steer":
            session.steered.append(event["text"])
        elif kind == "fork":
            session.forked_from = event["forked_from"]
        elif kind == "tool":
            facts = (event["name"], event["input"], event["allowed"], event.get("step", "tool"))
            call = ToolCall(*facts, session.cli, session.id, event.get("reason", ""))
            self.tools.append(call)
            session.tools.append(call)
        elif kind == "result" and session.tools:
            session.tools[-1].output, session.tools[-1].failed = event["output"], event["failed"]


def _running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
