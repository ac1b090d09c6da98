"""The few file operations that the start-up path shares."""

import os
import stat
import time
from _blake2 import blake2b  # hashlib would load OpenSSL: a tenth of a start, and 3 MB
from _thread import get_ident

from emulators.hints import Callable

#: Paths that name an open descriptor, which may be a regular file that others are writing to.
STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def append(descriptor: int, data: bytes) -> None:
    """Adds all of the data to a file or none of it, since a part would keep a full disk full."""
    written = os.write(descriptor, data)
    if written < len(data):
        start = os.lseek(descriptor, 0, os.SEEK_CUR) - written
        try:
            write_all(descriptor, data[written:])
        except OSError:
            os.ftruncate(descriptor, start)
            raise


def replace(path: str | os.PathLike[str], data: bytes, mode: int = 0o600) -> None:
    """Replaces a file whole or not at all, keeping its mode and any link to it. `mode` is for a new file."""
    path = os.fspath(path)
    try:
        old = os.stat(path)
    except FileNotFoundError:
        old = None
    while os.path.islink(path) and not path.startswith(STREAMS) and (not old or stat.S_ISREG(old.st_mode)):
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    if old and not _is_replaceable(path, old):
        overwrite(path, data)
        return
    temporary = os.path.join(os.path.dirname(path), f".agentemu-{os.getpid()}-{get_ident()}.tmp")
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            if old:
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(data)
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def _is_replaceable(path: str, found: os.stat_result) -> bool:
    """Whether renaming a new file over this one is allowed, and would change nothing but its content."""
    folder = os.path.dirname(path) or "."
    plain = stat.S_ISREG(found.st_mode) and found.st_nlink == 1 and not path.startswith(STREAMS)
    writable = found.st_uid == os.geteuid() and os.access(path, os.W_OK) and os.access(folder, os.W_OK)
    return plain and writable and found.st_dev == os.stat(folder).st_dev


def overwrite(path: str, data: bytes, flags: int = 0) -> None:
    """Writes a file in place, and undoes a write that fails. A stream or a device is appended to."""
    existed = os.path.exists(path)
    if path.startswith(STREAMS) or (existed and not os.path.isfile(path)):
        with open(os.open(path, os.O_WRONLY | os.O_APPEND | flags), "wb") as stream:
            stream.write(data)
        return
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), "r+b", buffering=0) as file:
        size, start = os.fstat(file.fileno()).st_size, os.pread(file.fileno(), len(data), 0)
        try:
            write_all(file.fileno(), data)
            file.truncate()
        except OSError:
            if not existed:
                os.unlink(os.path.realpath(path))
            file.truncate(size)
            os.pwrite(file.fileno(), start, 0)
            raise


def expand_home(path: str) -> str:
    """As `os.path.expanduser`. For a user with no home, `~` becomes a path below which nothing can be read or made."""
    if path.partition("/")[0] == "~" and not os.path.isabs(os.path.expanduser("~")):
        return f"{os.devnull}/home{path[1:]}"
    return os.path.expanduser(path)


def surplus(
    folder: str, prefix: str, kept: int, idle: float, inside: str = "", only: Callable[[str], bool] = bool
) -> list[str]:
    """The entries with this prefix that are behind the `kept` newest and unchanged for `idle` seconds, newest first.

    With `inside`, an entry is as old as its file of that name. Entries that `only` rejects do not count.
    """
    try:
        paths = [os.path.join(folder, name) for name in os.listdir(folder) if name.startswith(prefix)]
    except OSError:
        return []
    if len(paths := list(filter(only, paths))) <= kept:
        return []
    ages = sorted((time.time() - max(modified(path), modified(os.path.join(path, inside))), path) for path in paths)
    return [path for age, path in ages[kept:] if age > idle]


def modified(path: str) -> float:
    """When a file or a link itself last changed; 0 if it is missing."""
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0
