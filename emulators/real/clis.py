"""The CLIs that have a real counterpart: those whose dialect has a folder `real/`."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from emulators import dialects
from emulators.real.drafts.reader import TranscriptReader
from emulators.real.driver import Driver
from emulators.registry import CLIS


def folder(cli: str) -> Path:
    return Path(dialects.__file__).parent / cli.replace("-", "_") / "real"


REAL_CLIS = tuple(cli for cli in CLIS if folder(cli).is_dir())


def drivers() -> dict[str, Driver]:
    return {cli: import_module(f"{dialects.package(cli)}.real.driver").DRIVER for cli in REAL_CLIS}


def readers() -> list[type[TranscriptReader]]:
    return [import_module(f"{dialects.package(cli)}.real.reader").READER for cli in REAL_CLIS]
