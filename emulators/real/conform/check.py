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
REAL_PLAYS = 4


@dataclass
class Verdict:
    scenario: Scenario
    #: Empty if the emulator conforms.
    lines: list[str] = field(default_factory=list)
    real: Streams = field(default_factory=dict)
    emulated: Streams = field(default_factory=dict)
    #: What each side gave, as it gave it.
    raw: dict[str, Streams] = field(default_factory=dict)
    #: How often the real CLI was played.
    plays: int = 0


def shape_path(folder: Path, scenario: Scenario) -> Path:
    return folder / f"{scenario.id}{SUFFIX}"


def check(scenario: Scenario, rules: Sequence[Rule], against: Path | None = None, save: Path | None = None) -> Verdict:
    """The emulator is played once. A real CLI has races of its own, so it is played again if it differs."""
    verdict = Verdict(scenario)
    try:
        recording = play(scenario, real=False)
        # A rule for what is missing does not apply here, so it shows as a difference once it is no longer true.
        verdict.emulated = shape(recording, scenario, [rule for rule in rules if not rule.missing])
        troubles = _troubles("emulator", recording)
        while verdict.plays < (1 if against or troubles else REAL_PLAYS):
            verdict.plays += 1
            if against:
                verdict.real = verdict.raw["saved shape"] = _saved(shape_path(against, scenario))
                stuck = []
            else:
                stuck = _play_real(verdict, rules, save)
            verdict.lines = stuck or troubles + diff.differences(verdict.real, verdict.emulated)
            if not verdict.lines:
                break
        verdict.raw["emulator"] = recording.streams
    except EmulatorError as error:
        verdict.lines = str(error).splitlines()
    return verdict


def real_shape(recording: Recording, scenario: Scenario, rules: Sequence[Rule]) -> Streams:
    """The shape, and the names of the fields that the emulator is known to lack. Their values are not kept."""
    reduced = shape(recording, scenario, rules)
    gaps = []
    for rule in rules:
        if (
            rule.missing
            and (fuller := shape(recording, scenario, [one for one in rules if one is not rule])) != reduced
        ):
            gaps.append({"why": rule.why, "fields": sorted(diff.fields_of(fuller) - diff.fields_of(reduced))})
    return reduced | {diff.NOT_EMULATED: gaps} if gaps else reduced


def _play_real(verdict: Verdict, rules: Sequence[Rule], save: Path | None) -> list[str]:
    """Returns what kept the real CLI from playing the scenario to its end."""
    recording = play(verdict.scenario, real=True)
    verdict.real, verdict.raw["real CLI"] = real_shape(recording, verdict.scenario, rules), recording.streams
    troubles = _troubles("real CLI", recording)
    if save and not troubles:
        path = shape_path(save, verdict.scenario)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jsontext.encode(streams.dumps(verdict.real)))
    return troubles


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
