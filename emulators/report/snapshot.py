"""A transcript that stays the same from run to run, and its comparison with a stored one.

It is told session by session, in an order that depends only on what was said. It leaves out what may differ
between two good runs: times, ids, folders, processes, the entries' numbers and the tools' output.
"""

from __future__ import annotations

import difflib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from emulators.errors import EmulatorError, cause
from emulators.harness import places
from emulators.report import transcript
from emulators.report.history import History, Session
from emulators.report.text import indented
from emulators.report.transcript import Line
from emulators.report.verdict import Problem
from emulators.state import folder
from emulators.state.journal import Reader
from emulators.types import Json

#: The events that are told just as `log` tells them.
AS_LOGGED = ("say", "think", "answer", "ask", "retry", "end")
#: Shorter ids, which only a client would choose, could be ordinary words.
SHORTEST_ID = 12
VOLATILE = {
    r"\b[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b": "<id>",
    r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?": "<time>",
    r"(?<= in )\d+\.\d+s\b": "<duration>",  # as test runners end their output
}
NAME = r"[\w.-]"


def render(state: str) -> str:
    history = History()
    history.catch_up(Reader(state))
    masks = _Masks(state, history)
    sessions = [session for session in history.sessions if session.prompts]
    bodies = {one.id: "".join(f"{line}\n" for line in _body(one, masks)) for one in sessions}
    origins = {one.id: one.forked_from for one in sessions}

    def lineage(id: str | None) -> Iterator[str]:
        for _ in bodies:  # bounded, whatever the journal says
            if id is None or id not in bodies:
                return
            yield bodies[id]
            id = origins[id]

    def order(session: Session) -> tuple[str, list[str], list[str]]:
        forks = sorted(bodies[id] for id, origin in origins.items() if origin == session.id)
        return session.cli, list(lineage(session.id))[::-1], forks

    sessions.sort(key=order)
    numbers = {session.id: number for number, session in enumerate(sessions, 1)}
    blocks = []
    for session in sessions:
        origin = session.forked_from
        fork = f", a fork of session {numbers[origin]}" if origin in numbers else ", a fork" if origin else ""
        blocks.append(f"{session.cli}, session {numbers[session.id]}{fork}\n{bodies[session.id]}")
    return "\n".join(blocks) or "no prompts\n"


def check(state: str, path: str | os.PathLike[str], *, update: bool, how: str) -> list[Problem]:
    """Compares the transcript with the file, or with `update` stores it there. `how` names that option."""
    file, actual = Path(path), render(state)
    try:
        if update:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(actual, encoding="utf-8")
            return []
        stored = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not update:
            return [Problem("snapshot", f"there is no snapshot {file} yet; write it with {how}")]
        raise EmulatorError(f"cannot use the snapshot {file}: {cause(error)}") from None
    diff = "\n".join(difflib.unified_diff(_rows(stored), _rows(actual), str(file), "this run", lineterm=""))
    message = f"the transcript differs from its snapshot; if that is right, use {how}\n{diff}"
    return [Problem("snapshot", indented(message, "    "))] if diff else []


def _rows(text: str) -> list[str]:
    """Without the white space at the ends, which editors change."""
    return [row.rstrip() for row in text.rstrip().split("\n")]


def _body(session: Session, masks: _Masks) -> Iterator[Line]:
    settings: list[str] = []
    subagents = iter(session.subagents)
    for event in session.events:
        if event["event"] == "prompt" and transcript.settings(event) != settings:
            settings = transcript.settings(event)
            yield Line("using", ", ".join(settings))
        for line in _told(event):
            yield Line(line.label, masks.apply(line.text, session))
        if event.get("step") == "subagent" and event["allowed"] and (child := next(subagents, None)):
            yield from (Line(f"> {line.label}", line.text) for line in _body(child, masks))


def _told(event: Json) -> list[Line]:
    kind = event["event"]
    if kind == "prompt":
        return [transcript.asked(event), *([Line("MISS", "")] if event.get("miss") else [])]
    if kind == "tool":
        return [Line("tool", transcript.called(event)), *([Line("refused", "")] if event["allowed"] is False else [])]
    if kind == "result":
        return [Line("failed", "")] if event["failed"] else []
    if kind == "hook" and event["decision"] in ("deny", "block"):
        return [Line("hook", f"{event['hook']}: {event['decision']}")]
    return transcript.lines(event) if kind in AS_LOGGED else []


class _Masks:
    """Replaces the folders and ids of one run with names that every run shares."""

    def __init__(self, state: str, history: History) -> None:
        folders = {os.path.expanduser("~"): "~"}
        folders |= {os.path.dirname(one["path"]): "<script>" for one in history.events if one["event"] == "script"}
        folders |= {one["cwd"]: "<folder>" for one in history.events if one.get("cwd")}
        origin = os.path.join(state, "origin")
        folders |= dict.fromkeys([state, *([os.path.realpath(origin)] if os.path.islink(origin) else [])], "<state>")
        self._folders = {spelling: name for path, name in folders.items() for spelling in _spellings(path)}
        self._paths = _any(self._folders, before=rf"(?<!{NAME})", after=r"(?![\w-]|\.\w)")
        ids = {one["session"] for one in history.events if len(one.get("session") or "") >= SHORTEST_ID}
        temporary = "|".join(map(re.escape, _spellings(tempfile.gettempdir())))
        self._volatile = {
            re.compile(rf"{re.escape(folder.user_root())}/live-{NAME}+"): "<state>",
            re.compile(rf"{re.escape(places.temp_root())}/t-{NAME}+(/tmp\w{{8}})?"): "<tmp>",
            re.compile(rf"({temporary})/(pytest-of-{NAME}+/pytest-\d+(/popen-gw\d+)?/{NAME}+|tmp{NAME}+)"): "<tmp>",
            _any(ids): "<id>",
            **{re.compile(pattern): name for pattern, name in VOLATILE.items()},
        }

    def apply(self, text: str, session: Session) -> str:
        own = _spellings(session.cwd)
        text = self._paths.sub(lambda found: "<cwd>" if found[0] in own else self._folders[found[0]], text)
        for pattern, name in self._volatile.items():
            text = pattern.sub(name, text)
        return text


def _spellings(path: str) -> set[str]:
    return {path, os.path.realpath(path)} - {"/"} if path else set()


def _any(texts: set[str] | dict[str, str], before: str = "", after: str = "") -> re.Pattern[str]:
    """Matches the longest of the texts that fits."""
    choices = "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
    return re.compile(f"{before}(?:{choices}){after}")
