"""Reads and changes files for the file tools, and makes the diffs that CLIs show. OSError is left to the caller."""

import errno
import os
from difflib import SequenceMatcher

from emulators import files
from emulators.hints import Iterable
from emulators.state import originals, secrets

MAX_FILE_BYTES = 64 << 20
#: The errors that Node describes differently from the C library.
NODE_WORDS = {errno.EISDIR: "illegal operation on a directory", errno.EEXIST: "file already exists"}


class NoSingleMatch(Exception):
    """The text to replace occurs in the file `count` times, not once."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count


class Hunk:
    """Lines start with " ", "-" or "+", and have no line end. Starts count from 1."""

    def __init__(self, old_start: int, old_count: int, new_start: int, new_count: int, lines: list[str]) -> None:
        self.old_start = old_start
        self.old_count = old_count
        self.new_start = new_start
        self.new_count = new_count
        self.lines = lines


def read(path: str, errors: str = "replace") -> str:
    # Opening a pipe must not wait for a writer.
    descriptor = os.open(_checked(path), os.O_RDONLY | os.O_NONBLOCK)
    try:
        with open(descriptor, "rb", closefd=False) as file:
            data = file.read(MAX_FILE_BYTES + 1) or b""
    finally:
        os.close(descriptor)
    if len(data) > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, f"File is larger than {MAX_FILE_BYTES >> 20} MiB", path)
    text = data.decode("utf-8", errors)
    secrets.notice(text)  # before a tool cuts it
    return text


def existing(path: str) -> str | None:
    """The content that a write would replace; None if there is no such file."""
    try:
        return read(path)
    except OSError:
        return "" if os.path.exists(path) else None


def write(path: str, content: str) -> None:
    """Writes a file in place, as most CLIs do, and makes its parent folders. A write that fails changes nothing."""
    os.makedirs(os.path.dirname(_checked(path)), exist_ok=True)
    try:
        data = content.encode("utf-8", "surrogateescape")  # bytes of an edited file that were not UTF-8
    except UnicodeEncodeError:
        data = content.encode("utf-8", "replace")
    originals.keep(path, data)
    files.overwrite(path, data, os.O_NONBLOCK)


def delete(path: str) -> None:
    originals.keep(path, None)
    os.unlink(path)


def replaced(path: str, old: str, new: str, everywhere: bool = False) -> tuple[str, str]:
    """The file's content before and after an edit, which is not made yet."""
    before = read(path, "surrogateescape")
    return before, replace_once(before, old, new, everywhere)


def replace_once(before: str, old: str, new: str, everywhere: bool = False) -> str:
    """Returns the edited text, or raises NoSingleMatch. A text with CRLF line ends keeps them."""
    if old not in before and "\r\n" in before:
        old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
    count = before.count(old) if old else 0
    if count == 0 or (count > 1 and not everywhere):
        raise NoSingleMatch(count)
    return before.replace(old, new)


def node_error(error: OSError, doing: str) -> str:
    """Node's message for an error. `doing` is the system call, with any path."""
    number = error.errno or errno.EIO
    return f"{errno.errorcode.get(number, 'EIO')}: {NODE_WORDS.get(number) or str(error.strerror).lower()}, {doing}"


def fitting(lines: Iterable[bytes], most: int, room: int) -> int:
    """How many of the first lines fit, when `most` lines and `room` bytes may be shown."""
    count = 0
    for line in lines:
        if count == most or len(line) > room:
            break
        count, room = count + 1, room - len(line) - 1
    return count


def git_id(kind: bytes, content: bytes) -> str:
    """The id that git gives a "blob" or a "tree"."""
    from hashlib import sha1

    return sha1(b"%s %d\0%s" % (kind, len(content), content), usedforsecurity=False).hexdigest()


def hunks(before: str, after: str, context: int = 3) -> list[Hunk]:
    old, new = _lines(before), _lines(after)
    found = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(context):
        lines: list[str] = []
        for tag, old_from, old_to, new_from, new_to in group:
            lines += _prefixed(" " if tag == "equal" else "-", old[old_from:old_to])
            if tag != "equal":
                lines += _prefixed("+", new[new_from:new_to])
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        found.append(Hunk(old_from + 1, old_to - old_from, new_from + 1, new_to - new_from, lines))
    return found


def unified(before: str, after: str, context: int = 3, *, bare_ones: bool = False) -> str:
    """The hunks of a unified diff, without file headers. With `bare_ones` a count of 1 is left out, as git does."""

    def span(start: int, count: int) -> str:
        return str(start) if count == 1 and bare_ones else f"{start - (count == 0)},{count}"

    return "".join(
        f"@@ -{span(hunk.old_start, hunk.old_count)} +{span(hunk.new_start, hunk.new_count)} @@\n"
        + "".join(f"{line}\n" for line in hunk.lines)
        for hunk in hunks(before, after, context)
    )


def _checked(path: str) -> str:
    if "\0" in path:
        raise OSError(errno.EINVAL, "A path cannot hold a null byte", path)
    return path


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def _prefixed(sign: str, lines: list[str]) -> list[str]:
    signed = [sign + line.removesuffix("\n") for line in lines]
    return [*signed, "\\ No newline at end of file"] if lines and not lines[-1].endswith("\n") else signed
