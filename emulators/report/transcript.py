"""Tells a journal as a conversation."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from emulators.report.text import counted, escaped, indented
from emulators.types import Json

LABEL_WIDTH = 10
#: Where the rest of a text goes on. No line of the transcript's own starts so.
MARGIN = " " * LABEL_WIDTH + " | "
#: How much of a tool's input or output, or of a command line, is shown. `log --json` has all of it.
BRIEF_LINES = 8
BRIEF_CHARACTERS = 600
PROMPTS = {"prompt": "user", "steer": "steer", "feedback": "feedback", "goal": "goal"}


class Line(NamedTuple):
    label: str
    text: str

    def __str__(self) -> str:
        return f"  {self.label:<{LABEL_WIDTH}} {indented(self.text.rstrip(), MARGIN)}".rstrip()


class Heading(str):
    """Says whose lines follow."""


def brief(text: str) -> str:
    text = text.strip("\n")
    kept = "\n".join(text[:BRIEF_CHARACTERS].split("\n")[:BRIEF_LINES])
    return text if kept == text else f"{kept} ... ({counted(len(text) - len(kept), 'more character')})"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def asked(event: Json) -> Line:
    return Line(PROMPTS.get(event.get("kind", "prompt"), "user"), event["prompt"])


def settings(event: Json) -> list[str]:
    """What the client asked for along with a prompt."""
    effort = event.get("effort") and f"effort {event['effort']}"
    facts = (event.get("model"), effort, event.get("read_only") and "read-only", event.get("schema") and "schema")
    return [fact for fact in facts if fact]


def called(event: Json) -> str:
    given = event["input"]
    if event.get("step") == "shell" and isinstance(given, dict):
        command = given.get("command", given.get("cmd"))
        if isinstance(command, str):
            return f"{event['name']}: {command}"
    return f"{event['name']}: {as_json(given)}"


def _prompt(event: Json) -> Iterator[Line]:
    yield asked(event)
    if not event.get("miss"):
        entry = {None: "none", "default": "default"}.get(event["entry"], f"turns[{event['entry']}]")
        name = f' "{event["name"]}"' if event.get("name") else ""
        yield Line("entry", entry + name + (f" ({', '.join(settings(event))})" if settings(event) else ""))
    elif nearest := event.get("nearest"):
        yield Line("MISS", f"no entry matches; the nearest is {nearest['label']}: {nearest['why']}")
    else:
        yield Line("MISS", "the script has no entries")


def _tool(event: Json) -> Iterator[Line]:
    yield Line("tool", brief(called(event)))
    if event["allowed"] is False:
        yield Line("refused", brief(event.get("reason", "")))


def _end(event: Json) -> list[Line]:
    outcome = event["outcome"]
    if outcome == "completed":
        return []
    return [Line("turn", f"{outcome}: {event['failure']}" if "failure" in event else outcome)]


def _session(event: Json) -> list[Line]:
    return [Line("session", f"{event['session']} {'resumed' if event.get('resumed') else 'opened'} in {event['cwd']}")]


def _exit(event: Json) -> list[Line]:
    status = event["status"]
    return [Line("exit", "gone" if status is None else f"signal {-status}" if status < 0 else f"status {status}")]


def _hook(event: Json) -> list[Line]:
    reason = f" ({event['reason']})" if event.get("reason") else ""
    return [Line("hook", brief(f"{event['hook']}: {event['decision']}{reason}"))]


def _field(label: str, key: str, show: Callable[[Any], str] = str) -> Callable[[Json], list[Line]]:
    return lambda event: [Line(label, show(event[key]))]


TOLD: dict[str, Callable[[Json], Iterable[Line]]] = {
    "start": lambda event: [Line("start", brief(shlex.join([event["cli"], *event["argv"]])))],
    "opening": _field("entry", "entry", "start[{}]".format),
    "session": _session,
    "fork": _field("fork", "forked_from", "of {}".format),
    "prompt": _prompt,
    "steer": _field("queued", "text"),
    "say": _field("agent", "text"),
    "think": _field("thinks", "text"),
    "answer": _field("answer", "value", as_json),
    "tool": _tool,
    "result": lambda event: [Line("failed" if event["failed"] else "result", brief(event["output"]))],
    "ask": lambda event: [Line("asks", event["question"]), Line("person", str(event["answer"]))],
    "hook": _hook,
    "retry": _field("retry", "kind"),
    "end": _end,
    "close": lambda event: [Line("session", "closed")],
    "fault": _field("fault", "fault"),
    "refusal": _field("refusal", "message"),
    "violation": _field("VIOLATION", "message"),
    "error": lambda event: [Line("ERROR", f"{event['message']}\n{event.get('traceback', '')}")],
    "exit": _exit,
}


def lines(event: Json) -> list[Line]:
    """None for an event that is of no interest to a reader, or from a later release."""
    return list(TOLD[event["event"]](event)) if event["event"] in TOLD else []


class Narrator:
    """Tells events in the order that they happened, under a heading each time that the speaker changes."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], str] = {}
        #: The heading and the process of the last line.
        self._last = ("", 0)

    def tell(self, event: Json) -> Iterator[Heading | Line]:
        if not (told := lines(event)):
            return
        heading, pid = self._last
        if event.get("session"):
            heading = self._name(event)
        elif event["pid"] != pid or event["event"] == "start":
            heading = f"{event['cli']}, process {event['pid']}"
        if heading != self._last[0]:
            yield Heading(escaped(heading))
        self._last = heading, event["pid"]
        yield from told

    def _name(self, event: Json) -> str:
        key = event["cli"], event["session"]
        if key not in self._names:
            parent = self._names.get((event["cli"], event.get("parent", "")))
            role = f", a subagent of {parent.split(', ')[1]}" if parent else ""
            self._names[key] = f"{event['cli']}, session {len(self._names) + 1}{role}"
        return self._names[key]


def transcript(events: Iterable[Json]) -> str:
    narrator = Narrator()
    return "".join(f"{line}\n" for event in events for line in narrator.tell(event))
