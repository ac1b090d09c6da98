"""Finds the process that sent a request, so that the journal can say when a real CLI starts and ends."""

import os
import threading
from contextlib import suppress

import psutil

from emulators.harness import processes
from emulators.runtime import waiting
from emulators.state.events import Event
from emulators.state.journal import Journal

INTERPRETERS = ("node", "bun")
#: How long, in seconds, the end of a process waits for its last turn to be journalled.
TIMEOUT_SECONDS = 10


class PeerJournal(Journal):
    """Gives an event the process id of the CLI that this thread is serving."""

    serving = threading.local()

    def record(self, event: Event) -> None:
        event.setdefault("pid", getattr(self.serving, "pid", os.getpid()))
        super().record(event)


class Peer:
    """A CLI's process; or this one, standing for all that cannot be found."""

    def __init__(self, process: psutil.Process) -> None:
        self.process = process
        self.pid = process.pid
        self.ended = False
        #: The conversations that are playing a turn for it.
        self.busy: set[object] = set()
        self.argv: list[str] = []
        self.cwd = os.getcwd()
        if self.pid != os.getpid():
            with suppress(psutil.Error):
                program, *rest = process.cmdline() or [""]
                arguments = rest[1:] if os.path.basename(program) in INTERPRETERS else rest
                self.argv = [word for word in arguments if word]
                self.cwd = process.cwd()

    def end(self) -> None:
        self.ended = True
        waiting.wake()
        waiting.wait(lambda: not self.busy, TIMEOUT_SECONDS)


class Peers:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._known: dict[int, Peer] = {}
        self._lock = threading.RLock()

    def find_by_port(self, port: int) -> Peer:
        """The process that has connected from this port."""
        with self._lock:
            self.record_exits()
            found = next((peer for peer in self._known.values() if _holds(peer.process, port)), None)
            if found is None:
                this = psutil.Process()
                newest_first = sorted(this.children(recursive=True), key=lambda child: -child.pid)
                process = next((child for child in newest_first if _holds(child, port)), this)
                if (found := self._known.get(process.pid)) is None:
                    found = self._known[process.pid] = Peer(process)
                    self._journal.record({"event": "start", "pid": found.pid, "argv": found.argv, "cwd": found.cwd})
            return found

    def record_exits(self, everyone: bool = False) -> None:
        """Journals the end of the processes that are gone. Their status is for their parents to know."""
        with self._lock:
            for peer in [peer for peer in self._known.values() if everyone or not processes.status(peer.process)]:
                peer.end()
                del self._known[peer.pid]
                self._journal.record({"event": "exit", "pid": peer.pid, "status": None})


def _holds(process: psutil.Process, port: int) -> bool:
    try:
        listed = getattr(process, "net_connections", None) or process.connections  # renamed in psutil 6
        return any(connection.laddr.port == port for connection in listed("tcp"))
    except psutil.Error:
        return False
