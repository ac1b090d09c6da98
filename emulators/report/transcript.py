"""Formats a journal as a conversation."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from emulators.report import waits
from emulators.report.text import counted, escaped, indented
from emulators.report.verdict import error_text, unemulated_text
from emulators.state import secrets
from emulators.state.events import Event, HookEvent, PromptEvent, ToolEvent
from emulators.types import Json

LABEL_WIDTH = 10
#: Starts each further line of a text. No line of the transcript's own starts so.
MARGIN = " " * LABEL_WIDTH + " | "
#: How much of a tool's input or output, or of a command line, is shown. `log --json` has all of it.
BRIEF_LINES = 8
BRIEF_CHARACTERS = 600
PROMPTS = {
    "prompt": "user",
    "steer": "steer",
    "feedback": "feedback",
    "goal": "goal",
    "hook": "hook asks",
    "notification": "notified",
}
WIRE_LABELS = {"cli": "to cli", "client": "to client", "stderr": "stderr"}
TEXTS = {"steer": "queued", "say": "agent", "think": "thinks"}


class Line(NamedTuple):
    label: str
    text: str

    def __str__(self) -> str:
        return f"  {self.label:<{LABEL_WIDTH}} {indented(self.text.rstrip(), MARGIN)}".rstrip()


def brief(text: str) -> str:
    text = text.strip("\n")
    kept = "\n".join(text[:BRIEF_CHARACTERS].split("\n")[:BRIEF_LINES])
    return text if kept == text else f"{kept} ... ({counted(len(text) - len(kept), 'more character')})"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def prompt_line(event: PromptEvent) -> Line:
    return Line(PROMPTS.get(event.get("kind", "prompt"), "user"), event["prompt"])


def settings(event: PromptEvent) -> list[str]:
    """What the client asked for along with a prompt."""
    model: str | None = event.get("model")
    effort: str | None = event.get("effort")
    switches: dict[str, bool | None] = {"read-only": event.get("read_only"), "schema": event.get("schema")}
    return [fact for fact in (model, effort and f"effort {effort}", *filter(switches.get, switches)) if fact]


def call_text(event: ToolEvent) -> str:
    given = event["input"]
    if event["step"] == "shell" and isinstance(given, dict):
        command = given.get("command", given.get("cmd"))
        if isinstance(command, str):
            return f"{event['name']}: {command}"
    return f"{event['name']}: {as_json(given)}"


def rule_text(event: ToolEvent) -> str:
    return ", in ".join(filter(None, (event.get("rule"), event.get("rule_source"))))


def hook_text(event: HookEvent) -> str:
    """Journals of the first release have only the decision and the reason."""
    text = f"{event['hook']}: {event['decision']}" + (f" ({event['reason']})" if event["reason"] else "")
    if command := event.get("command"):
        status = "" if event["status"] is None else f", status {event['status']}"
        text += f"\n{command}" + (f", which {event['problem']}" if "problem" in event else status)
    return f"{text}\n{event['stderr']}" if "problem" in event else text


def _entry(event: PromptEvent) -> Line:
    if not event.get("miss"):
        entry = f"turns[{event['entry']}]" if isinstance(event["entry"], int) else event["entry"] or "none"
        name = f' "{event["name"]}"' if "name" in event else ""
        return Line("entry", entry + name + (f" ({', '.join(settings(event))})" if settings(event) else ""))
    if nearest := event.get("nearest"):
        return Line("MISS", f"no entry matches; the nearest is {nearest['label']}: {nearest['why']}")
    return Line("MISS", "the script has no entries")


def _part(event: Event) -> str:
    """Tells apart the calls of a `parallel`, whose results may come in any order."""
    return f"({event['part'] + 1}) " if "part" in event else ""


def lines(event: Event) -> Iterator[Line]:
    """An event's lines: none if it is of no interest to a reader, or from a later release."""
    match event["event"]:
        case "start":
            yield Line("start", brief(shlex.join([event["cli"], *event["argv"]])))
        case "opening":
            yield Line("entry", f"start[{event['entry']}]")
        case "session":
            yield Line("session", f"{event['session']} {'resumed' if event['resumed'] else 'opened'} in {event['cwd']}")
        case "fork":
            yield Line("fork", f"of {event['forked_from']}")
        case "prompt":
            yield from (prompt_line(event), _entry(event))
        case "steer" | "say" | "think":
            yield Line(TEXTS[event["event"]], event["text"])
        case "answer":
            yield Line("answer", as_json(event["value"]))
        case "tool":
            yield Line("tool", _part(event) + brief(call_text(event)))
            if event["allowed"] is False:
                yield Line("refused", brief(event.get("reason", "")))
        case "result":
            yield Line("failed" if event["failed"] else "result", _part(event) + brief(event["output"]))
        case "ask":
            yield from (Line("asks", event["question"]), Line("person", str(event["answer"])))
        case "hook":
            yield Line("hook", brief(hook_text(event)))
        case "command":
            outcome = "no entry matches" if event.get("miss") else f"status {event['status']}"
            yield Line("MISS" if event.get("miss") else "command", f"{brief(shlex.join(event['argv']))} ({outcome})")
        case "warning":
            yield Line("warning", event["message"])
        case "expectation":
            yield Line("UNEXPECTED", event["message"])
        case "stop":
            yield Line("stopped", "\n".join([event["reason"], *map(waits.described, event["running"])]))
        case "compact":
            yield Line("compact", brief(event["summary"]))
        case "retry":
            yield Line("retry", event["kind"])
        case "end" if event["outcome"] != "completed":
            yield Line("turn", f"{event['outcome']}: {event['failure']}" if "failure" in event else event["outcome"])
        case "close":
            yield Line("session", "closed")
        case "fault":
            yield Line("fault", event["fault"])
        case "refusal":
            yield Line("refusal", event["message"])
        case "unemulated":
            yield Line("notice", f"not emulated: {unemulated_text(event)}")
        case "violation" | "error":
            yield Line(event["event"].upper(), error_text(event))
        case "exit":
            status = event["status"]
            yield Line("exit", "gone" if status is None else f"signal {-status}" if status < 0 else f"status {status}")


def wire_line(event: Json) -> Line:
    return Line(WIRE_LABELS[event["to"]], secrets.hidden(event["text"]))


class TranscriptWriter:
    """Formats events in the order that they happened, with a heading (a `str`) each time that the session changes."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str | None], str] = {}
        #: The folder and the model of each session and of each process.
        self._labels: dict[str | int, dict[str, str]] = {}
        #: The heading and the process of the last line.
        self._last = ("", 0)

    def learn(self, events: Iterable[Event]) -> None:
        """Call it before formatting these events, since a heading names the model that a later one gives."""
        for event in events:
            keys: list[str | int] = [event["pid"], event.get("session") or event["pid"]]
            for key in keys:
                if event["event"] == "start" or event["event"] == "session":
                    self._labels.setdefault(key, {})["folder"] = os.path.basename(event["cwd"]) or "/"
                elif event["event"] == "prompt" and event.get("model"):
                    self._labels.setdefault(key, {}).setdefault("model", event["model"])

    def label(self, key: str | int) -> str:
        return ", ".join(self._labels.get(key, {}).values())

    def format(self, event: Event, body: list[Line] | None = None) -> Iterator[str | Line]:
        """`body` is for an event of the trace."""
        if not (body := body or list(lines(secrets.hidden(event)))):
            return
        heading, pid = self._last
        if session := event.get("session"):
            name = self._name(event["cli"], session, event["parent"] if event["event"] == "session" else None)
            heading = self._headed(name, session)
        elif event["pid"] != pid or event["event"] == "start":
            heading = self._headed(f"{event['cli']}, process {event['pid']}", event["pid"])
        if heading.partition(" (")[0] != self._last[0].partition(" (")[0]:
            yield escaped(heading).replace("\n", " ")
        self._last = heading, event["pid"]
        yield from body

    def _headed(self, name: str, key: str | int) -> str:
        return f"{name} ({label})" if (label := self.label(key)) else name

    def _name(self, cli: str, session: str, parent: str | None) -> str:
        if (cli, session) not in self._names:
            role = f", a subagent of {self._names[cli, parent].split(', ')[1]}" if (cli, parent) in self._names else ""
            self._names[cli, session] = f"{cli}, session {len(self._names) + 1}{role}"
        return self._names[cli, session]
