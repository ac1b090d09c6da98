"""Lists the differences between two shapes, and counts how many of the real CLI's fields the emulator has."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from emulators import jsontext
from emulators.real.conform.shapes import MAGNITUDES, NUMBERED, type_of
from emulators.real.conform.streams import Streams

#: The keys that say what kind of frame it is, and those under which more of them may stand.
NAMING = ("type", "subtype", "method", "command", "request", "hook_event_name", "sessionUpdate", "role")
NESTED = ("event", "params", "item", "request", "payload", "properties", "part", "update", "assistantMessageEvent")
ID = re.compile(r"<(\w+)(?:#(\d+))?>")
SHOWN = 300
#: The stream of a real shape that has, for each `missing` rule, the fields that it took out.
NOT_EMULATED = "not emulated"
Field = tuple[str, str, str]
IdPairs = dict[object, object]


@dataclass
class Fields:
    """Distinct fields, each a kind of frame, a path in it and a type."""

    real: set[Field] = field(default_factory=set)
    missing: set[Field] = field(default_factory=set)
    invented: set[tuple[str, str]] = field(default_factory=set)
    #: Why each part is missing that a rule says is not emulated.
    gaps: set[str] = field(default_factory=set)

    def add(self, real: Streams, emulated: Streams) -> None:
        theirs, ours = fields_of(real), fields_of(emulated)
        for gap in real.get(NOT_EMULATED, ()):
            self.gaps.add(gap["why"])
            theirs |= {(kind, path, type) for kind, path, type in gap["fields"]} or {(NOT_EMULATED, gap["why"], "")}
        self.real |= theirs
        self.missing |= theirs - ours
        self.invented |= {found[:2] for found in ours} - {found[:2] for found in theirs}

    @property
    def share(self) -> float:
        return 1 - len(self.missing) / len(self.real) if self.real else 1.0


def differences(real: Streams, emulated: Streams) -> list[str]:
    """Lines that start with `-` for what only the real CLI gave, `+` for the emulator, and `~` for both."""
    lines = []
    ids: IdPairs = {}
    for name in dict.fromkeys([*real, *emulated]):
        if name == NOT_EMULATED:
            continue
        found = list(_of_stream(real.get(name, []), emulated.get(name, []), ids))
        if (name in real) != (name in emulated):
            lines.append(f"{name}: only from the {'real CLI' if name in real else 'emulator'}")
        elif found:
            lines.append(f"{name}:")
        lines += [f"  {line}" for line in found]
    return lines


def kind(frame: Any) -> str:
    if not isinstance(frame, dict):
        return "text" if isinstance(frame, str) else "list"
    own = [frame[key] for key in NAMING if isinstance(frame.get(key), str)]
    inner = [kind(frame[key]) for key in NESTED if isinstance(frame.get(key), dict)]
    return _without_ids(" ".join(filter(None, [*own, *inner])))


def _without_ids(text: str) -> str:
    return NUMBERED.sub(r"<\1>", text)


def _of_stream(real: list[Any], emulated: list[Any], ids: IdPairs) -> Iterator[str]:
    for left, right in _aligned(real, emulated, [_content, kind]):
        if right is None:
            yield f"- [{left}] {_cut(real[left or 0])}"
        elif left is None:
            yield f"+ [{right}] {_cut(emulated[right])}"
        elif found := list(_of_value(real[left], emulated[right], "", ids)):
            yield f"~ [{left}] {kind(real[left])}"
            yield from (f"    {line}" for line in found)


def _content(frame: Any) -> str:
    return _without_ids(repr(sorted(_leaves(frame, ""), key=str)))


def _aligned(
    real: list[Any], emulated: list[Any], keys: list[Callable[[Any], str]], left: int = 0, right: int = 0
) -> Iterator[tuple[int | None, int | None]]:
    """Pairs the frames that are equal by the first key, and then those between them by the next."""
    if not keys:
        yield from ((left + at, None) for at in range(len(real)))
        yield from ((None, right + at) for at in range(len(emulated)))
        return
    matcher = SequenceMatcher(None, [*map(keys[0], real)], [*map(keys[0], emulated)], autojunk=False)
    for tag, a, a_end, b, b_end in matcher.get_opcodes():
        if tag == "equal":
            yield from zip(range(left + a, left + a_end), range(right + b, right + b_end), strict=True)
        else:
            yield from _aligned(real[a:a_end], emulated[b:b_end], keys[1:], left + a, right + b)


def _ids_agree(real: str, emulated: str, ids: IdPairs) -> bool:
    """Pairs the two sides' numbered ids as they are met. An id with no number came only once."""
    agree = True
    for (_, left), (_, right) in zip(ID.findall(real), ID.findall(emulated), strict=True):
        theirs, ours = ("real", left or object()), ("emulated", right or object())
        if theirs not in ids and ours not in ids:
            ids[theirs], ids[ours] = ours, theirs
        agree &= ids.get(theirs) == ours
    return agree


def _of_value(real: Any, emulated: Any, path: str, ids: IdPairs) -> Iterator[str]:
    if isinstance(real, dict) and isinstance(emulated, dict):
        theirs, ours = _by_key_without_ids(real), _by_key_without_ids(emulated)
        for key in dict.fromkeys([*theirs, *ours]):
            if key not in ours:
                yield f"- {path}.{key}: {_cut(theirs[key])}"
            elif key not in theirs:
                yield f"+ {path}.{key}: {_cut(ours[key])}"
            else:
                yield from _of_value(theirs[key], ours[key], f"{path}.{key}", ids)
    elif isinstance(real, list) and isinstance(emulated, list):
        if len(real) == len(emulated):
            for at, pair in enumerate(zip(real, emulated, strict=True)):
                yield from _of_value(*pair, f"{path}[{at}]", ids)
        else:
            yield f"{path or '.'}: {len(real)} items from the real CLI, {len(emulated)} from the emulator"
            yield from (f"  {line}" for line in _of_stream(real, emulated, ids))
    elif isinstance(real, str) and isinstance(emulated, str) and _without_ids(real) == _without_ids(emulated):
        if not _ids_agree(real, emulated, ids):
            yield f"{path}: real {_cut(real)}, emulator {_cut(emulated)}: not the id that it should be"
    elif not _same(real, emulated):
        pairs = zip(jsontext.dumps(real), jsontext.dumps(emulated), strict=False)
        start = max(0, next((at for at, (left, right) in enumerate(pairs) if left != right), 0) - SHOWN // 2)
        yield f"{path or '.'}: real {_cut(real, start)}, emulator {_cut(emulated, start)}"


def _by_key_without_ids(mapping: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in mapping.items():
        key = _without_ids(key)
        while key in found:
            key += "'"
        found[key] = value
    return found


def _same(real: Any, emulated: Any) -> bool:
    if type_of(real) == type_of(emulated) == "number":
        return math.isclose(real, emulated, rel_tol=1e-9)
    return type_of(real) == type_of(emulated) and bool(real == emulated)


def _cut(value: Any, start: int = 0) -> str:
    text = jsontext.dumps(value)
    return f"{'…' if start else ''}{text[start : start + SHOWN]}{'…' if len(text) > start + SHOWN else ''}"


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each path, with its value; for an object or a list, its type."""
    yield path, f"<{type_of(value)}>" if isinstance(value, dict | list) else value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{_without_ids(key)}")
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, f"{path}[]")


def fields_of(streams: Streams) -> set[Field]:
    masked = {f"<{name}>": name for name in ("object", "list", "boolean")} | {name: "number" for _, name in MAGNITUDES}
    return {
        (f"{name.partition(' ')[0]} {kind(frame)}", path, masked.get(value) or type_of(value))
        for name, frames in streams.items()
        if name != NOT_EMULATED
        for frame in frames
        for path, value in _leaves(frame, "")
        if path
    }
