"""Tells a run's emulators how to recognise the secrets of the process that drives them."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from emulators.state import secrets

#: For each run that is being watched: the file of fingerprints, and the secrets that it has.
_runs: list[tuple[str, set[str]]] = []


@contextmanager
def shared(state: str, environ: Mapping[str, str]) -> Iterator[None]:
    """Keeps the fingerprints in a live state folder up to date, for the block.

    They cover `environ`, and the variables that this process sets or passes to a child meanwhile. This process
    masks and restores the same secrets.
    """
    if not _runs:
        secrets.reset()  # or an earlier test's secrets would change this one's snapshot
    run = os.path.join(state, secrets.FINGERPRINTS), set[str]()
    _runs.append(run)
    try:
        _listen()
        _share(environ)
        yield
    finally:
        _runs.remove(run)


@contextmanager
def received(state: str) -> Iterator[None]:
    """For the block, this process also restores the secrets that only its emulators have."""
    from socket import AF_UNIX, SOCK_DGRAM, socket

    with socket(AF_UNIX, SOCK_DGRAM) as inbox:
        inbox.setblocking(False)
        with suppress(OSError):  # another test on this state has the socket
            inbox.bind(os.path.join(state, secrets.SOCKET))
        secrets.inboxes.add(inbox.fileno())
        try:
            yield
        finally:
            secrets.inboxes.remove(inbox.fileno())


@cache
def _listen() -> None:
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "os.putenv" and _runs:
        _share({arguments[0]: arguments[1]})
    elif event in ("subprocess.Popen", "os.posix_spawn") and _runs and arguments[-1]:
        _share(arguments[-1])


def _share(variables: Mapping[Any, Any]) -> None:
    with suppress(TypeError):  # the call that is being audited reports a value of the wrong type
        secrets.add_variables((os.fsdecode(name), os.fsdecode(value)) for name, value in variables.items())
    for path, written in tuple(_runs):
        new = set(secrets.known()) - written
        if new or not os.path.exists(path):
            written |= new
            with suppress(OSError), open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as file:
                file.write(b"".join(map(secrets.fingerprint, new)))
