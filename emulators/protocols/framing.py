"""Messages that each follow a `Content-Length` header, as in the Language Server Protocol."""

from emulators import jsontext
from emulators.errors import EmulatorError
from emulators.hints import Iterable, Iterator
from emulators.runtime.lines import MAX_LINE_BYTES

MAX_HEADER_BYTES = 8192


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def render(message: object) -> bytes:
    return framed(jsontext.encode(jsontext.dumps(message)))


def batches(source: Iterable[bytes]) -> Iterator[list[str]]:
    """The bodies that each read completes. Raises EmulatorError for what is not framed, or is cut short."""
    pending, length = bytearray(), None
    for chunk in source:
        pending += chunk
        bodies = []
        while True:
            if length is None:
                if (end := pending.find(b"\r\n\r\n", 0, MAX_HEADER_BYTES)) < 0:
                    break
                length = _length(bytes(pending[:end]))
                del pending[: end + 4]
            if len(pending) < length:
                break
            bodies.append(pending[:length].decode("utf-8", "replace"))
            del pending[:length]
            length = None
        yield bodies
        if length is None and (pending.lstrip().startswith(b"{") or len(pending) >= MAX_HEADER_BYTES):
            raise _not_framed(bytes(pending))
    if length is not None or pending.strip():
        raise EmulatorError("the input ended in the middle of a message")


def _length(header: bytes) -> int:
    for line in header.split(b"\r\n"):
        name, _, value = line.partition(b":")
        if name.strip().lower() == b"content-length" and value.strip().isdigit() and len(value) < 20:
            if int(value) > MAX_LINE_BYTES:
                raise EmulatorError(f"a message is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
            return int(value)
    raise _not_framed(header)


def _not_framed(data: bytes) -> EmulatorError:
    return EmulatorError(f"a message must follow a Content-Length header: {data[:80].decode(errors='replace')!r}")
