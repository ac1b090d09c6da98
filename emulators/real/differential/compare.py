"""Plays a case on both sides, and shrinks it if they differ."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from emulators import jsontext
from emulators.real.conform.client import play
from emulators.real.conform.scenario import Scenario
from emulators.real.differential.cases import CaseGenerator, DrawnCase
from emulators.real.values import map_texts
from emulators.types import Json

WORK_FILE = "file <root>/work/"
NO_VERDICT = "no verdict"


@dataclass
class PlayedSide:
    verdicts: list[Any]
    #: The exit statuses, the files that changed in the work folder, and any errors.
    effects: Json
    notices: list[str]


@dataclass
class PlayedCase:
    case: DrawnCase
    emulated: PlayedSide
    real: PlayedSide

    @property
    def wrong_calls(self) -> list[int]:
        pairs = zip_longest(self.real.verdicts, self.emulated.verdicts, fillvalue=NO_VERDICT)
        return [index for index, (real, emulated) in enumerate(pairs) if real != emulated]

    @property
    def differs(self) -> bool:
        return bool(self.wrong_calls) or self.real.effects != self.emulated.effects

    def differences(self) -> list[str]:
        real, emulated = self._by_name(self.real), self._by_name(self.emulated)
        lines = []
        for name in real | emulated:
            if real.get(name) != emulated.get(name):
                lines.append(name)
                lines.append(f"  real      {jsontext.dumps(real.get(name))}")
                lines.append(f"  emulated  {jsontext.dumps(emulated.get(name))}")
        return lines

    def _by_name(self, side: PlayedSide) -> Json:
        calls = dict(enumerate(map(jsontext.dumps, self.case.calls), 1))
        return {f"call {n}: {calls.get(n, '')}": verdict for n, verdict in enumerate(side.verdicts, 1)} | side.effects


class CasePlayer:
    def __init__(self, cli: str, generator: CaseGenerator) -> None:
        self.cli, self.generator = cli, generator

    def play(self, case: DrawnCase) -> PlayedCase:
        return PlayedCase(case, self._side(case, real=False), self._side(case, real=True))

    def silent_difference(self, played: PlayedCase) -> PlayedCase | None:
        """The case, or one of its calls alone, if that differs with no notice.

        A notice for one call must not excuse the others, so each call that differs is also played by itself. A real
        CLI has races, so a difference counts only if a second play shows one too.
        """
        if not played.differs:
            return None
        calls = played.case.calls
        for index in played.wrong_calls if len(calls) > 1 else ():
            if index < len(calls) and (alone := self._if_silent(replace(played.case, calls=[calls[index]]))):
                return alone
        return None if played.emulated.notices else self._if_silent(played.case)

    def shrunk(self, played: PlayedCase) -> PlayedCase:
        """Leaves out each call and option without which there is still a silent difference."""
        for index in reversed(range(len(played.case.calls))):
            if calls := played.case.calls[:index] + played.case.calls[index + 1 :]:
                played = self._if_silent(replace(played.case, calls=calls)) or played
        for index in reversed(range(len(played.case.options))):
            options = played.case.options[:index] + played.case.options[index + 1 :]
            played = self._if_silent(replace(played.case, options=options)) or played
        return played

    def _if_silent(self, case: DrawnCase) -> PlayedCase | None:
        emulated = self._side(case, real=False)
        if emulated.notices:
            return None
        played = PlayedCase(case, emulated, self._side(case, real=True))
        return played if played.differs else None

    def _side(self, case: DrawnCase, *, real: bool) -> PlayedSide:
        scenario = Scenario(**self.generator.scenario(case), cli=self.cli, name="differential/case")
        recording = play(scenario, real=real)

        def masked(text: str) -> str:
            for own, mask in recording.masks.items():
                text = text.replace(own, mask)
            return text

        streams = map_texts(recording.streams, masked)
        effects = {name: frames for name, frames in streams.items() if name.startswith(("exit ", WORK_FILE))}
        ended = " ended without " in (recording.stuck or "")  # as a CLI does that refuses to start
        effects |= {"early end": recording.stuck} if ended else {}
        if errors := [*filter(None, [None if ended else recording.stuck]), *recording.errors]:
            effects[f"errors of the {'real CLI' if real else 'emulator'}"] = errors
        return PlayedSide(self.generator.verdicts(streams), effects, recording.notices)
