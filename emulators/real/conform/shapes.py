"""Takes out of a recording all that the rules say is not compared. What is left is its shape."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from emulators import files, jsontext
from emulators.real.conform import patterns
from emulators.real.conform.client import Recording
from emulators.real.conform.scenario import Pattern, Rule, Scenario
from emulators.real.conform.streams import Streams
from emulators.real.values import map_texts

Path = tuple[str, ...]
TYPES = {dict: "object", list: "list", str: "string", bool: "boolean", int: "number", float: "number"}
#: A time keeps its unit.
MAGNITUDES = ((1e12, "<epoch ms>"), (1e9, "<epoch s>"), (float("-inf"), "<number>"))
#: A longer text is kept as its start and a digest.
LONGEST = 400
#: An id that comes more than once has a number, so that what refers to what is compared.
NUMBERED = re.compile(r"<(\w+)#(\d+)>")
#: An id on its way to that form: its kind, and the id itself in hexadecimal.
_MARKED = re.compile("\ue000(\\w+)\ue001(\\w*)\ue002")


def type_of(value: Any) -> str:
    return TYPES.get(type(value), "null")


def shape(recording: Recording, scenario: Scenario, rules: Sequence[Rule]) -> Streams:
    rules = [rule for rule in rules if scenario.named(rule.only) and rule.compared_in != scenario.name]
    texts = scenario.texts
    found: list[tuple[str, list[Any]]] = []
    for name, frames in recording.streams.items():
        own = [rule for rule in rules if any(fnmatchcase(name, one) or name.split()[0] == one for one in rule.stream)]
        frames = [frame for frame in frames if not any(_matches(rule.frame, frame) for rule in own)]
        frames = [_without_dropped(frame, (), _for(frame, own)) for frame in frames]
        frames = [_restored(texts, frame, _masked(frame, (), _for(frame, own))) for frame in frames]
        frames = _joined(frames, own)
        frames = [_restored(texts, one, map_texts(one, _masker(recording.masks, _for(one, own)))) for one in frames]
        title = _masker(recording.masks, [rule for rule in own if not rule.within])(name)
        if frames or (name.startswith("file ") and not recording.streams[name]):
            found += [(title + part, _ordered(some, own)) for part, some in _split_by_session(frames, own)]
    return _numbered(found)


def _matches(wanted: Sequence[Pattern], frame: Any) -> bool:
    return any(patterns.match(pattern, frame) is not None for pattern in wanted)


def _for(frame: Any, rules: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in rules if not rule.within or _matches(rule.within, frame)]


@cache
def _names(glob: str, path: Path) -> bool:
    """Whether a dotted glob names the end of a path of keys; with a leading dot, the whole of it."""
    parts = glob.removeprefix(".").split(".")
    long_enough = len(path) == len(parts) if glob.startswith(".") else len(path) >= len(parts)
    return long_enough and all(map(fnmatchcase, path[-len(parts) :], parts))


def _without_dropped(value: Any, path: Path, rules: Sequence[Rule]) -> Any:
    """Without the fields, and the items of lists, that the rules drop, and with unordered lists sorted."""
    if isinstance(value, list):
        return [_without_dropped(inner, path, rules) for inner in value]
    if not isinstance(value, dict):
        return value
    kept: dict[str, Any] = {}
    for key, inner in value.items():
        here = (*path, key)
        dropping = [rule for rule in rules if any(_names(glob, here) for glob in rule.field)]
        if all(rule.item for rule in dropping):
            if isinstance(inner, list):
                inner = [item for item in inner if not any(_matches(rule.item, item) for rule in dropping)]
            kept[key] = _without_dropped(inner, here, rules)
            if isinstance(inner, list) and any(_names(glob, here) for rule in rules for glob in rule.sorted):
                kept[key].sort(key=lambda item: jsontext.dumps(_masked(item, here, rules)))
    return kept


def _masked(value: Any, path: Path, rules: Sequence[Rule]) -> Any:
    """With a type in place of each text or number whose value is not compared."""
    if isinstance(value, dict):
        return {key: _masked(inner, (*path, key), rules) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked(inner, path, rules) for inner in value]
    if type_of(value) in ("string", "number") and any(_names(glob, path) for rule in rules for glob in rule.value):
        return f"<{type_of(value)}>"
    if type_of(value) == "number" and any(_names(glob, path) for rule in rules for glob in rule.number):
        return next(name for least, name in MAGNITUDES if value >= least)
    return value


def _restored(texts: set[str], before: Any, after: Any) -> Any:
    """Puts back each of the script's own texts that masking has taken out of a string."""
    if isinstance(before, str):
        lost = [text for text in sorted(texts) if text in before and text not in after] if after != before else []
        return " ".join([after, *(f"<script: {text}>" for text in lost)])
    if isinstance(before, dict) and isinstance(after, dict) and len(before) == len(after):
        return {key: _restored(texts, old, after[key]) for old, key in zip(before.values(), after, strict=True)}
    if isinstance(before, list) and isinstance(after, list):
        return [_restored(texts, old, new) for old, new in zip(before, after, strict=True)]
    return after


def _joined(frames: list[Any], rules: Sequence[Rule]) -> list[Any]:
    """Makes one frame of neighbours that differ only in their piece of a text."""
    joined: list[Any] = []
    before = None
    mask = _masker({}, rules)
    for frame in frames:
        places = (_place(frame, path) for rule in _for(frame, rules) for path in rule.join)
        holder, key = next((place for place in places if place), ({"": ""}, ""))
        piece, holder[key] = holder[key], ""
        rest = _without_ids(map_texts(frame, mask)) if key else None
        if key and before and before[1:] == (key, rest):
            before[0][key] += piece
        else:
            holder[key], before = piece, (holder, key, rest)
            joined.append(frame)
    return joined


def _place(frame: Any, path: str) -> tuple[dict[str, Any], str] | None:
    *outer, key = path.removeprefix(".").split(".")
    for name in outer:
        frame = frame.get(name) if isinstance(frame, dict) else None
    return (frame, key) if isinstance(frame, dict) and isinstance(frame.get(key), str) else None


def _masker(masks: dict[str, str], rules: Sequence[Rule]) -> Callable[[str], str]:
    def mark(found: re.Match[str]) -> str:
        return f"\ue000{found.groupdict().get('kind') or found.lastgroup or 'id'}\ue001{found[0].encode().hex()}\ue002"

    def mask(text: str) -> str:
        for literal, name in masks.items():
            text = text.replace(literal, name)
        for rule in rules:
            for pattern in rule.text:
                text = pattern.sub(rule.replacement, text)
        for rule in rules:
            for pattern in rule.id:
                parts = re.split("(\ue000.*?\ue002)", text)  # an id that is marked stays as it is
                text = "".join(part if part.startswith("\ue000") else pattern.sub(mark, part) for part in parts)
        return text

    return mask


def _without_ids(frame: Any) -> str:
    return _MARKED.sub(r"<\1>", jsontext.dumps(frame))


def _split_by_session(frames: list[Any], rules: Sequence[Rule]) -> list[tuple[str, list[Any]]]:
    """Makes a stream of each conversation that is interleaved with the first."""
    parts: dict[str | None, list[Any]] = {}
    path = next((rule.apart for rule in rules if rule.apart), None)
    if path is None:
        return [("", frames)]
    owners = [place[0][place[1]] if (place := _place(frame, path)) else None for frame in frames]
    first = next(filter(None, owners), None)
    for owner, frame in zip(owners, frames, strict=True):
        parts.setdefault(owner or first, []).append(frame)
    return [(f" part {at}" if at > 1 else "", part) for at, part in enumerate(parts.values(), 1)] or [("", [])]


def _ordered(frames: list[Any], rules: Sequence[Rule]) -> list[Any]:
    """Drops the repeats, and moves the frames that have no fixed place to the end."""
    placed: list[Any] = []
    loose: list[Any] = []
    presence = [(pattern, False) for rule in rules for pattern in rule.some]
    varying = [*presence, *((pattern, True) for rule in rules for pattern in rule.last)]
    for pattern, whole in varying:
        if matching := [frame for frame in frames if _matches([pattern], frame)]:
            loose.append(matching[-1] if whole else {"some frame like": pattern})
    for frame in frames:
        if _matches([pattern for pattern, _ in varying], frame):
            continue
        (loose if any(_matches(rule.unordered, frame) for rule in rules) else placed).append(frame)
    kept: list[Any] = []
    for frame in placed + sorted(loose, key=_sort_key):
        repeatable = any(_matches(rule.repeated, frame) for rule in rules)
        if not (repeatable and kept and _without_ids(kept[-1]) == _without_ids(frame)):
            kept.append(frame)
    return kept


def _sort_key(value: Any) -> str:
    return _MARKED.sub(r"<\1>", json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True))


def _short(text: str) -> str:
    plain = _MARKED.sub(r"<\1>", text)
    if len(plain) <= LONGEST:
        return text
    return f"{plain[:60]}<{len(plain)} characters, {files.digest(jsontext.encode(plain))[:8]}>"


def _numbered(found: list[tuple[str, list[Any]]]) -> Streams:
    found = [(name, map_texts(frames, _short)) for name, frames in found]
    output = jsontext.dumps([frames for name, frames in found if not name.startswith("file ")])

    def place(stream: tuple[str, list[Any]]) -> tuple[str, list[int], str]:
        """Files whose names differ only in ids come in the order in which the CLI printed those."""
        name, frames = stream
        ids = [output.find(marked[0]) for marked in _MARKED.finditer(name)]
        return (_without_ids(name), ids, _sort_key(frames)) if name.startswith("file ") else ("", [], "")

    found.sort(key=place)
    uses = Counter(marked[0] for marked in _MARKED.finditer(jsontext.dumps(found)))
    numbers = {marked: at for at, marked in enumerate((marked for marked in uses if uses[marked] > 1), 1)}

    def number(text: str) -> str:
        return _MARKED.sub(lambda id: f"<{id[1]}#{numbers[id[0]]}>" if id[0] in numbers else f"<{id[1]}>", text)

    streams: Streams = {}
    seen: Counter[str] = Counter()
    for name, frames in found:
        title = " ".join(_MARKED.sub(r"<\1>", name).split())
        seen[title] += 1
        ids = " ".join(marked[0] for marked in _MARKED.finditer(name))
        heading = [{"named by": number(ids)}] if ids else []
        streams[f"{title} ({seen[title]})" if seen[title] > 1 else title] = heading + map_texts(frames, number)
    return streams
