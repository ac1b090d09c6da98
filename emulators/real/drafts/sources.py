"""Reads session files and saved streams, whichever CLI they are from and however they were saved."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from emulators.encoding import decode
from emulators.errors import EmulatorError, LineError, cause
from emulators.real.clis import REAL_CLIS, readers
from emulators.real.drafts.recorded import MALFORMED, RecordedRun, TranscriptReader

MAX_BYTES = 1 << 30
SAMPLE = 500  # records from a file's start, and as many from its rest, tell which CLI it is from
SQLITE = b"SQLite format 3\0"
#: What stands between records: space, the marks of joined files, and the framing of server-sent events.
BETWEEN = re.compile(r"(?:[\s\ufeff\x1a]+|(?<![^\n])(?:data:|(?:event|id|retry)?:.*))*")
#: A record, and the number of the line that it starts on.
Numbered = tuple[int, Any]


def read(paths: Sequence[Path], since: float | None = None) -> RecordedRun:
    """With `since`, the files were found and not named, so one that cannot be read is only noted."""
    run = RecordedRun()
    waiting = list(paths)
    done: set[Path] = set()
    for path in waiting:  # which grows by the files of subagents
        if path.resolve() in done:
            continue
        done.add(path.resolve())
        try:
            reader = _read_file(path, since or 0)
        except EmulatorError as error:
            if since is None and path in paths:
                raise
            run.notes[f"files that could not be read ({error})"] += 1
            continue
        for session in reader.run.sessions:
            session.path = path
        run.sessions += reader.run.sessions
        run.notes.update({f"{path.name}: {note}": count for note, count in reader.run.notes.items()})
        waiting += reader.subagent_files()
    return run


def _read_file(path: Path, since: float) -> TranscriptReader:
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
    except LineError as error:
        raise EmulatorError(f"{path}:{error.line}: {error}") from None
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise EmulatorError(f"{path}: this is not a CLI's session store: {error}") from None
    objects = [numbered for numbered in records if isinstance(numbered[1], dict)]
    sample = objects[:SAMPLE] + objects[SAMPLE :: len(objects) // SAMPLE + 1]
    known, reader = _read_with(max(readers(), key=lambda kind: _read_with(kind(path), sample)[0])(path), records)
    if not known and content != SQLITE:
        names = f"{', '.join(REAL_CLIS[:-1])} or {REAL_CLIS[-1]}"
        what = "no record is known" if objects else "it holds no JSON records"
        raise EmulatorError(f"{path}: this is not a session file or JSON stream of {names}: {what}")
    return reader


def _text(content: bytes) -> str:
    """Decodes a file that may be cut in the middle of its last character."""
    for cut in range(3):
        with suppress(LineError):
            return decode(content[: len(content) - cut])
    return decode(content[:-3])


def _records(text: str) -> Iterator[Numbered]:
    """Each JSON value, on one line or several. In place of anything else comes a note that says what it is."""
    parse = json.JSONDecoder(parse_constant=str).raw_decode
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    line, counted, at = 1, 0, 0
    while (at := _next_record(text, at)) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        end = text.find("\n", at) + 1 or len(text)
        whole = text[at:end].strip() in ("{", "[")  # else an error would cost as much as the file is long
        try:
            value, length = parse(text, at) if whole else parse(text[at:end])
            at = length if whole else at + length
        except (ValueError, RecursionError):
            last = _next_record(text, end) == len(text) and text[at] in "{["
            yield line, "cut last lines" if last else "lines that are not JSON"
            at = end
            continue
        for one in value if isinstance(value, list) else [value]:
            yield line, one if isinstance(one, dict) else "lines that are not JSON objects"


def _next_record(text: str, at: int) -> int:
    return found.end() if (found := BETWEEN.match(text, at)) else at


def _read_with(reader: TranscriptReader, records: list[Numbered]) -> tuple[int, TranscriptReader]:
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
        reader.run.notes[f"{note}, from line {first.setdefault(note, line)}"] += 1
    reader.finish()
    return known, reader


def _kind(record: Any) -> str:
    """Its type, and those of the records that it wraps."""
    if not isinstance(record, dict):
        return ""
    inner = (_kind(record[key]) for key in ("payload", "params", "item") if key in record)
    return " ".join(filter(None, [str(record.get("type") or record.get("method") or "")[:40], *inner]))
