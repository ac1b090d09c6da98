"""Session files that hold one JSON object a line."""

import os

from emulators import files, jsontext
from emulators.errors import StateError, cause
from emulators.hints import Json
from emulators.state import secrets


class RowFile:
    """Appends to a file, which is made, with its folders, at the first row."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._file = -1

    def append(self, *rows: Json) -> None:
        data = jsontext.encode("".join([secrets.dumps(row) + "\n" for row in rows]))
        try:
            files.append(self.descriptor(), data)
        except OSError as error:
            raise StateError(f"cannot write the session file {self.path}: {cause(error)}") from None

    def descriptor(self) -> int:
        if self._file < 0:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self._file = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
            size = os.fstat(self._file).st_size
            if size and os.pread(self._file, 1, size - 1) != b"\n":  # its last writer was killed in mid-line
                os.write(self._file, b"\n")
        return self._file

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)
            self._file = -1


def read_rows(path: str) -> list[Json]:
    """The file's objects, with their secrets put back. Like the CLIs, it skips lines that are cut."""
    rows = []
    for line in files.read(path).split(b"\n"):
        try:
            row = secrets.loads(line)
        except ValueError:
            continue
        if isinstance(row, dict):
            rows.append(row)
    return rows
