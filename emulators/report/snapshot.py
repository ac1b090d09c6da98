"""A transcript that stays the same from run to run, and its comparison with a stored one.

It goes session by session, in an order that depends only on what was said. It leaves out what may differ
between two good runs: times, ids, folders, processes, the entries' numbers and the tools' output.
"""

import difflib
import operator
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any, cast

from emulators import files
from emulators.encoding import decode
from emulators.errors import EmulatorError, cause
from emulators.report import snapshot_masks, transcript
from emulators.report.history import History, Session
from emulators.report.text import indented
from emulators.report.transcript import Line
from emulators.report.verdict import Problem
from emulators.report.volatile import RunMasks
from emulators.state import secrets
from emulators.state.events import Event
from emulators.state.journal import JournalReader

#: How many lines are compared from the first difference on, since a diff's cost grows faster than its input.
DIFF_LINES, DIFF_CONTEXT = 400, 3


def render(state: str, mask: Callable[[Any], Any] = secrets.hidden) -> str:
    history = History()
    for event in JournalReader(state).events():
        history.add(mask(event))
    masks = RunMasks(state, history)
    sessions = [session for session in history.sessions if session.prompts]
    bodies = {one.id: "".join(f"{line}\n" for line in _body(one, masks)) for one in sessions}
    forks = defaultdict(list)
    for session in sessions:
        forks[session.forked_from].append(session.id)
    ranks = _ranks([one.id for one in sessions if one.forked_from not in bodies], forks, bodies)
    sessions.sort(key=lambda one: (one.cli, ranks.get(one.id, 0), sorted(bodies[id] for id in forks[one.id])))
    numbers = {session.id: number for number, session in enumerate(sessions, 1)}
    blocks = []
    for session in sessions:
        origin = session.forked_from
        fork = f", a fork of session {numbers[origin]}" if origin in numbers else ", a fork" if origin else ""
        blocks.append(f"{session.cli}, session {numbers[session.id]}{fork}\n{bodies[session.id]}")
    return "\n".join(blocks) or "no prompts\n"


def _ranks(roots: list[str], forks: dict[str | None, list[str]], bodies: dict[str, str]) -> dict[str, int]:
    """Numbers sessions by their text, each before its forks. Those with equal texts and origins get equal numbers."""
    ranks: dict[str, int] = {}
    stack: list[list[str]] = [[]]
    while stack:
        equal = stack.pop()
        ranks |= dict.fromkeys(equal, len(ranks))
        by_body = defaultdict(list)
        for id in [fork for origin in equal for fork in forks[origin] if fork not in ranks] if equal else roots:
            by_body[bodies[id]].append(id)
        stack += [by_body[body] for body in sorted(by_body, reverse=True)]
    return ranks


def check(state: str, path: str | os.PathLike[str], *, update: bool, how: str) -> list[Problem]:
    """Compares the transcript with the file, or with `update` stores it there. `how` names that option."""
    file, actual = Path(path), render(state)
    try:
        if update:
            file.parent.mkdir(parents=True, exist_ok=True)
            files.replace(file, actual.encode(), 0o666)
            return []
        stored = decode(file.read_bytes(), "replace")
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not update:
            return [Problem("snapshot", f"there is no snapshot {file} yet; write it with {how}")]
        raise EmulatorError(f"cannot use the snapshot {file}: {cause(error)}") from None
    stored = snapshot_masks.comparable("\n".join(_rows(stored)), actual, state, lambda mask: render(state, mask))
    diff = "\n".join(_diff(_rows(stored), _rows(actual), str(file)))
    message = f"the transcript differs from its snapshot; if that is right, use {how}\n{diff}"
    return [Problem("snapshot", indented(message, "    "))] if diff else []


def _rows(text: str) -> list[str]:
    """The lines, without the white space at their ends, which editors change."""
    return [row.rstrip() for row in re.split(r"\r*\n|\r", text.rstrip("\x1a").rstrip())]


def _diff(old: list[str], new: list[str], name: str) -> Iterator[str]:
    start = max(0, _equal_rows(old, new) - DIFF_CONTEXT)
    tail = max(0, _equal_rows(old[start:][::-1], new[start:][::-1]) - 2 * DIFF_CONTEXT)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    for row in difflib.unified_diff(old[:DIFF_LINES], new[:DIFF_LINES], name, "this run", lineterm=""):
        yield re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + start), row) if row[:2] == "@@" else row
    if max(len(old), len(new)) > DIFF_LINES:
        yield f"... there are more differences after line {start + DIFF_LINES}"


def _equal_rows(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(operator.eq, old, new)))


def _body(session: Session, masks: RunMasks) -> Iterator[Line]:
    settings: list[str] = []
    subagents = iter(session.subagents)
    for event in _by_call(cast(list[Event], session.events)):
        if event["event"] == "prompt" and transcript.settings(event) != settings:
            settings = transcript.settings(event)
            yield Line("using", ", ".join(settings))
        for line in _lines(event):
            yield Line(line.label, masks.apply(line.text, session.cwd))
        delegated = event["event"] == "tool" and event["step"] == "subagent" and event["allowed"]
        if delegated and (child := next(subagents, None)):
            yield from (Line(f"> {line.label}", line.text) for line in _body(child, masks))


def _by_call(events: list[Event]) -> Iterator[Event]:
    """The events, with those of calls that ran at once put in the order of the calls."""
    for _, run in groupby(events, lambda event: "part" in event):
        yield from sorted(run, key=lambda event: event.get("part", 0))


def _lines(event: Event) -> Iterator[Line]:
    match event["event"]:
        case "prompt":
            yield transcript.prompt_line(event)
            if event.get("miss"):
                yield Line("MISS", "")
        case "tool":
            yield Line("tool", transcript.call_text(event))
            if event["allowed"] is False:
                yield Line("refused", "")
        case "result" if event["failed"]:
            yield Line("failed", "")
        case "hook" if event["decision"] in ("deny", "block") and not event.get("outranked"):
            yield Line("hook", f"{event['hook']}: {event['decision']}")
        case "say" | "think" | "answer" | "ask" | "retry" | "compact" | "end":
            yield from transcript.lines(event)
