"""What a dialect provides, as `GENERATOR` in `real/generator.py`, to have its verdicts compared."""

from dataclasses import dataclass
from functools import reduce
from random import Random
from typing import Any, ClassVar

from emulators.real.conform.streams import Streams
from emulators.types import Json


@dataclass(frozen=True)
class DrawnCase:
    """Any of its options and calls can be left out, which is how a difference is shrunk."""

    #: Each is a rule, a mode, a hook or the like: a part of a scenario (`files`, `env`, `script`), and `flags`.
    options: list[Json]
    #: Tool steps, as a script has them. The model makes them in order, in one turn.
    calls: list[Json]


class CaseGenerator:
    #: How many verdicts a full run compares.
    target: int
    #: The part of a scenario that every case has, such as its `files`.
    common: ClassVar[Json] = {}

    def draw(self, random: Random) -> DrawnCase:
        """Its commands really run, so they must be harmless and stay in the scenario's folders."""
        raise NotImplementedError

    def commands(self, flags: list[Any], case: DrawnCase) -> Any:
        """The scenario's `run`, with the flags of the case's options."""
        raise NotImplementedError

    def verdicts(self, streams: Streams) -> list[Any]:
        """What the CLI's own output says of each call that it came to. It reads both sides."""
        raise NotImplementedError

    def scenario(self, case: DrawnCase) -> Json:
        script = {"default": {"steps": [*case.calls, {"say": "Done."}]}}
        parts: Json = reduce(combined, [self.common, *case.options], {"script": script, "flags": []})
        flags = parts.pop("flags")
        return parts | {"run": self.commands(flags, case)}


def frames_of(streams: Streams) -> list[Json]:
    """The JSON lines that the scenario's first command has printed."""
    return [frame for frame in streams.get("stdout 1", []) if isinstance(frame, dict)]


def combined(first: Any, second: Any) -> Any:
    """Objects are merged at every depth and lists are joined. Of other values, the second counts."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: combined(first.get(key), value) for key, value in second.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) else second
