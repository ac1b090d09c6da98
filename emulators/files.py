"""The few file operations that the start-up path shares."""

from __future__ import annotations

import os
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
