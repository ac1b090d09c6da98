"""Counts taken from the journal, with a checkpoint so that no process has to read all of it."""

import os

from emulators import files, jsontext
from emulators.hints import Event

#: The starts of the only lines that change a tally. `event` is always a line's first key.
COUNTED = tuple(b'{"event":"%s"' % name for name in (b"prompt", b"opening", b"command", b"start", b"exit", b"script"))


class Tally:
    def __init__(self) -> None:
        #: How many bytes of the journal are counted.
        self.offset = 0
        #: Uses by entry id.
        self.uses: dict[str, int] = {}
        #: Processes started, by CLI.
        self.starts: dict[str, int] = {}
        #: The CLI of each process id with a `start` and no `exit`.
        self.running: dict[str, str] = {}
        #: What identifies the plan that is pinned.
        self.plan: str | None = None

    def add(self, event: Event) -> None:
        if event["event"] == "prompt" or event["event"] == "opening" or event["event"] == "command":
            if use := event.get("use"):
                self.uses[use] = self.uses.get(use, 0) + 1
        elif event["event"] == "start":
            self.starts[event["cli"]] = self.starts.get(event["cli"], 0) + 1
            self.running[str(event["pid"])] = event["cli"]
        elif event["event"] == "exit":
            self.running.pop(str(event["pid"]), None)
        elif event["event"] == "script":
            self.plan = event["plan"]

    def save(self, state: str) -> None:
        body = jsontext.dumps(vars(self)).encode()
        files.replace(os.path.join(state, "tally.json"), files.digest(body).encode() + b"\n" + body)

    @classmethod
    def load(cls, state: str) -> "Tally":
        """The checkpoint, or an empty tally if it is missing or damaged."""
        tally = cls()
        try:
            checksum, _, body = files.read(os.path.join(state, "tally.json")).partition(b"\n")
        except OSError:
            return tally
        if checksum == files.digest(body).encode():
            vars(tally).update(jsontext.loads(body))
        return tally
