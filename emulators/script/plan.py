"""The compiled form of a script: plain JSON, checked once, that needs no library to play.

    plan   {format, digest, files: {PATH: DIGEST}, turns: [entry], default: entry | null, start: [entry],
            clis: {NAME: {version?, models?, logged_in?, installed?}}, seed: text | null, pace: number | null}
    entry  {id, index, line, times, when?, name?, optional?, steps?, call?, after?, usage?}
    when   {prompt?, regex?, cli?: [NAME], model?, effort?, cwd?, read_only?, system?, schema?, turn?}
    regex  {pattern, literal, risky}
    usage  {input, output, cache_read, cache_write, cost?}

`digest` is that of the script's bytes; `files` has the files that were inlined, by their paths as written.
An entry's `id` stands for its content and its rank among equals, `index` is its place or "default", and
`times` is null for always. `literal` is text that every match contains (it may be empty), and `risky` marks
a pattern that might backtrack without end.

A step is `{do: KIND, ...}`. T is a string, `{repeat, times}`, or `{template: [literal, field, literal, ...]}`.

    say, think  text: T                     sleep, hang, orphan  seconds
    answer      value                       wait_steer
    shell       command: T                  wait_file            path: T
    read        path: T                     fail, retry          kind
    write       path: T, content: T         raw                  text: T | base64; to, newline, event?
    edit        path: T, old: T, new: T     wire                 chunk | batch | cut
    tool        name, input, server?        withhold             kind
    ask         question: T, options        exit                 status | signal
    subagent    name, task: T, steps        ignore               signals

`event` marks a `raw` that was given as `json`.
A tool step may add `output: T`, `failed`, `if_refused`, `if_failed` and `if_answer: {OPTION: steps}`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Entry, Json

FORMAT = 1
CLIS = ("claude", "codex", "pi", "opencode")
FAILURES = ("auth", "rate_limit", "overloaded", "server", "context_length", "model_not_found")
TOOL_STEPS = frozenset({"shell", "read", "write", "edit", "tool", "ask", "subagent"})
FAULT_STEPS = frozenset({"raw", "wire", "withhold", "exit", "hang", "ignore", "orphan"})
#: The keys of a step that hold a T.
TEXT_KEYS = ("text", "command", "path", "content", "old", "new", "question", "task", "output")


class Plan:
    """A compiled script, and the path that it was found at."""

    def __init__(self, data: Json, path: str) -> None:
        self.data = data
        self.path = path
        self.turns: list[Entry] = data["turns"]
        self.default: Entry | None = data["default"]
        self.start: list[Entry] = data["start"]
        self.clis: dict[str, Json] = data["clis"]
        self.seed: str | None = data["seed"]
        self.pace: float | None = data["pace"]


def label(entry: Entry) -> str:
    """An entry as messages name it."""
    where = "default" if entry["index"] == "default" else f"turns[{entry['index']}]"
    return f'{where} "{entry["name"]}"' if entry.get("name") else where
