"""The live folder, which stands in for a state folder where every fenced agent can reach it.

While it is in use the state folder links to it as `live`. Its last user folds it back; after a kill, the
next command does. Beside the state's own files it has:

    origin   a link to the state folder
    users    share-locked by each harness that uses it
    held     there if `agentemu env` handed it to a shell, which never says when it has finished
    tmp      a link to the run's TMPDIR
"""

from __future__ import annotations

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from emulators import files
from emulators.errors import StateError
from emulators.harness import places
from emulators.script.source import PINNED
from emulators.state import folder

PREFIX = "live-"
HOMES = "homes"
CARRIED = ("format", PINNED, folder.JOURNAL, "tally.json")
#: How long a held folder may be idle: a shell that was left open over a weekend still works.
HELD_SECONDS = 4 * 24 * 3600
#: Behind this many newer ones, as a shell test suite makes them, it may be idle for only an hour.
CROWD, CROWDED_SECONDS = 50, 3600


@contextmanager
def locked() -> Iterator[str]:
    """The user's folder of live states, which no other command changes meanwhile."""
    root = folder.user_root()
    os.makedirs(root, 0o700, exist_ok=True)
    descriptor = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield root
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if another thread has forked
        os.close(descriptor)


class Live:
    """One user's hold on a state's live folder. Make it under `locked`."""

    def __init__(self, state: str, root: str) -> None:
        if not folder.check_format(state):
            for name in (*CARRIED[1:], folder.LIVE):
                if os.path.lexists(os.path.join(state, name)):
                    raise StateError(f"{state} cannot be a state folder: it has a `{name}` of its own")
            folder.prepare(state)
        path = folder.follow(state)
        if path == state or _origin(path) != state:  # the link of a state folder that was copied is not its own
            path = _unfold(state, root)
        self.path = path
        self.tmp = os.readlink(os.path.join(path, "tmp"))
        os.makedirs(self.tmp, 0o700, exist_ok=True)
        self._users = os.open(os.path.join(path, "users"), os.O_RDONLY | os.O_CREAT, 0o600)
        fcntl.flock(self._users, fcntl.LOCK_SH)

    def hold(self) -> None:
        with open(os.path.join(self.path, "held"), "w"):
            pass

    def alone(self) -> bool:
        """Whether no other harness or shell uses the folder."""
        with locked():
            fcntl.flock(self._users, fcntl.LOCK_UN)
            alone = not _used(self.path) and not _held(self.path)
            fcntl.flock(self._users, fcntl.LOCK_SH)
        return alone

    def leave(self) -> None:
        with locked():
            fcntl.flock(self._users, fcntl.LOCK_UN)
            os.close(self._users)
            _settle(self.path)


def is_live(path: str) -> bool:
    return os.path.islink(os.path.join(path, "origin"))


def settle(state: str) -> None:
    """Brings a state folder up to date with its live folder, as far as this user can."""
    path = folder.follow(state)
    if is_live(path):
        with suppress(OSError), locked():
            _settle(path)


def sweep(root: str) -> None:
    """Folds back what killed runs and old shells left. Call it under `locked`."""
    for rank, path in enumerate(places.newest_first(root, PREFIX)):
        with suppress(OSError):
            if rank >= CROWD and _held(path) and not _held(path, CROWDED_SECONDS):
                os.unlink(os.path.join(path, "held"))
            if not (_held(path) and _origin(path)):
                _settle(path)


def _unfold(state: str, root: str) -> str:
    path = os.path.realpath(places.fresh(root, PREFIX))
    os.makedirs(os.path.join(state, HOMES), 0o700, exist_ok=True)
    os.symlink(state, os.path.join(path, "origin"))
    os.symlink(os.path.join(state, HOMES), os.path.join(path, HOMES))
    os.symlink(places.fresh(places.temp_root(), "t-"), os.path.join(path, "tmp"))
    _carry(state, path)
    link = os.path.join(state, folder.LIVE)
    if os.path.islink(link):
        os.unlink(link)
    os.symlink(path, link)
    return path


def _settle(path: str) -> None:
    if _used(path):
        return
    if state := _origin(path):
        _carry(path, state)
        if _held(path):
            return
        os.unlink(os.path.join(state, folder.LIVE))
    with suppress(OSError):
        tmp = os.readlink(os.path.join(path, "tmp"))
        if os.path.basename(tmp).startswith("t-"):
            shutil.rmtree(tmp, ignore_errors=True)
    shutil.rmtree(path, ignore_errors=True)


def _origin(path: str) -> str | None:
    """The state folder that this live folder stands in for, unless that has been removed."""
    state = os.path.realpath(os.path.join(path, "origin"))
    return state if folder.follow(state) == os.path.realpath(path) else None


def _used(path: str) -> bool:
    try:
        with open(os.path.join(path, "users"), "rb") as users:
            fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(users, fcntl.LOCK_UN)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def _held(path: str, seconds: float = HELD_SECONDS) -> bool:
    since = files.modified(os.path.join(path, "held"))
    return bool(since) and max(since, files.modified(os.path.join(path, folder.JOURNAL))) > time.time() - seconds


def _carry(source: str, target: str) -> None:
    for name in CARRIED:
        old, new = os.path.join(source, name), os.path.join(target, name)
        if os.path.isfile(old):
            shutil.copy(old, f"{new}.tmp")
            os.replace(f"{new}.tmp", new)
