"""Lays the fault of one `agentemu drill` run over whatever script is playing.

The drill leaves its order in the state folder, which every fenced agent can reach:

    order  {fault, cli, marks: {WORD: MODE}, modes: {MODE: lay}}
    lay    {once?, start?, before?, instead?, ending?, suffix?, note?, split?, join?}

A process is in the mode of the first mark among its arguments, or else in that of the mark "".
With `once`, the fault strikes one time in the whole run.
`start`, `before`, `instead` and `ending` are compiled steps: at the start, before a
prompt's entry, in place of it (so that a retry still finds the entry), and when the process would have exited.
`suffix` is added to each entry's closing text. `note` is `{repeat, times, most?}`, for a field that is added to
the frames that hold the agent's words, or to so many at most. `split` is "lines" or "characters". With `join`, a
turn's lines come in one write.
"""

from __future__ import annotations

import os
import re
from itertools import islice, pairwise

from emulators import files, jsontext
from emulators.engine import faults
from emulators.engine.matcher import ScriptMatcher
from emulators.engine.player import UNKNOWN, Player
from emulators.engine.process import Process
from emulators.engine.spec import SESSION
from emulators.engine.wire import Wire
from emulators.runtime import waiting
from emulators.state import folder
from emulators.state.journal import Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

    from emulators.runtime.waiting import Wait
    from emulators.script.match import Request
    from emulators.state.events import Event
    from emulators.types import Entry, Json

#: The bytes of a character after its first.
CONTINUATION = re.compile(rb"[\x80-\xbf]")
SPLITS_A_LINE = 32
JOINED_LINES = 1000


def mode_of(argv: Sequence[str], marks: dict[str, str]) -> str:
    words = {*argv, *map("=".join, pairwise(argv))} - {""}
    return next((mode for mark, mode in marks.items() if mark in words), marks[""])


class Overlay:
    """The order as it stands for one process."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._path = os.path.join(journal.state, folder.DRILL)
        self._order: Json = jsontext.loads(files.read(self._path))
        self.lay: Json = {}
        self.struck = False

    def choose(self, argv: Sequence[str]) -> None:
        if self._order["cli"] == self._journal.cli:
            self.lay = self._order["modes"].get(mode_of(argv, self._order["marks"]), {})

    def claim(self) -> bool:
        """Whether the fault may strike now."""
        if self.lay.get("once"):
            try:
                os.close(os.open(f"{self._path}.claimed", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            except FileExistsError:
                return False
        return bool(self.lay)

    def strike(self, session: str = "") -> None:
        """Journals that it has: a run in which it never did is not graded."""
        if not self.struck:
            self.struck = True
            event: Event = {"event": "drill", "fault": self._order["fault"]}
            if session:
                event["session"] = session
            self._journal.record(event)


class DrilledJournal(Journal):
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


class DrilledWire(Wire):
    def __init__(self, overlay: Overlay, journal: DrilledJournal) -> None:
        super().__init__()
        self._overlay = overlay
        self._journal = journal
        self._lay: Json = {}
        self._noted = 0

    def arm(self) -> None:
        with self.lock:
            self._lay = self._overlay.lay
            if self._lay.get("join"):
                self.hold(JOINED_LINES)

    def strike(self) -> None:
        if self.heard():
            self._overlay.strike()

    def send(self, frame: Json, answers: str | None = None, *, more: bool = False) -> None:
        note = self._lay.get("note")
        if note and self._noted != note.get("most") and self._holds_words(frame):
            self._noted += 1
            field = {"note": note["repeat"] * note["times"]}
            # JSON-RPC allows no further member beside `params`.
            frame = frame | ({"params": frame["params"] | field} if "params" in frame else field)
            if "split" not in self._lay:
                self.strike()
        super().send(frame, answers)  # a line a write, unless the fault says otherwise

    def _holds_words(self, frame: Json) -> bool:
        """Only such an event could really be long or odd, so a driver is not blamed for trusting the others."""
        text = jsontext.dumps(frame)
        return bool(frame.keys() & {"type", "params"}) and any(words in text for words in self._journal.words)

    def breaks(self, data: bytes) -> Sequence[int]:
        if self._lay.get("join") and data.count(b"\n") > 1:
            self.strike()
        found: list[int] = []
        if self._lay.get("split") == "lines":
            found = sorted({len(data) // 2, len(data) - 1} - {0, -1})
        elif self._lay.get("split") == "characters":
            found = [byte.start() for byte in islice(CONTINUATION.finditer(data), SPLITS_A_LINE)]
        if found:
            self.strike()
        return found or super().breaks(data)


class DrilledMatcher(ScriptMatcher):
    def __init__(self, process: DrilledProcess, script: str | None, python: str | None) -> None:
        super().__init__(process.journal, script, python)
        self._overlay = process.overlay
        self._wire = process.wire

    def opening(self, cli: str) -> Entry | None:
        steps = self._overlay.lay.get("start")
        if not (steps and self._overlay.claim()):
            return super().opening(cli)
        self._overlay.strike()
        if steps[-1]["do"] == "exit":  # the script's own entry is kept for a process that lives
            return {"steps": steps}
        return {"steps": steps + (super().opening(cli) or {}).get("steps", [])}

    def claim(self, request: Request, previous: Player | None = None, wait: Wait = waiting.wait) -> Player:
        overlay, lay = self._overlay, self._overlay.lay
        if request.kind not in ("prompt", "goal") or "start" in lay or not overlay.claim():
            return super().claim(request, previous, wait)
        if "instead" in lay:
            overlay.strike(session=request.session)
            self.record_prompt(request, None)
            return Player({"steps": lay["instead"]}, request)
        player = super().claim(request, previous, wait)
        *steps, last = player.entry.get("steps") or [UNKNOWN]
        if "suffix" in lay and last["do"] == "say" and isinstance(last["text"], str):
            player = Player(player.entry | {"steps": [*steps, last | {"text": last["text"] + lay["suffix"]}]}, request)
        self._wire.arm()
        for step in reversed(lay.get("before", [])):
            named = {"text": step["text"].replace(SESSION, request.session)} if step.get("event") else {}
            player.insert(step | named)
            if step.get("to") == "stderr" or self._wire.heard():
                overlay.strike()
        if "ending" in lay:  # a driver that ends the process before it can linger has coped with that
            overlay.strike()
        return player


class DrilledProcess(Process):
    wire: DrilledWire

    def __init__(self, cli: str, state: str, script: str | None, python: str | None) -> None:
        super().__init__(cli, state, script, python)
        self.journal = journal = DrilledJournal(state, cli)
        self.overlay = Overlay(journal)
        self.wire = DrilledWire(self.overlay, journal)
        self.matcher = DrilledMatcher(self, script, python)

    def open(self, argv: list[str]) -> None:
        self.overlay.choose(argv)
        super().open(argv)

    def finish(self, status: int) -> NoReturn:
        for step in self.overlay.lay.get("ending", []) if self.overlay.struck else ():
            faults.play(self, step)
        super().finish(status)
