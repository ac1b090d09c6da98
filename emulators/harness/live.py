"""The live folder: a working copy of a state folder, in a place where every sandboxed agent can write.

While it is in use the state folder links to it as `live`. Its last user copies it back and removes it; after a kill,
the next command does. Beside the state's own files it has:

    origin      a link to the state folder
    users       share-locked by each harness that uses it
    run-TOKEN   locked by one harness, whose process id it holds. Left unlocked, it shows that the harness was killed
    variables-TOKEN  what one harness added to the environment
    held        the id of the shell that `agentemu env` exported it to, which never says when it has finished
    tmp         a link to the run's TMPDIR
"""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape, glob

from emulators import files
from emulators.errors import StateError
from emulators.harness import places
from emulators.script.source import PINNED
from emulators.state import discovery, folder, originals, trace

PREFIX = "live-"
HOMES = "homes"
SHELL = "held"
COPIED = ("format", PINNED, folder.JOURNAL, "tally.json", trace.FILE)
#: How long a shell's folder may be idle: a shell that was left open over a weekend still works.
SHELL_SECONDS = 4 * 24 * 3600
#: Behind this many newer ones, as a shell test suite makes them, it may be idle for only an hour.
SHELLS_KEPT, SURPLUS_SECONDS = 50, 3600


@contextmanager
def locked() -> Iterator[str]:
    """Gives the user's folder of live states, which no other command changes meanwhile."""
    root = folder.user_root()
    os.makedirs(root, 0o700, exist_ok=True)
    descriptor = _lock(root, fcntl.LOCK_EX)
    try:
        yield root
    finally:
        _unlock(descriptor)


class LiveFolder:
    """One harness's use of a state's live folder. Make it under `locked`."""

    def __init__(self, state: str, root: str, token: str) -> None:
        if not folder.check_format(state):
            for name in (*COPIED[1:], folder.LIVE):
                if os.path.lexists(os.path.join(state, name)):
                    raise StateError(f"{state} cannot be a state folder: it has a `{name}` of its own")
            folder.prepare(state)
        self.path = folder.follow(state)
        is_new = self.path == state or _origin(self.path) != state  # a copied state folder's link is not its own
        if is_new:
            self.path = os.path.realpath(places.fresh(root, PREFIX))
        self._run = os.path.join(self.path, folder.RUN + token)
        self._own_files = [self._run, os.path.join(self.path, discovery.SAVED + token)]
        try:
            files.replace(self._run, b"%d" % os.getpid())
            if is_new:
                _fill(self.path, state)
        except OSError:
            if is_new:
                _remove(self.path)
            raise
        self.tmp = os.readlink(os.path.join(self.path, "tmp"))
        os.makedirs(self.tmp, 0o700, exist_ok=True)
        self._users = _lock(os.path.join(self.path, "users"), fcntl.LOCK_SH, os.O_CREAT)
        self._alive = _lock(self._run, fcntl.LOCK_EX)

    def keep_for_shell(self) -> None:
        files.replace(os.path.join(self.path, SHELL), b"%d" % os.getppid())
        self._own_files = [self._run]

    def alone(self) -> bool:
        """Whether no other harness or shell uses the folder."""
        with locked():
            fcntl.flock(self._users, fcntl.LOCK_UN)
            alone = not _has_harness(self.path) and not _has_shell(self.path)
            fcntl.flock(self._users, fcntl.LOCK_SH)
        return alone

    def leave(self) -> None:
        with locked():
            for path in self._own_files:
                with suppress(FileNotFoundError):
                    os.unlink(path)
            _unlock(self._alive)
            _unlock(self._users)
            _tidy(self.path)


def is_live(path: str) -> bool:
    return os.path.islink(os.path.join(path, "origin"))


def is_named_in(environ: dict[str, str], path: str) -> bool:
    """Whether a process has this folder's state or TMPDIR, as one whose client passes on few variables may."""
    return environ.get("AGENTEMU_STATE") == path or environ.get("TMPDIR") == os.readlink(os.path.join(path, "tmp"))


def copy_back(state: str) -> None:
    """Brings a state folder up to date with its live folder, as far as this user can."""
    path = folder.follow(state)
    if is_live(path):
        with suppress(OSError), locked():
            _end_killed_runs(path)
            _tidy(path)


def tidy_all(root: str) -> None:
    """Cleans up after killed runs and old shells. Call it under `locked`."""
    surplus = files.surplus(root, PREFIX, SHELLS_KEPT, SURPLUS_SECONDS, folder.JOURNAL)
    for path in glob(f"{escape(root)}/{PREFIX}*"):
        with suppress(OSError):
            _end_killed_runs(path)
            if path in surplus and _has_shell(path):
                os.unlink(os.path.join(path, SHELL))
            if not (_has_shell(path) and _has_origin(path)):
                _tidy(path)


def _end_killed_runs(path: str) -> None:
    runs = [os.path.join(path, name) for name in os.listdir(path) if name.startswith(folder.RUN)]
    killed = [run for run in runs if not _is_locked(run, fcntl.LOCK_SH)]
    if not killed:
        return
    from emulators.harness import processes

    tokens = {os.path.basename(run).removeprefix(folder.RUN) for run in killed}
    unused = not _has_harness(path) and not _has_shell(path)
    others = f"{escape(os.path.dirname(path))}/{PREFIX}*"
    owners = {*glob(f"{others}/{folder.RUN}*"), *glob(f"{others}/{SHELL}")} - {*killed}

    def belongs(environ: dict[str, str]) -> bool | None:
        if folder.MARKER in environ:
            return environ[folder.MARKER].rpartition(" ")[2] in tokens  # not a run that was started inside one
        return (unused and is_named_in(environ, path)) or None

    processes.end(belongs, spared=[os.getpid(), *(int(files.read(owner) or 1) for owner in owners)])
    for run in killed:
        os.unlink(run)


def _fill(path: str, state: str) -> None:
    os.makedirs(os.path.join(state, HOMES), 0o700, exist_ok=True)
    os.symlink(state, os.path.join(path, "origin"))
    os.symlink(os.path.join(state, HOMES), os.path.join(path, HOMES))
    os.symlink(places.fresh(places.temp_root(), "t-"), os.path.join(path, "tmp"))
    copy(state, path)
    places.link(os.path.join(state, folder.LIVE), path)


def _tidy(path: str) -> None:
    """If no harness uses a live folder, copies it back; and removes it, unless a shell has it."""
    if _has_harness(path):
        return
    originals.restore(path, abandoned=True)
    if state := _origin(path):
        copy(path, state)
        if _has_shell(path):
            return
        os.unlink(os.path.join(state, folder.LIVE))
    _remove(path)


def _remove(path: str) -> None:
    with suppress(OSError):
        tmp = os.readlink(os.path.join(path, "tmp"))
        if os.path.basename(tmp).startswith("t-"):
            shutil.rmtree(tmp, ignore_errors=True)
    shutil.rmtree(path, ignore_errors=True)


def copy(source: str, target: str) -> None:
    for name in COPIED:
        if os.path.isfile(os.path.join(source, name)):
            files.replace(os.path.join(target, name), files.read(os.path.join(source, name)))


def _origin(path: str) -> str | None:
    """The state folder that this live folder is a copy of, unless that has been removed."""
    return os.path.realpath(os.path.join(path, "origin")) if _has_origin(path) else None


def _has_origin(path: str) -> bool:
    """Every set-up asks this of each shell's folder, so it resolves no path."""
    try:
        return os.path.samefile(os.path.join(path, "origin", folder.LIVE), path)
    except OSError:
        return False


def _has_harness(path: str) -> bool:
    return _is_locked(os.path.join(path, "users"), fcntl.LOCK_EX)


def _has_shell(path: str) -> bool:
    since = files.modified(os.path.join(path, SHELL))
    return bool(since) and max(since, files.modified(os.path.join(path, folder.JOURNAL))) > time.time() - SHELL_SECONDS


def _is_locked(path: str, against: int) -> bool:
    try:
        _unlock(_lock(path, against | fcntl.LOCK_NB))
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
    return False


def _lock(path: str, how: int, flags: int = 0) -> int:
    descriptor = os.open(path, os.O_RDONLY | flags, 0o600)
    try:
        fcntl.flock(descriptor, how)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _unlock(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if another thread has forked
    os.close(descriptor)
