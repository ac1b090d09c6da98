"""A run's prompts, tool calls and sessions, collected from the journal's events."""

from dataclasses import dataclass, field
from typing import Any, cast

from emulators.harness import processes
from emulators.state.events import Event
from emulators.state.journal import JournalReader
from emulators.types import Json

#: A CLI and a session's id.
Key = tuple[str, str | None]


@dataclass
class ToolCall:
    """A call that the agent made, allowed or not."""

    #: The CLI's own name for the tool, and its input as the CLI shapes it.
    name: str
    input: Any
    #: None if a real CLI ended its turn without reporting the result to its model.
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
    subagents: list["Session"] = field(default_factory=list)
    #: Whether no process has it open.
    closed: bool = False
    events: list[Json] = field(default_factory=list, repr=False)
    #: As of its last prompt.
    model: str = ""
    read_only: bool = False
    #: What the agent said, in order: each text, and each structured answer as its value.
    replies: list[Any] = field(default_factory=list)


class History:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.prompts: list[str] = []
        self.tools: list[ToolCall] = []
        #: Without the subagents', which are under their parents.
        self.sessions: list[Session] = []
        #: How many of those are open now, and were at most.
        self.live = self.peak = 0
        self._known: dict[Key, Session] = {}
        #: The processes that have each session open, and the sessions that each process has open.
        self._processes: dict[Key, set[int]] = {}
        self._open: dict[int, set[Key]] = {}
        self._subagents: set[Key] = set()
        #: The calls with no result yet, by their session and their `part`.
        self._running: dict[tuple[Key, int | None], ToolCall] = {}

    def add(self, event: Event) -> None:
        self.events.append(event)
        if event["event"] == "exit":
            self._close_all(event["pid"])
        id: str | None = event.get("session")
        if not id:
            return
        key = event["cli"], id
        opened = event["event"] == "session" or key not in self._known
        session = self._known.get(key) or self._new(id, event)
        session.events.append(cast(Json, event))
        if opened:
            if key not in self._processes and key not in self._subagents:
                self.live += 1
                self.peak = max(self.peak, self.live)
            session.closed = False
            self._processes.setdefault(key, set()).add(event["pid"])
            self._open.setdefault(event["pid"], set()).add(key)
        if event["event"] == "prompt":
            self.prompts.append(event["prompt"])
            session.prompts.append(event["prompt"])
            session.model, session.read_only = event.get("model", ""), event.get("read_only", False)
        elif event["event"] == "say":
            session.replies.append(event["text"])
        elif event["event"] == "answer":
            session.replies.append(event["value"])
        elif event["event"] == "steer":
            session.steered.append(event["text"])
        elif event["event"] == "fork":
            session.forked_from = event["forked_from"]
        elif event["event"] == "tool":
            facts = (event["name"], event["input"], event["allowed"], event["step"])
            self.tools.append(ToolCall(*facts, session.cli, id, event.get("reason", "")))
            session.tools.append(self.tools[-1])
            self._running[key, event.get("part")] = self.tools[-1]
        elif event["event"] == "result" and (call := self._running.pop((key, event.get("part")), None)):
            call.output, call.failed = event["output"], event["failed"]
        elif event["event"] == "close" and key in self._open.get(event["pid"], ()):
            self._open[event["pid"]].remove(key)
            self._close(event["pid"], key)

    def catch_up(self, reader: JournalReader) -> None:
        """Adds what is new, and closes the sessions of processes that were killed before they could journal it."""
        for event in reader.events():
            self.add(event)
        if dead := [pid for pid in self._open if not processes.status(pid)]:
            for event in reader.events():  # what happened while they were still alive
                self.add(event)
            for pid in dead:
                self._close_all(pid)

    def _new(self, id: str, event: Event) -> Session:
        cwd, parent_id = (event["cwd"], event["parent"]) if event["event"] == "session" else ("", None)
        session = self._known[event["cli"], id] = Session(id, event["cli"], cwd)
        if parent := self._known.get((event["cli"], parent_id)):
            parent.subagents.append(session)
            self._subagents.add((event["cli"], id))
        else:
            self.sessions.append(session)
        return session

    def _close_all(self, pid: int) -> None:
        for key in self._open.pop(pid, ()):
            self._close(pid, key)

    def _close(self, pid: int, key: Key) -> None:
        self._processes[key].remove(pid)
        if not self._processes[key]:
            del self._processes[key]
            self._known[key].closed = True
            if key not in self._subagents:
                self.live -= 1
