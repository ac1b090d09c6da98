"""What the stub learns of a real CLI's process besides its requests: its hooks, and which calls it lets run.

Each CLI has its own sources: a log that it is told to write, an extension, the lines between it and its client.
"""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from emulators.engine import outcomes
from emulators.engine.events import Call, HookDetails, ToolOutcome, Usage
from emulators.real.request import ModelRequest
from emulators.real.scripted_shell import ScriptedShell
from emulators.runtime import waiting
from emulators.state.events import Event
from emulators.types import HookDecision, Json

#: How long the stub waits for news of something that has happened already.
LATE_SECONDS = 2


@dataclass
class Launch:
    """A process that is about to become a real CLI. An observer may change `argv` and `env`."""

    argv: list[str]
    env: dict[str, str]
    cwd: str
    pid: int
    #: False if the CLI is to be left as it is, as far as can be.
    observed: bool
    #: An empty folder for this process.
    folder: Path
    #: Whether the script may have a `shell` step that gives its own result.
    pretends: bool
    #: Writes an executable of this name that stands in for this shell, and returns its path.
    write_shell: Callable[[str, str], str]
    #: Trusts a further working folder, if the script says so.
    trust: Callable[[str], None]


@dataclass
class HookNote:
    hook: str
    decision: HookDecision = "none"
    reason: str = ""
    #: None if the CLI does not say.
    session: str | None = None
    ran: HookDetails | None = None
    outranked: bool = False


@dataclass
class CallStart:
    """The CLI has permitted a call. `input` is set if a hook or the client has changed it."""

    id: str
    input: Json | None = None
    session: str | None = None


@dataclass
class TurnEnd:
    session: str | None = None
    #: Whether a hook kept the turn's prompt from the model.
    stopped: bool = False
    interrupted: bool = False


Note = HookNote | CallStart | TurnEnd


class Observer:
    """This base class learns nothing. It also stands for a process that did not start through a launcher."""

    #: Whether a `TurnEnd`, or the end of the process, follows each turn.
    reports_turn_end = False
    #: The lines between the CLI and its client that have one of these words go to `read_frame`.
    relayed: tuple[str, ...] = ()
    #: The lines of this file go to `read_log`.
    log: Path | None = None
    shell: ScriptedShell | None = None
    #: Whether a hook has put the last call off until the conversation is resumed.
    deferred = False
    #: The hooks that are journalled before a call's verdict, and those between that and its result.
    before_verdict: tuple[str, ...] = ()
    before_result: tuple[str, ...] = ()

    def __init__(self) -> None:
        #: What has happened and is not journalled yet, in order.
        self.notes: list[Note] = []
        self.lock = threading.RLock()
        self.offset = 0

    # For a CLI to override

    def prepare(self, launch: Launch) -> None:
        """Has the process report to this observer."""

    def read_log(self, line: str) -> None: ...

    def read_frame(self, frame: Json, from_client: bool) -> None: ...

    def on_request(self) -> None:
        """The process has sent a request of any kind."""

    def in_order(self, notes: list[HookNote]) -> list[HookNote]:
        return notes

    def read_request(self, request: ModelRequest) -> None:
        """Takes notes from a request, or corrects it."""

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        """Takes notes from an outcome that was read from a result's words, or corrects it."""

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        """The outcome of a call on which the CLI ended its turn, if that is known and was no interrupt."""
        return None

    def stopped_turn(self, session: str, outcome: ToolOutcome) -> bool:
        """Whether a hook or a refusal has ended the turn at the call that had this outcome."""
        return False

    def why_command_could_run(self, request: ModelRequest) -> str | None:
        """None if it is certain that a command with a scripted result will not run."""
        return None if self.shell else "it was not started through the run's PATH or `agentemu.path`"

    def resolve_shell(self, argv: list[str], env: dict[str, str]) -> list[str]:
        """What to run when the CLI starts the stand-in for its shell like this."""
        return self.shell.resolve(argv) if self.shell else argv

    def expect(self, call: Call) -> None:
        """The model is about to make this call."""
        if self.shell:
            self.shell.expect(call)

    # For the stub

    def catch_up(self, frame: Json | None = None, from_client: bool = False) -> None:
        """Reads what the log has gained, and then the frame."""
        with self.lock:
            known = len(self.notes)
            if self.log and self.log.is_file():
                with self.log.open("rb") as file:
                    file.seek(self.offset)
                    whole, end, _ = file.read().rpartition(b"\n")
                self.offset += len(whole + end)
                for line in whole.decode(errors="replace").split("\n") if whole else ():
                    self.read_log(line)
            if frame:
                self.read_frame(frame, from_client)
            if len(self.notes) != known:
                waiting.wake()

    def await_log(self, until: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + LATE_SECONDS
        self.catch_up()
        while self.log and not until() and time.monotonic() < deadline:
            time.sleep(0.002)
            self.catch_up()
        return until()

    def start_of(self, call: Call) -> CallStart | None:
        return next((note for note in self.notes[:] if isinstance(note, CallStart) and note.id == call.id), None)

    def turn_end(self, session: str) -> TurnEnd | None:
        ends = (note for note in self.notes[:] if isinstance(note, TurnEnd))
        return next((note for note in ends if note.session in (None, session)), None)

    def first_later_note(self, session: str, call_ran: bool) -> Note | None:
        """The first of a session's notes that comes after a call's result, or if it has not run, after its verdict."""
        earlier = self.before_verdict + (self.before_result if call_ran else ())
        for note in self.notes[:]:
            later = isinstance(note, HookNote) and note.hook not in earlier
            if note.session in (None, session) and (
                later or isinstance(note, TurnEnd if call_ran else TurnEnd | CallStart)
            ):
                return note
        return None

    def drop_turn_end(self, session: str) -> None:
        with self.lock:
            end = self.turn_end(session)
            self.notes[:] = [note for note in self.notes if note is not end]

    def take(self, session: str | None, before: Note | None = None) -> Iterator[Event]:
        """Removes a session's notes, or with None all of them, and returns them as the journal's events."""
        with self.lock:
            end = next((at for at, note in enumerate(self.notes) if note is before), len(self.notes))
            taken = [note for note in self.notes[:end] if session is None or note.session in (None, session)]
            self.notes[:end] = [note for note in self.notes[:end] if not any(note is one for one in taken)]
        hooks: list[HookNote] = []
        for note in [*taken, None]:
            if isinstance(note, HookNote):
                hooks.append(note)
                continue
            for hook in self.in_order(hooks):
                for event in outcomes.hook_events(hook.hook, hook.decision, hook.reason, hook.ran, hook.outranked):
                    yield _of_session(event, hook.session)
            hooks = []
            if isinstance(note, TurnEnd) and note.stopped:
                yield _of_session({"event": "end", "outcome": "stopped", "usage": vars(Usage())}, note.session)


def _of_session(event: Event, session: str | None) -> Event:
    if session:
        event["session"] = session
    return event
