"""The few file operations that the start-up path shares."""

from __future__ import annotations

import os
import time
from _blake2 import blake2b  # hashlib would load OpenSSL: a tenth of a start, and 3 MB
from _thread import get_ident


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def replace(path: str, data: bytes) -> None:
    """Writes a private file so that a reader sees all of the old content or all of the new."""
    draft = f"{path}.{os.getpid()}.{get_ident()}.tmp"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        write_all(descriptor, data)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise
    finally:
        os.close(descriptor)


def surplus(folder: str, prefix: str, kept: int, idle: float, inside: str = "") -> list[str]:
    """The entries with this prefix that are behind the `kept` newest and unchanged for `idle` seconds.

    With `inside`, an entry is as old as its file of that name.
    """
    try:
        paths = [os.path.join(folder, name) for name in os.listdir(folder) if name.startswith(prefix)]
    except OSError:
        return []
    if len(paths) <= kept:
        return []
    ages = sorted((time.time() - max(modified(path), modified(os.path.join(path, inside))), path) for path in paths)
    return [path for age, path in ages[kept:] if age > idle]


def modified(path: str) -> float:
    """When a file or a link itself last changed; 0 if it is missing."""
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0
