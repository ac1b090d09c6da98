"""A run as one self-contained page: a lane for each process, with its turns, calls, hooks and waits."""

import json
import shlex
from collections.abc import Callable
from importlib.resources import files
from typing import Any, Literal

from emulators.report import transcript, waits
from emulators.report.text import escaped
from emulators.state import secrets
from emulators.state.events import Event, HookEvent, PromptEvent, ToolEvent
from emulators.types import Json

Track = Literal["turn", "call", "hook", "wait", "note"]
#: Warnings and problems are also listed at the top of the page.
Level = Literal["plain", "refused", "warning", "problem"]
LONGEST_TITLE, LONGEST_DETAIL = 120, 20_000
NOTES: dict[str, Level] = {
    **dict.fromkeys(("error", "violation", "expectation"), "problem"),
    **dict.fromkeys(("warning", "unemulated", "refusal"), "warning"),
    **dict.fromkeys(("fault", "retry"), "refused"),
}


def page(events: list[Event], state: str, label: Callable[[int], str]) -> str:
    lanes: list[_Lane] = []
    by_pid: dict[int, _Lane] = {}
    stops = [event["time"] for event in events if event["event"] == "stop"]
    for event in map(secrets.hidden, (event for event in events if event["event"] not in ("script", "stop"))):
        pid = 0 if event["event"] == "command" else event["pid"]
        if event["event"] == "start" or pid not in by_pid:
            lanes.append(_Lane(event["cli"] if pid else "commands", pid, event["time"], label(pid)))
            by_pid[pid] = lanes[-1]
        by_pid[pid].add(event)
    for wait in waits.long_waits(state):
        if wait.pid in by_pid:
            by_pid[wait.pid].add_wait(wait, stops)
    data = json.dumps([lane.data for lane in lanes], separators=(",", ":")).replace("<", "\\u003c")
    parts = {
        name: (files(__package__) / "page" / f"timeline.{name}").read_text("utf-8") for name in ("html", "css", "js")
    }
    return parts["html"].format(css=parts["css"], js=parts["js"], data=data)


class _Lane:
    def __init__(self, cli: str, pid: int, time: float, label: str) -> None:
        self.data: Json = {"cli": cli, "pid": pid, "label": escaped(label), "items": []}
        self.data |= {"start": time, "end": time, "exit": "", "details": []}
        #: For each session: its turn and its call that are under way, and the time of its last event.
        self._turns: dict[str | None, Json] = {}
        self._calls: dict[tuple[str | None, int | None], Json] = {}
        self._times: dict[str | None, float] = {}

    def add(self, event: Event) -> None:
        session, now = event.get("session"), event["time"]
        before, self._times[session], self.data["end"] = self._times.get(session, now), now, now
        for unfinished in (self._turns.get(session), self._calls.get((session, event.get("part")))):
            if unfinished:
                unfinished["end"] = now
        if event["event"] == "prompt":
            self._add_turn(event)
        elif event["event"] == "tool":
            self._add_call(event, before)
        elif event["event"] == "hook":
            self._add_hook(event, before)
        elif event["event"] == "result" and (call := self._calls.pop((session, event.get("part")), None)):
            call["details"] += _details({"failed" if event["failed"] else "output": event["output"]})
            call["level"] = "refused" if event["failed"] else "plain"
        elif event["event"] == "command":
            details = {"folder": event["cwd"], "status": event["status"]}
            title, level = _title_and_level(shlex.join(event["argv"]), missed=event.get("miss", False))
            self._item("call", title, level, now, now, details)
        elif event["event"] == "start":
            self.data["details"] += _details(
                {"command": shlex.join([event["cli"], *event["argv"]]), "folder": event["cwd"]}
            )
        elif event["event"] == "exit":
            self.data["exit"] = next(transcript.lines(event)).text
            for unfinished in (*self._turns.values(), *self._calls.values()):
                unfinished["end"] = now
        else:
            self._add_lines(event)

    def add_wait(self, wait: waits.LongWait, stops: list[float]) -> None:
        """A wait stands out if `run` was stopped during it, or if it never ended and was not just for more work."""
        end = wait.end or (self.data["end"] if self.data["exit"] else max(self.data["end"], wait.start, *stops))
        stuck = any(wait.start < stop <= end for stop in stops) or (wait.end is None and wait.kind != "idle")
        if wait.kind == "work" and not stuck:
            return
        title = f"{'still waiting' if stuck else 'waited'} for {secrets.hidden(wait.what)}"
        item = self._item("wait", title, "warning" if stuck else "plain", wait.start, end, {})
        item["idle"] = wait.kind == "idle" and not stuck

    def _add_turn(self, event: PromptEvent) -> None:
        details = {line.label: line.text for line in transcript.lines(event)}
        details |= {"session": event["session"] or "", "instructions": event["system"]}
        title, level = _title_and_level(event["prompt"], missed=event.get("miss", False))
        self._turns[event["session"]] = self._item("turn", title, level, event["time"], event["time"], details)

    def _add_call(self, event: ToolEvent, before: float) -> None:
        refused = event["allowed"] is False
        details = {"input": event["input"], "refused": event.get("reason"), "rule": transcript.rule_text(event)}
        title = ("refused: " if refused else "") + transcript.call_text(event)
        start = before if refused else event["time"]
        call = self._item("call", title, "refused" if refused else "plain", start, event["time"], details)
        if event["allowed"]:
            self._calls[event["session"], event.get("part")] = call

    def _add_hook(self, event: HookEvent, before: float) -> None:
        keys = ("problem", "command", "reason", "status", "stdout", "stderr", "input")
        level: Level = "refused" if event["decision"] in ("deny", "block") or "problem" in event else "plain"
        title = f"{event['hook']}: {event.get('problem') or event['decision']}"
        self._item("hook", title, level, before, event["time"], {key: event.get(key) for key in keys})

    def _add_lines(self, event: Event) -> None:
        """Anything else is a note of its own, or a part of its turn's details."""
        session = event.get("session")
        turn = self._turns.pop(session, None) if event["event"] == "end" else self._turns.get(session)
        for line in transcript.lines(event):
            if level := NOTES.get(event["event"]):
                title = (
                    line.text
                    if event["event"] in ("unemulated", "expectation")
                    else f"{line.label.lower()}: {line.text}"
                )
                self._item("note", title, level, event["time"], event["time"], {"message": line.text})
            elif turn:
                turn["details"] += _details({line.label: line.text})
                if event["event"] == "end" and turn["level"] == "plain":
                    turn["level"] = "refused"

    def _item(self, track: Track, title: str, level: Level, start: float, end: float, details: Json) -> Json:
        title = " ".join(escaped(title[:LONGEST_TITLE]).split()) + ("…" if len(title) > LONGEST_TITLE else "")
        item = {
            "track": track,
            "title": title,
            "level": level,
            "start": start,
            "end": end,
            "details": _details(details),
        }
        self.data["items"].append(item)
        return item


def _title_and_level(text: str, *, missed: bool) -> tuple[str, Level]:
    return (f"no entry matches: {text}", "problem") if missed else (text, "plain")


def _details(values: dict[str, Any]) -> list[list[str]]:
    found = []
    for name, value in values.items():
        if value not in (None, ""):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
            shown = escaped(text[:LONGEST_DETAIL])
            if len(text) > LONGEST_DETAIL:
                shown += f"\n... ({len(text) - LONGEST_DETAIL:,} more characters)"
            found.append([name, shown])
    return found
