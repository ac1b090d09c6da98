"""Keeps the files that a test's emulators change in pytest's root folder, and puts them back afterwards.

The fixture makes the folder `originals` in its live state. In it, `rule` says which files count. Each file that was
changed has a copy named by its path's digest, and beside that `.last`, the digest of what a step last wrote.
Tests that run at once and change one file share the first copy, and the last of them to end puts it back.
"""

import fcntl
import os
import stat
import sys

from emulators import files, jsontext
from emulators.errors import cause
from emulators.hints import Json

FOLDER = "originals"
#: Beside the live states, marks a file as it was put back: its new times do not make it a running test's own.
RESTORED = "restored-"
DAY = 24 * 3600


def protect(state: str, root: str, excluded: list[str], since: float) -> None:
    """From now on, keeps what was below `root` before the time `since`, unless its path starts as one excluded."""
    os.mkdir(os.path.join(state, FOLDER), 0o700)
    files.replace(os.path.join(state, FOLDER, "rule"), jsontext.encode(jsontext.dumps([root, excluded, since])))


def keep(path: str, content: bytes | None, state: str | None = None) -> None:
    """Call this before a step changes a file. `content` is what it will hold: None if that is nothing or unknown."""
    state = state or os.environ.get("AGENTEMU_STATE")
    if not state or not os.path.isdir(os.path.join(state, FOLDER)):
        return
    folder = os.path.realpath(os.path.join(state, FOLDER))
    root, excluded, since = jsontext.loads(files.read(os.path.join(folder, "rule")))
    parent, name = os.path.split(os.path.abspath(path))
    entry_and_target = {os.path.join(os.path.realpath(parent), name), os.path.realpath(path)}
    if not any(one.startswith(root) for one in (os.path.abspath(path), *entry_and_target)):
        return
    lock = os.open(_shared(folder), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for one in entry_and_target:
            copy = os.path.join(folder, files.digest(os.fsencode(one)))
            if not (one.startswith(tuple(excluded)) or os.path.exists(copy)):
                _copy(one, copy, since)
            if os.path.exists(copy):
                files.replace(f"{copy}.last", _digest(content))
    finally:
        os.close(lock)


def restore(state: str, *, abandoned: bool = False, discard: bool = False) -> list[Json]:
    """Puts the files back, and returns `path` and `pwd` for each that had changed, with `error` if it could not.

    Call it under `live.locked`. A file that the test had changed before any step did, or whose test was killed
    (`abandoned`), goes back only if it is as the last step left it: else someone has a later version there.
    """
    folder, changed = os.path.join(state, FOLDER), []
    if os.path.islink(folder) or not os.path.isdir(folder):
        return []
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".last")):
        last, copy = os.path.join(folder, name), os.path.join(folder, name.removesuffix(".last"))
        header, _, original = files.read(copy).partition(b"\n")
        facts = jsontext.loads(header)
        try:
            mode, content = _current(facts["path"])
            superseded = (abandoned or facts["touched"]) and _digest(content) != files.read(last)
            if (mode, content) != (facts["mode"], original) and not (discard or superseded):
                if not _other_copies(copy):
                    _put_back(facts["path"], facts["mode"], original)
                    files.replace(_restored_mark(folder, facts["path"]), b"")
                changed.append(facts)
        except OSError as error:
            saved = os.path.realpath(os.path.join(state, "homes", os.path.basename(copy)))
            files.replace(saved, original)
            changed.append(facts | {"error": f"{cause(error)}; its old content is in {saved}"})
        os.unlink(last)
        os.unlink(copy)
    for old in files.surplus(_shared(folder), RESTORED, 0, DAY):
        os.unlink(old)
    return changed


def _copy(path: str, copy: str, since: float) -> None:
    if others := _other_copies(copy):
        files.replace(copy, files.read(others[0]))
    elif os.path.islink(path) or os.path.isfile(path):
        touched = os.lstat(path).st_ctime >= since and not os.path.exists(_restored_mark(os.path.dirname(copy), path))
        if not touched or files.modified(os.path.dirname(path)) < since or _created(path) < since:
            mode, content = _current(path)
            facts = {"path": path, "mode": mode, "touched": touched, "pwd": os.environ.get("PWD")}
            files.replace(copy, jsontext.encode(jsontext.dumps(facts)) + b"\n" + (content or b""))


def _current(path: str) -> tuple[int, bytes | None]:
    """The mode and the content, which for a link is its target."""
    if os.path.islink(path):
        return stat.S_IFLNK, os.readlink(os.fsencode(path))
    return (os.stat(path).st_mode, files.read(path)) if os.path.isfile(path) else (0, None)


def _put_back(path: str, mode: int, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.islink(path) or (mode == stat.S_IFLNK and os.path.exists(path)):
        os.unlink(path)
    if mode == stat.S_IFLNK:
        os.symlink(content, os.fsencode(path))
        return
    if os.path.exists(path) and not os.access(path, os.W_OK):
        os.chmod(path, 0o600)
    files.overwrite(path, content, os.O_NONBLOCK)
    if os.stat(path).st_mode != mode:
        os.chmod(path, stat.S_IMODE(mode))


def _digest(content: bytes | None) -> bytes:
    return b"" if content is None else files.digest(content).encode()


def _shared(folder: str) -> str:
    return os.path.dirname(os.path.dirname(folder))


def _other_copies(copy: str) -> list[str]:
    folder, name = os.path.split(copy)
    found = (os.path.join(_shared(folder), state, FOLDER, name) for state in os.listdir(_shared(folder)))
    return [other for other in found if os.path.exists(other) and not os.path.samefile(os.path.dirname(other), folder)]


def _restored_mark(folder: str, path: str) -> str:
    return os.path.join(_shared(folder), RESTORED + files.digest(os.fsencode(f"{path} {os.lstat(path).st_ctime_ns}")))


def _created(path: str) -> float:
    """When a file was made; infinity where the system does not say."""
    if sys.platform != "linux":
        return getattr(os.lstat(path), "st_birthtime", float("inf"))
    import ctypes
    import struct

    at_cwd, no_follow, birth_time, found = -100, 0x100, 0x800, ctypes.create_string_buffer(256)
    if statx := getattr(ctypes.CDLL(None), "statx", None):
        statx(at_cwd, os.fsencode(path), no_follow, birth_time, found)
    mask, seconds, nanoseconds = struct.unpack_from("=I76xqI", found)
    return seconds + nanoseconds / 1e9 if mask & birth_time else float("inf")
