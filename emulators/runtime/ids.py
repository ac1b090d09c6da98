"""Ids and timestamps. With the script's `seed` they repeat from run to run."""

import os
import time
from itertools import count

from emulators import files

#: A seeded clock starts at 2026-01-01T00:00:00Z, plus an hour for each earlier process of the CLI.
SEEDED_START_MS = 1_767_225_600_000


class Ids:
    def __init__(self) -> None:
        self._seed: str | None = None
        self._draws = count()
        self._ticks = count()
        self._second = (0, "")

    def seed(self, seed: str, cli: str, ordinal: int) -> None:
        """`ordinal` tells the processes of one state folder apart, so their ids stay unique."""
        self._seed = f"{seed}/{cli}/{ordinal}"
        self._ticks = count(SEEDED_START_MS + ordinal * 3_600_000)

    def now(self) -> int:
        """Epoch milliseconds. Durations on the wire are differences of these."""
        return time.time_ns() // 1_000_000 if self._seed is None else next(self._ticks)

    def iso(self, moment: int | None = None) -> str:
        """As in 2026-01-02T03:04:05.678Z."""
        second, millisecond = divmod(self.now() if moment is None else moment, 1000)
        known = self._second
        if known[0] != second or not known[1]:
            known = self._second = second, time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))
        return f"{known[1]}.{millisecond:03}Z"

    def hex(self, digits: int) -> str:
        if self._seed is None:
            return os.urandom((digits + 1) // 2).hex()[:digits]
        draws = (files.digest(f"{self._seed}/{next(self._draws)}".encode()) for _ in range(0, digits, 32))
        return "".join(draws)[:digits]

    def uuid4(self) -> str:
        return _uuid(self.hex(32), 4)

    def uuid7(self) -> str:
        return _uuid(f"{self.now():012x}{self.hex(20)}", 7)


def _uuid(digits: str, version: int) -> str:
    variant = "89ab"[int(digits[16], 16) & 3]
    return f"{digits[:8]}-{digits[8:12]}-{version}{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


def is_uuid(text: str) -> bool:
    groups = text.lower().split("-")
    return [len(group) for group in groups] == [8, 4, 4, 4, 12] and not "".join(groups).strip("0123456789abcdef")
