"""Checks one scenario: the emulator against the real CLI, or against the shape that was saved of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from emulators import files, jsontext
from emulators.errors import EmulatorError
from emulators.real.conform import diff, streams
from emulators.real.conform.client import Recording, play
from emulators.real.conform.scenario import Rule, Scenario
from emulators.real.conform.shapes import shape
from emulators.real.conform.streams import Streams

SUFFIX = ".shape"
REAL_PLAYS = 8


@dataclass
class ScenarioResult:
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


def check(
    scenario: Scenario, rules: list[Rule], against: Path | None = None, save: Path | None = None
) -> ScenarioResult:
    """The emulator is played once. A real CLI has races of its own, so it is played again if it differs."""
    result = ScenarioResult(scenario)
    try:
        recording = play(scenario, real=False)
        # A rule for what is missing does not apply here, so it shows as a difference once it is no longer true.
        result.emulated = shape(recording, scenario, [rule for rule in rules if not rule.missing])
        errors = _errors("emulator", recording)
        while result.plays < (1 if against or errors else REAL_PLAYS):
            result.plays += 1
            if against:
                result.real = result.raw["saved shape"] = streams.load(shape_path(against, scenario))
                stuck = []
            else:
                stuck = _play_real(result, rules, save)
            result.lines = stuck or errors + diff.differences(result.real, result.emulated)
            if not result.lines:
                break
        result.raw["emulator"] = recording.streams
    except EmulatorError as error:
        result.lines = str(error).splitlines()
    return result


def real_shape(recording: Recording, scenario: Scenario, rules: Sequence[Rule]) -> Streams:
    """The shape, and the names of the fields that the emulator is known to lack. Their values are not kept."""
    reduced = shape(recording, scenario, rules)
    gaps = []
    for rule in (rule for rule in rules if rule.missing):
        fuller = shape(recording, scenario, [one for one in rules if one is not rule])
        if fuller != reduced:
            gaps.append({"why": rule.why, "fields": sorted(diff.fields_of(fuller) - diff.fields_of(reduced))})
    return reduced | {diff.NOT_EMULATED: gaps} if gaps else reduced


def _play_real(result: ScenarioResult, rules: Sequence[Rule], save: Path | None) -> list[str]:
    """Returns what kept the real CLI from playing the scenario to its end."""
    recording = play(result.scenario, real=True)
    result.real, result.raw["real CLI"] = real_shape(recording, result.scenario, rules), recording.streams
    errors = _errors("real CLI", recording)
    if save and not errors:
        path = shape_path(save, result.scenario)
        path.parent.mkdir(parents=True, exist_ok=True)
        files.replace(path, jsontext.encode(streams.dumps(result.real)), 0o666)
    return errors


def prune(folder: Path, cli: str, scenarios: Sequence[Scenario]) -> None:
    """Removes the shapes of the CLI's scenarios that are no more."""
    for path in set((folder / cli).rglob(f"*{SUFFIX}")) - {shape_path(folder, scenario) for scenario in scenarios}:
        path.unlink()


def _errors(side: str, recording: Recording) -> list[str]:
    errors = filter(None, [recording.stuck, *recording.errors])
    return [f"! {side}: {line}" for error in errors for line in error.splitlines()]
