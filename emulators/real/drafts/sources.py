"""Reads session files and saved streams, whichever CLI they are from and however they were saved."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from emulators.errors import EmulatorError, cause
from emulators.real.clis import REAL_CLIS, readers
from emulators.real.drafts.reader import MALFORMED, Reader
from emulators.real.drafts.take import Take
from emulators.script.document import Mistake
from emulators.script.readers import decode

MAX_BYTES = 1 << 30
SQLITE = b"SQLite format 3\0"
#: What stands between records: space, the marks of joined files, and the framing of server-sent events.
BETWEEN = re.compile(r"(?:[\s\ufeff\x1a]+|(?<![^\r\n])(?:data:|(?:event|id|retry)?:[^\r\n]*))*")
LINE_END = re.compile(r"\r\n|\r|\n|\Z")
#: A record, and the number of the line that it starts on.
Numbered = tuple[int, Any]


def read(paths: Sequence[Path], since: float | None = None) -> Take:
    """With `since`, the files were found and not named, so one that cannot be read is only noted."""
    take = Take()
    waiting = list(paths)
    done: set[Path] = set()
    while waiting:
        path = waiting.pop(0)
        if path.resolve() in done:
            continue
        done.add(path.resolve())
        try:
            reader = _read_file(path, since or 0)
        except EmulatorError as error:
            if since is None and path in paths:
                raise
            take.notes[f"files that could not be read ({error})"] += 1
            continue
        for thread in reader.take.threads:
            thread.path = path
        take.threads += reader.take.threads
        take.notes.update({f"{path.name}: {note}": count for note, count in reader.take.notes.items()})
        waiting += reader.beside(path)
    return take


def _read_file(path: Path, since: float) -> Reader:
    try:
        with path.open("rb") as file:
            content = file.read(len(SQLITE))
            content += b"" if content == SQLITE else file.read(MAX_BYTES)
        if len(content) > MAX_BYTES:
            raise EmulatorError(f"{path}: the file is larger than the limit of {MAX_BYTES >> 30} GiB")
        if content == SQLITE:
            rows = [row for kind in readers() for row in kind.stored(path, since)]
            records = list(enumerate(rows, 1))
        else:
            records = list(_records(_text(content)))
    except OSError as error:
        raise EmulatorError(f"{path}: cannot read it: {cause(error)}") from None
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise EmulatorError(f"{path}: this is not a CLI's session store: {error}") from None
    except Mistake as mistake:
        raise EmulatorError(f"{path}:{mistake.line}: {mistake}") from None
    known, reader = max((_tried(kind(), records) for kind in readers()), key=lambda tried: tried[0])
    if not known and content != SQLITE:
        names = f"{', '.join(REAL_CLIS[:-1])} or {REAL_CLIS[-1]}"
        what = "it holds no JSON records" if all(isinstance(one, str) for _, one in records) else "no record is known"
        raise EmulatorError(f"{path}: this is not a session file or JSON stream of {names}: {what}")
    return reader


def _text(content: bytes) -> str:
    """A file may be cut in the middle of its last character."""
    for cut in range(1, 4):
        try:
            return decode(content[: len(content) - cut + 1])
        except Mistake:
            continue
    return decode(content[:-3])


def _records(text: str) -> Iterator[Numbered]:
    """Each JSON value, on one line or several. What is none comes as the words for that."""
    parse = json.JSONDecoder(parse_constant=str).raw_decode
    line, counted, at = 1, 0, 0
    while (at := _end(BETWEEN.match(text, at))) < len(text):
        line, counted = line + len(re.findall(r"\r\n|\r|\n", text[counted:at])), at
        end = _end(LINE_END.search(text, at))
        whole = text[at:end].strip() in ("{", "[")  # else an error would cost as much as the file is long
        try:
            value, length = parse(text, at) if whole else parse(text[at:end])
            at = length if whole else at + length
        except (ValueError, RecursionError):
            last = _end(BETWEEN.match(text, end)) == len(text) and text[at] in "{["
            yield line, "cut last lines" if last else "lines that are not JSON"
            at = end
            continue
        for one in value if isinstance(value, list) else [value]:
            yield line, one if isinstance(one, dict) else "lines that are not JSON objects"


def _end(found: re.Match[str] | None) -> int:
    assert found
    return found.end()


def _tried(reader: Reader, records: list[Numbered]) -> tuple[int, Reader]:
    """Has the reader read the records. Returns how many of them it knew."""
    known = 0
    first: dict[str, int] = {}
    for line, record in records:
        try:
            if isinstance(record, dict) and reader.read(record):
                known += 1
                continue
            note = record if isinstance(record, str) else f"records of the unknown kind `{_kind(record)}`"
        except MALFORMED:
            note = f"malformed records of the kind `{_kind(record)}`"
        reader.take.notes[f"{note}, from line {first.setdefault(note, line)}"] += 1
    reader.finish()
    return known, reader


def _kind(record: Any) -> str:
    """Its type, and those of the records that it wraps."""
    if not isinstance(record, dict):
        return ""
    inner = (_kind(record[key]) for key in ("payload", "params", "item") if key in record)
    return " ".join(filter(None, [str(record.get("type") or record.get("method") or "")[:40], *inner]))
