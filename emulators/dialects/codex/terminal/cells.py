"""The parts of the transcript, made from a turn's items."""

import os
import re
import time

from emulators import jsontext
from emulators.dialects.codex.terminal import markdown
from emulators.hints import Json, Sequence
from emulators.protocols.terminal.text import wrapped

COMMAND_ROWS, OUTPUT_ROWS, USER_OUTPUT_ROWS = 3, 3, 50
INTERRUPTED = "■ Conversation interrupted - use /feedback if something went wrong"


class TranscriptCell:
    """A first line, and the details below it.

    `kind` is "prompt", "reply", "commentary", "call", "exploring", "edit" or "note". The full screen shows a call only
    as its `summary`.
    """

    def __init__(self, kind: str, text: str, details: Sequence[str] = (), summary: str = "") -> None:
        self.kind, self.text, self.details, self.summary = kind, text, details, summary
        #: The id of its item, while that is not complete.
        self.pending = ""
        self._rows: dict[int, list[str]] = {}

    def rows(self, columns: int) -> list[str]:
        if columns not in self._rows:
            self._rows = {columns: self._render(columns)}
        return self._rows[columns]

    def _render(self, columns: int) -> list[str]:
        if self.kind == "prompt":
            return ["", *wrapped(self.text, columns - 1, "› ", "  "), ""]
        if self.kind in ("reply", "commentary"):
            rows = markdown.rendered(self.text, columns - 2)
            return [("  " if at else "• ") + row for at, row in enumerate(rows)]
        rows = wrapped(self.text, columns, "", "  │ " if self.kind == "call" else "")
        if self.kind == "call" and (more := len(rows) - COMMAND_ROWS) > 0:
            rows[COMMAND_ROWS:] = [f"  │ … +{more} line{'s' * (more > 1)}"]
        return rows + [row for line in self.details for row in wrapped(line[4:], columns, line[:4], "    ")]


def note(text: str, *details: str) -> TranscriptCell:
    return TranscriptCell("note", text, branch(details))


def branch(lines: Sequence[str]) -> list[str]:
    return [("    " if at else "  └ ") + line for at, line in enumerate(lines)]


def elapsed(seconds: int) -> str:
    if seconds < 60:
        return f"{seconds}s"
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}h {minutes:02}m {seconds % 60:02}s" if hours else f"{minutes}m {seconds % 60:02}s"


def worked(turn: Json) -> str:
    seconds, end = (turn["durationMs"] or 0) // 1000, time.localtime(turn["completedAt"])
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_TIME", "LANG"))), "")
    clock = time.strftime("%I:%M %p", end).lstrip("0") if locale.startswith("en_US") else time.strftime("%H:%M", end)
    return f"Worked for {elapsed(seconds) if seconds else '<1s'} • {clock}"


def script_of(command: str) -> str:
    """A command without the shell that runs it."""
    import shlex

    words = shlex.split(command)
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else command


def prompt_text(item: Json) -> str:
    return "\n".join(part["text"] for part in item["content"] if part["type"] == "text")


def of_item(item: Json, cwd: str, done: bool = True) -> TranscriptCell | None:
    match item["type"]:
        case "userMessage":
            return TranscriptCell("prompt", prompt_text(item))
        case "agentMessage":
            return TranscriptCell("commentary" if item["phase"] == "commentary" else "reply", item["text"])
        case "commandExecution":
            return _command(item, done)
        case "fileChange":
            return _edit(item["changes"], cwd)
        case "mcpToolCall":
            return _mcp_call(item, done)
        case "imageView":
            name = os.path.basename(item["path"])
            return TranscriptCell("call", f"• Viewed image {name}", summary=f"Viewed image {name}")
        case "collabAgentToolCall" if done:
            return _agent_call(item)
        case "contextCompaction" if done:
            took = (item.get("completedAtMs") or 0) - (item.get("startedAtMs") or 0)
            return note(f"• Context compacted · {elapsed(took // 1000)}")
    return None


def of_plan(steps: list[Json], explanation: str | None) -> TranscriptCell:
    lines = [f"{'✔' if step['status'] == 'completed' else '□'} {step['step']}" for step in steps]
    return TranscriptCell("call", "• Updated Plan", branch([*filter(None, [explanation]), *lines]), "Updated plan")


def of_hook(run: Json) -> TranscriptCell | None:
    """A hook that went well and has nothing to say leaves no trace."""
    lines = [line for entry in run["entries"] if entry["kind"] != "context" for line in entry["text"].splitlines()]
    if run["status"] == "completed":
        return note(f"↳ Hook · {lines[0]}", *lines[1:]) if lines else None
    return note(
        {"blocked": "• Blocked by hook", "stopped": "• Hook stopped"}.get(run["status"], "• Hook failed"), *lines
    )


def _output(text: str, most: int) -> list[str]:
    lines = [line[:1000] for line in text.splitlines()] or ["(no output)"]
    more = len(lines) - most
    return branch(lines[:most] + ([f"+{more} line{'s' * (more > 1)} (^t to view transcript)"] if more > 0 else []))


def _command(item: Json, done: bool) -> TranscriptCell:
    script, output, actions = script_of(item["command"]), item["aggregatedOutput"] or "", item["commandActions"]
    status = 1 if item["status"] == "declined" else item["exitCode"]
    failure = f" (exit {status})" if status else ""
    if item["source"] == "userShell":
        details = _output(output, USER_OUTPUT_ROWS) if done else []
        return TranscriptCell("note", f"• {'You ran' if done else 'Running'} {script}", details)
    if actions and all(action["type"] != "unknown" for action in actions):
        lines = [_exploration(action) + failure for action in actions]
        return TranscriptCell("exploring", "• Explored" if done else "• Exploring", branch(lines), lines[-1])
    text = f"{'Ran' if done else 'Running'} {script}"
    return TranscriptCell("call", f"• {text}", _output(output, OUTPUT_ROWS) if done else [], text + failure)


def _exploration(action: Json) -> str:
    if action["type"] == "read":
        return f"Read {action['name']}"
    if action["type"] == "listFiles":
        return f"List {action.get('path') or action['command']}"
    place = f" in {action['path']}" if action.get("query") and action.get("path") else ""
    return f"Search {action.get('query') or action['command']}{place}"


def _mcp_call(item: Json, done: bool) -> TranscriptCell:
    text = f"{'Called' if done else 'Calling'} {item['server']}.{item['tool']}"
    output = "\n".join(part.get("text", "") for part in (item["result"] or {}).get("content") or ())
    output = f"Error: {item['error']['message']}" if item["error"] else output
    details = _output(output, OUTPUT_ROWS) if output else []
    return TranscriptCell("call", f"• {text}({jsontext.dumps(item['arguments'])})", details, text)


def _agent_call(item: Json) -> TranscriptCell:
    if item["tool"] == "spawnAgent":
        text = f"• Spawned {' '.join(item['receiverThreadIds'])} ({item['model']} {item['reasoningEffort']})"
        return TranscriptCell("call", text, branch([item["prompt"] or ""]), text)
    states = [f"{id}: {one['status'].capitalize()} - {one['message']}" for id, one in item["agentsStates"].items()]
    return TranscriptCell("call", "• Finished waiting", branch(states), "• Finished waiting")


def _edit(changes: list[Json], cwd: str) -> TranscriptCell:
    diffs = [_diff_lines(change) for change in changes]
    names = [os.path.relpath(change["path"], cwd) for change in changes]
    if len(changes) == 1:
        verb = {"add": "Added", "delete": "Deleted"}.get(changes[0]["kind"]["type"], "Edited")
        return TranscriptCell("edit", f"• {verb} {names[0]} {_counts(diffs[0])}", _numbered(diffs[0]))
    details = [
        row
        for name, diff in zip(names, diffs, strict=True)
        for row in (f"  └ {name} {_counts(diff)}", *_numbered(diff))
    ]
    total = _counts([line for diff in diffs for line in diff])
    return TranscriptCell("edit", f"• Edited {len(changes)} files {total}", details)


def _diff_lines(change: Json) -> list[tuple[int, str]]:
    """Each line behind its sign, with its number."""
    lines, kind = change["diff"].removesuffix("\n").split("\n"), change["kind"]["type"]
    if kind != "update":
        return [(number, ("+" if kind == "add" else "-") + line) for number, line in enumerate(lines, 1)]
    found, old, new = [], 0, 0
    for line in lines:
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            old, new = int(hunk[1]), int(hunk[2])
        elif line.startswith(("+", "-", " ")):
            found.append((old if line[0] == "-" else new, line))
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return found


def _counts(diff: list[tuple[int, str]]) -> str:
    signs = [line[0] for _, line in diff]
    return f"(+{signs.count('+')} -{signs.count('-')})"


def _numbered(diff: list[tuple[int, str]]) -> list[str]:
    digits = len(str(max((number for number, _ in diff), default=0)))
    return [f"    {number:{digits}} {line}" for number, line in diff]
