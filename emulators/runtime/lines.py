"""Reads input as lines, however it is split between reads."""

import os

from emulators.errors import EmulatorError
from emulators.hints import Iterable, Iterator

MAX_LINE_BYTES = 256 << 20


def chunks(descriptor: int) -> Iterator[bytes]:
    """What can be read, as it arrives. A descriptor that is closed or broken has ended."""
    while True:
        try:
            chunk = os.read(descriptor, 1 << 16)
        except BlockingIOError:  # Node leaves descriptors that it shares non-blocking
            import select

            select.select([descriptor], [], [])
            continue
        except OSError:
            return
        if not chunk:
            return
        yield chunk


def batches(source: Iterable[bytes], limit: int = MAX_LINE_BYTES) -> Iterator[list[str]]:
    """The lines that each read completes, without their `\\n` or `\\r\\n`.

    Nothing else ends a line, and an unterminated last one counts.
    """
    pending = bytearray()
    for chunk in source:
        end = chunk.rfind(b"\n")
        if end >= 0:
            pending += chunk[:end]
            yield [line.removesuffix("\r") for line in _text(pending, limit).split("\n")]
            pending.clear()
        pending += chunk[end + 1 :]
        _check(pending, limit)
    if pending:
        yield [_text(pending, limit).removesuffix("\r")]


def split(source: Iterable[bytes], limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    for batch in batches(source, limit):
        yield from batch


def whole(source: Iterable[bytes], limit: int = MAX_LINE_BYTES, errors: str = "replace") -> str:
    pending = bytearray()
    for chunk in source:
        pending += chunk
        _check(pending, limit)
    return pending.decode("utf-8", errors)


def _text(pending: bytearray, limit: int) -> str:
    _check(pending, limit)
    return pending.decode("utf-8", "replace")


def _check(pending: bytearray, limit: int) -> None:
    if len(pending) > limit:
        raise EmulatorError(f"a line of input, or a prompt on stdin, is longer than the limit of {limit >> 20} MiB")
