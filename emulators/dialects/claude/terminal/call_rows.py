"""How tool calls are shown. Commands, reads and searches that follow one another become one line that counts them."""

import os
import re
from collections import Counter

from emulators.dialects.claude import frames, settings
from emulators.dialects.claude.terminal.transcript import BELOW, INTERRUPTED
from emulators.dialects.claude.tools.outcomes import REJECTED
from emulators.hints import Json
from emulators.protocols.terminal.text import wrapped
from emulators.toolkit import edits

#: In the order of a summary: the verb while it runs and afterwards, and what is counted.
KINDS = {
    "search": ("searching for", "searched for", "pattern"),
    "read": ("reading", "read", "file"),
    "list": ("listing", "listed", "directory"),
    "shell": ("running", "ran", "shell command"),
}
TOOL_KINDS = {"Grep": "search", "Glob": "search", "Read": "read", "Bash": "shell"}
PROGRAM_KINDS = {
    **dict.fromkeys(("grep", "rg", "find", "which"), "search"),
    **dict.fromkeys(("cat", "head", "tail", "wc", "stat"), "read"),
    **dict.fromkeys(("ls", "tree", "du"), "list"),
}
TITLES = {"Edit": "Update", "WebFetch": "Fetch", "WebSearch": "Web Search"}
HIDDEN = ("TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TodoWrite", "ToolSearch")
SUBJECTS = ("command", "file_path", "pattern", "url", "query", "skill", "description")
MOST_LINES = 10


class ShownCall:
    def __init__(self, block: Json, cwd: str) -> None:
        self.name, self.input = str(block.get("name")), settings.table(block, "input")
        self.subject = str(next((self.input[key] for key in SUBJECTS if key in self.input), ""))
        self.kind = TOOL_KINDS.get(self.name, "")
        if self.name.startswith("mcp__"):
            self.kind, self.subject = "mcp", self.name.split("__")[1]
        elif "file_path" in self.input:
            self.subject = shown_path(self.subject, cwd)
        elif self.name == "Bash" and not any(mark in self.subject for mark in ";&>"):
            self.kind = PROGRAM_KINDS.get(self.subject.partition(" ")[0], "shell")
        self.is_grouped = bool(self.kind)
        #: The text of its result, once it has one; the tool's own account of it; and why it did not run, if so.
        self.result: str | None = None
        self.details: Json = {}
        self.failed = self.was_running = False
        self.refusal = ""

    def finish(self, block: Json, frame: Json) -> None:
        meta = (settings.objects(frame.get("tool_result_meta")) or [{}])[0]
        self.details = settings.table(frame, "tool_use_result") or settings.table(frame, "toolUseResult")
        self.failed, self.was_running = bool(block.get("is_error")), meta.get("call_ended") == "stopped_during_run"
        text = frames.text_of(block.get("content")).removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
        if text.startswith(REJECTED):
            self.refusal = "Not run · rejected" if "the user said:" in text else INTERRUPTED
        elif self.is_grouped and (meta.get("non_execution_kind") or frame.get("toolDenialKind")):
            reason = re.sub(r"(?s)(?<=hook error: )\[.*?\]: ", "", text, count=1)
            self.refusal = f"Not run · permission denied\n│ Reason: {reason}"
        self.result = text


def rows(calls: list[ShownCall], columns: int) -> list[str]:
    if not calls[0].is_grouped:
        return _single(calls[0], columns)
    ran, refused = [call for call in calls if not call.refusal], [call for call in calls if call.refusal]
    running = next((call for call in ran if call.result is None), None)
    counts, failures = Counter(call.kind for call in ran), sum(call.failed for call in ran)
    parts = [f"{words[not running]} {_count(counts[kind], words[2])}" for kind, words in KINDS.items() if counts[kind]]
    for server, count in Counter(call.subject for call in ran if call.kind == "mcp").items():
        parts.append(f"{'calling' if running else 'called'} {server}" + (f" {count} times" if count > 1 else ""))
    if refused:
        opening = "no result recorded for" if refused[0].was_running else "did not run"
        parts.append(f"{opening} {_count(len(refused), 'other call' if ran else 'call')}")
    summary = ", ".join(parts) + ("…" if running else f" · {failures} failed" if failures else "")
    if running and running.name == "Bash":
        summary = str(running.input.get("description") or f"Running {running.subject}").partition("\n")[0]
    shown = ["", *wrapped(summary[:1].upper() + summary[1:], columns, "  ", "  ")]
    if running and running.kind != "mcp":
        shown += wrapped(_subject(running), columns, "  ⎿  ", " " * 5)[:MOST_LINES]
    for call in refused:
        shown += _below(_subject(call), columns) + _below(call.refusal, columns)
    return shown


def shown_path(path: str, cwd: str) -> str:
    return os.path.relpath(path, cwd) if path.startswith(f"{cwd}/") else path


def diff(before: str, after: str) -> list[str]:
    return _numbered([(hunk.old_start, hunk.new_start, hunk.lines) for hunk in edits.hunks(before, after)])


def _numbered(hunks: list[tuple[int, int, list[str]]]) -> list[str]:
    lines = []
    for old, new, changed in hunks:
        for line in (line for line in changed if not line.startswith("\\")):
            lines.append((old if line.startswith("-") else new, line))
            old, new = old + (not line.startswith("+")), new + (not line.startswith("-"))
    digits = max((len(str(number)) for number, _ in lines), default=1)
    return [f" {number:>{digits}} {line}" for number, line in lines]


def _single(call: ShownCall, columns: int) -> list[str]:
    if call.name in HIDDEN or (call.result is None and call.name in ("AskUserQuestion", "ExitPlanMode")):
        return []
    title, result = f"{TITLES.get(call.name, call.name)}({call.subject})", _result(call)
    if call.name == "AskUserQuestion" and call.refusal:
        title = "Declined to answer Claude's questions:"
        result = "\n".join(map(_with_options, settings.objects(call.input.get("questions"))))
    elif call.name == "AskUserQuestion" and not call.failed:
        title = "Answered Claude's questions:"
        result = "\n".join(f"· {key} → {value}" for key, value in settings.table(call.details, "answers").items())
    elif call.name == "ExitPlanMode" and call.details.get("plan"):
        title = "Approved Claude's plan"
        result = f"Plan saved to: {call.details.get('filePath')} · /plan to edit\n{call.details['plan']}"
    elif call.name in ("EnterPlanMode", "ExitPlanMode") and not call.failed:
        title, result = f"{'Entered' if call.name == 'EnterPlanMode' else 'Exited'} plan mode", ""
    return ["", *wrapped(title, columns, "● ", "  "), *(_below(result, columns) if result else ())]


def _result(call: ShownCall) -> str:
    details, text = call.details, call.result or ""
    if call.refusal or call.failed:
        return call.refusal or f"Error: {text}"
    if patch := settings.objects(details.get("structuredPatch")):
        lines = _numbered([(hunk["oldStart"], hunk["newStart"], hunk["lines"]) for hunk in patch])
        signs = Counter(line[:1] for hunk in patch for line in hunk["lines"])
        counts = [
            f"{verb} {_count(signs[sign], 'line')}" for sign, verb in (("+", "added"), ("-", "removed")) if signs[sign]
        ]
        return "\n".join([", ".join(counts).capitalize(), *lines])
    if call.name == "Write" and text:
        written = str(call.input.get("content")).removesuffix("\n").split("\n")
        lines = [f"{number:>2} {line}" for number, line in enumerate(written[:MOST_LINES], 1)]
        more = [f"… +{_count(len(written) - MOST_LINES, 'line')}"] if len(written) > MOST_LINES else []
        return "\n".join([f"Wrote {_count(len(written), 'line')} to {call.subject}", *lines, *more])
    if call.name == "Agent" and text:
        return "Done" if details.get("status") == "completed" else "Backgrounded agent (↓ to manage · ctrl+o to expand)"
    return "\n".join(text.split("\n")[:3])


def _with_options(question: Json) -> str:
    labels = [str(option.get("label")) for option in settings.objects(question.get("options"))]
    return f"· {question.get('question')} ({' / '.join(labels)})"


def _subject(call: ShownCall) -> str:
    return f"$ {call.subject}" if call.name == "Bash" else call.subject


def _below(text: str, columns: int) -> list[str]:
    return wrapped(text, columns, BELOW, " " * 5)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun.replace('ory', 'orie')}s"
