"""Checks one scenario: the emulator against the real CLI, or against the shape that was saved of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from emulators import jsontext
from emulators.errors import EmulatorError
from emulators.real.conform import diff, streams
from emulators.real.conform.client import Recording, play
from emulators.real.conform.scenario import Rule, Scenario
from emulators.real.conform.shapes import shape
from emulators.real.conform.streams import Streams

SUFFIX = ".shape"


@dataclass
class Verdict:
    scenario: Scenario
    #: Empty if the emulator conforms.
    lines: list[str] = field(default_factory=list)
    real: Streams = field(default_factory=dict)
    emulated: Streams = field(default_factory=dict)
    #: What each side gave, as it gave it.
    raw: dict[str, Streams] = field(default_factory=dict)


def shape_path(folder: Path, scenario: Scenario) -> Path:
    return folder / f"{scenario.id}{SUFFIX}"


def check(scenario: Scenario, rules: Sequence[Rule], against: Path | None = None, save: Path | None = None) -> Verdict:
    verdict = Verdict(scenario)
    try:
        if against:
            verdict.real = verdict.raw["saved shape"] = _saved(shape_path(against, scenario))
        else:
            recording = play(scenario, real=True)
            verdict.real, verdict.raw["real CLI"] = shape(recording, scenario, rules), recording.streams
            if recording.stuck or recording.errors:
                verdict.lines = _troubles("real CLI", recording)
                return verdict
            if save:
                shape_path(save, scenario).parent.mkdir(parents=True, exist_ok=True)
                shape_path(save, scenario).write_bytes(jsontext.encode(streams.dumps(verdict.real)))
        recording = play(scenario, real=False)
    except EmulatorError as error:
        verdict.lines = str(error).splitlines()
        return verdict
    verdict.emulated, verdict.raw["emulator"] = shape(recording, scenario, rules), recording.streams
    verdict.lines = _troubles("emulator", recording) + diff.differences(verdict.real, verdict.emulated)
    return verdict


def prune(folder: Path, cli: str, scenarios: Sequence[Scenario]) -> None:
    """Removes the shapes of the CLI's scenarios that are no more."""
    for path in set((folder / cli).rglob(f"*{SUFFIX}")) - {shape_path(folder, scenario) for scenario in scenarios}:
        path.unlink()


def _saved(path: Path) -> Streams:
    if not path.exists():
        raise EmulatorError(f"there is no {path}: `agentemu conform --save` makes it")
    return streams.load(path)


def _troubles(side: str, recording: Recording) -> list[str]:
    troubles = filter(None, [recording.stuck, *recording.errors])
    return [f"! {side}: {line}" for trouble in troubles for line in trouble.splitlines()]
