"""Serves a client that subscribes to the events just after it has sent a prompt.

The real server takes so long over a turn that such a client misses nothing. Here the turn may be over by then, so
its events are kept for the next subscriber, until the client could have learned in another way how the turn went.
"""

import os
from collections.abc import Callable
from time import monotonic

from emulators import files
from emulators.dialects.opencode.project import Project
from emulators.runtime import waiting

#: How late a subscriber may be: about what a model's first answer takes.
LATE_SECONDS = 2
#: How long an answer waits for a client that may subscribe late, and now shows no sign of it.
QUIET_SECONDS = 0.5
POLL_SECONDS = 0.001


class MissedEvents:
    """Used under its owner's lock, but for `forget`, `hold_turn` and `hold_answer`."""

    def __init__(self) -> None:
        #: By session: its project, until when its events are kept, and those as JSON.
        self._kept: dict[str, tuple[Project, float, list[str]]] = {}
        #: Whether a subscriber has come late, or the last one has left, so that the next one is waited for.
        self._comes_late = False
        #: Whether there has been a subscriber since the last turn that had none.
        self._subscribed = False
        #: Whether a client that is busy is worth waiting for, before a turn and after it. One that never rests is not.
        self._sending_ends = self._client_rests = True

    def expect(self, project: Project, session: str, listening: int) -> None:
        self._drop_old()
        if self._subscribed and not listening:  # the client may subscribe anew for each turn
            self._comes_late, self._subscribed = True, False
        self._kept.setdefault(session, (project, monotonic() + LATE_SECONDS, []))

    def add(self, session: str, frame: str) -> None:
        if (kept := self._kept.get(session)) and monotonic() < kept[1]:
            kept[2].append(frame)

    def forget(self, session: str | None = None) -> None:
        """Drops the events of that session, or of all."""
        if session is None:
            self._kept.clear()
        else:
            self._kept.pop(session, None)

    def replay(self, project: Project | None, awaited: bool) -> list[tuple[Project, str]]:
        """What a new subscriber has missed. `awaited` says that a request is waiting for a turn's answer."""
        self._drop_old()
        found = [(own, frames) for own, _, frames in self._kept.copy().values() if project in (own, None)]
        self._comes_late |= awaited and bool(found)
        self._subscribed = True
        return [(own, frame) for own, frames in found for frame in frames]

    def hold_turn(self, arriving: Callable[[], bool]) -> None:
        """Waits until the client has sent what it is sending: nothing tells whose subscriber is whose among several."""
        end = monotonic() + QUIET_SECONDS
        while self._sending_ends and (_parent_is_running() or arriving()):
            self._sending_ends = monotonic() < end
            waiting.wait(waiting.never, POLL_SECONDS)

    def hold_answer(self, session: str, arriving: Callable[[], bool]) -> None:
        """Waits while a subscriber may be on its way. With a client that only waits for the answer, that is no time."""
        if not (kept := self._kept.get(session)) or monotonic() >= kept[1]:
            return
        quiet = QUIET_SECONDS if self._comes_late else 0
        end = monotonic() + quiet
        while session in self._kept:
            if self._client_rests and (_parent_is_running() or arriving()):
                self._client_rests = monotonic() < kept[1]
                end = monotonic() + quiet + 2 * POLL_SECONDS
            elif monotonic() >= end:
                self._comes_late = False
                return
            waiting.wait(lambda: session not in self._kept, POLL_SECONDS)

    def _drop_old(self) -> None:
        for session, (_, until, _) in self._kept.copy().items():
            if monotonic() >= until:
                self.forget(session)


def _parent_is_running() -> bool:
    """Whether the process that started the server, most often its client, has work to do. Only Linux tells.

    Every thread counts, and so does a wait for the disk: Node's main thread sleeps while others collect its garbage.
    """
    tasks = f"/proc/{os.getppid()}/task"
    try:
        states = (files.read(f"{tasks}/{id}/stat").rpartition(b") ")[2] for id in os.listdir(tasks))
        return any(state.startswith((b"R", b"D")) for state in states)
    except OSError:
        return False
