"""Injects the fault of one `agentemu drill` run into whatever script is playing.

The drill describes it in a file of the state folder, which every sandboxed agent can reach:

    file    {fault, cli, arguments: {ARGUMENT: MODE}, modes: {MODE: effect}}
    effect  {once?, start?, dialog?, before?, instead?, ending?, suffix?, note?, split?, join?}

A process is in the mode of the first of these arguments that it has, or else in that of TERMINAL on a terminal,
or else in that of "".
With `once`, the fault is injected one time in the whole run.
`start`, `before`, `instead` and `ending` are compiled steps: at the start, before a
prompt's entry, in place of it (so that a retry still finds the entry), and when the process would have exited.
`suffix` is added to each entry's closing text. `note` is `{repeat, times, most?}`, for a field that is added to
the frames that hold the agent's words, or to so many at most. `split` is "lines" or "characters". With `join`, a
turn's lines come in one write. `dialog` is shown at the start, by `protocols/terminal/faults.py`.
"""

import os
import re
from itertools import islice, pairwise

from emulators import files, jsontext
from emulators.engine import faults
from emulators.engine.matcher import ScriptMatcher
from emulators.engine.player import UNKNOWN, Player
from emulators.engine.process import Process, has_terminal
from emulators.engine.spec import SESSION
from emulators.engine.wire import Wire
from emulators.hints import Entry, Event, Json, NoReturn, Sequence, Wait
from emulators.runtime import waiting
from emulators.script.match import PromptRequest
from emulators.state import folder
from emulators.state.journal import Journal

#: The bytes of a character after its first.
CONTINUATION = re.compile(rb"[\x80-\xbf]")
SPLITS_A_LINE = 32
JOINED_LINES = 1000
TERMINAL = "<terminal>"


def mode_of(argv: Sequence[str], modes: dict[str, str], on_terminal: bool) -> str:
    words = {*argv, *map("=".join, pairwise(argv))} - {"", TERMINAL}
    default = modes[TERMINAL if on_terminal and TERMINAL in modes else ""]
    return next((mode for argument, mode in modes.items() if argument in words), default)


class FaultInjection:
    """The fault, as it applies to one process."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._path = os.path.join(journal.state, folder.DRILL)
        self._fault: Json = jsontext.loads(files.read(self._path))
        self.effect: Json = {}
        self.injected = False

    def choose_effect(self, argv: Sequence[str]) -> None:
        if self._fault["cli"] == self._journal.cli:
            self.effect = self._fault["modes"].get(mode_of(argv, self._fault["arguments"], has_terminal()), {})

    def claim(self) -> bool:
        """Whether the fault may be injected now."""
        if self.effect.get("once"):
            try:
                os.close(os.open(f"{self._path}.claimed", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            except FileExistsError:
                return False
        return bool(self.effect)

    def record(self, session: str = "") -> None:
        """Journals that the fault was injected. A run without that event is not graded."""
        if not self.injected:
            self.injected = True
            event: Event = {"event": "drill", "fault": self._fault["fault"]}
            if session:
                event["session"] = session
            self._journal.record(event)


class FaultJournal(Journal):
    """Keeps the agent's latest words, which are journalled before they are printed."""

    #: The ways in which they stand in a frame's JSON.
    words: Sequence[str] = ()

    def record(self, event: Event) -> None:
        if event["event"] == "say":
            self.words = [jsontext.dumps(event["text"])]
        elif event["event"] == "answer":
            value = jsontext.dumps(event["value"])
            self.words = [value, jsontext.dumps(value)]
        super().record(event)


class FaultWire(Wire):
    def __init__(self, injection: FaultInjection, journal: FaultJournal) -> None:
        super().__init__()
        self._injection = injection
        self._journal = journal
        self._effect: Json = {}
        self._noted = 0

    def activate(self) -> None:
        with self.lock:
            self._effect = self._injection.effect
            if self._effect.get("join"):
                self.hold(JOINED_LINES)

    def _record_if_read(self) -> None:
        if self.heard():
            self._injection.record()

    def send(self, frame: Json, answers: str | None = None, *, more: bool = False) -> None:
        note = self._effect.get("note")
        if note and self._noted != note.get("most") and self._holds_agent_text(frame):
            self._noted += 1
            field = {"note": note["repeat"] * note["times"]}
            # JSON-RPC allows no further member beside `params`.
            frame = frame | ({"params": frame["params"] | field} if "params" in frame else field)
            if "split" not in self._effect:
                self._record_if_read()
        super().send(frame, answers)  # a line a write, unless the fault says otherwise

    def _holds_agent_text(self, frame: Json) -> bool:
        """Only such an event could really be long or odd, so a driver is not blamed for trusting the others."""
        text = jsontext.dumps(frame)
        return bool(frame.keys() & {"type", "params"}) and any(words in text for words in self._journal.words)

    def breaks(self, data: bytes) -> Sequence[int]:
        if self._effect.get("join") and data.count(b"\n") > 1:
            self._record_if_read()
        found: list[int] = []
        if self._effect.get("split") == "lines":
            found = sorted({len(data) // 2, len(data) - 1} - {0, -1})
        elif self._effect.get("split") == "characters":
            found = [byte.start() for byte in islice(CONTINUATION.finditer(data), SPLITS_A_LINE)]
        if found:
            self._record_if_read()
        return found or super().breaks(data)


class FaultMatcher(ScriptMatcher):
    def __init__(self, process: "FaultProcess", script: str | None, python: str | None) -> None:
        super().__init__(process.journal, script, python)
        self._injection = process.injection
        self._wire = process.wire

    def opening(self, cli: str) -> Entry | None:
        steps = self._injection.effect.get("start")
        if not (steps and self._injection.claim()):
            return super().opening(cli)
        self._injection.record()
        if steps[-1]["do"] == "exit":  # the script's own entry is kept for a process that lives
            return {"steps": steps}
        return {"steps": steps + (super().opening(cli) or {}).get("steps", [])}

    def claim(self, request: PromptRequest, previous: Player | None = None, wait: Wait = waiting.wait) -> Player:
        injection, effect = self._injection, self._injection.effect
        if request.kind not in ("prompt", "goal") or effect.keys() & {"start", "dialog"} or not injection.claim():
            return super().claim(request, previous, wait)
        if "instead" in effect:
            injection.record(session=request.session)
            self.record_prompt(request, None)
            return Player({"steps": effect["instead"]}, request)
        player = super().claim(request, previous, wait)
        *steps, last = player.entry.get("steps") or [UNKNOWN]
        if "suffix" in effect and last["do"] == "say" and isinstance(last["text"], str):
            player = player.with_steps([*steps, last | {"text": last["text"] + effect["suffix"]}])
        self._wire.activate()
        for step in reversed(effect.get("before", [])):
            named = {"text": step["text"].replace(SESSION, request.session)} if step.get("event") else {}
            player.insert(step | named)
            if step.get("to") == "stderr" or self._wire.heard():
                injection.record()
        if "ending" in effect:  # a driver that ends the process before it can linger has coped with that
            injection.record()
        return player


class FaultProcess(Process):
    wire: FaultWire

    def __init__(self, cli: str, state: str, script: str | None, python: str | None) -> None:
        super().__init__(cli, state, script, python)
        self.journal = journal = FaultJournal(state, cli)
        self.injection = FaultInjection(journal)
        self.wire = FaultWire(self.injection, journal)
        self.matcher = FaultMatcher(self, script, python)

    def open(self, argv: list[str]) -> None:
        self.injection.choose_effect(argv)
        super().open(argv)

    def finish(self, status: int) -> NoReturn:
        for step in self.injection.effect.get("ending", []) if self.injection.injected else ():
            faults.play(self, step)
        super().finish(status)
