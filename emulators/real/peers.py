"""Finds the process that sent a request, so that the journal can say when a real CLI starts and ends."""

import os
import threading
from contextlib import suppress

import psutil

from emulators.harness import processes
from emulators.real.observer import Observer, TurnEnd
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
        self.observer = Observer()
        #: The session of its last request.
        self.session: str | None = None
        self.argv: list[str] = []
        self.env: dict[str, str] | None = None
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

    def launched(self, port: int, observer: Observer, argv: list[str], env: dict[str, str], cwd: str) -> Peer:
        """Journals the start of the launcher that has connected from this port."""
        with self._lock:
            self.record_exits()
            peer = Peer(_holder(port))
            peer.observer, peer.argv, peer.env, peer.cwd = observer, argv, env, cwd
            return self._add(peer)

    def find_by_port(self, port: int) -> Peer:
        """The process that has connected from this port, or the launched one that does its work in that child."""
        with self._lock:
            self.record_exits()
            for peer in self._known.values():
                if _holds(peer.process, port):
                    return peer
            for peer in self._known.values():
                with suppress(psutil.Error):
                    if peer.env and any(_holds(child, port) for child in peer.process.children()):
                        return peer
            process = _holder(port)
            return self._known.get(process.pid) or self._add(Peer(process))

    def catch_up(self) -> list[Peer]:
        """Journals the hooks that ran outside any turn, and the end of the processes that are gone."""
        with self._lock:
            for peer in self._known.values():
                peer.observer.catch_up()
                if not peer.busy and any(isinstance(note, TurnEnd) for note in peer.observer.notes):
                    self._record_hooks(peer)
            self.record_exits()
            return list(self._known.values())

    def record_exits(self, everyone: bool = False) -> None:
        """Journals the end of the processes that are gone. Their status is for their parents to know."""
        with self._lock:
            for peer in [peer for peer in self._known.values() if everyone or not processes.status(peer.process)]:
                peer.observer.catch_up()
                peer.end()
                self._record_hooks(peer)
                del self._known[peer.pid]
                self._journal.record({"event": "exit", "pid": peer.pid, "status": None})

    def _add(self, peer: Peer) -> Peer:
        self._known[peer.pid] = peer
        self._journal.record({"event": "start", "pid": peer.pid, "argv": peer.argv, "cwd": peer.cwd})
        return peer

    def _record_hooks(self, peer: Peer) -> None:
        for event in peer.observer.take(None):
            event["pid"] = peer.pid
            if peer.session:
                event.setdefault("session", peer.session)
            self._journal.record(event)


def _holder(port: int) -> psutil.Process:
    this = psutil.Process()
    newest_first = sorted(this.children(recursive=True), key=lambda child: -child.pid)
    return next((child for child in newest_first if _holds(child, port)), this)


def _holds(process: psutil.Process, port: int) -> bool:
    try:
        listed = getattr(process, "net_connections", None) or process.connections  # renamed in psutil 6
        return any(connection.laddr.port == port for connection in listed("tcp"))
    except psutil.Error:
        return False
