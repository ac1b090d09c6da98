"""Recorded patches and diffs, as `write` and `edit` steps."""

import re

from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedStep

SECTION = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n")


def of_patch(patch: str) -> list[RecordedStep]:
    """The steps for a text in the language of `apply_patch`. Raises ValueError if it is none."""
    _, *parts = SECTION.split(patch.rpartition("*** End Patch")[0])
    if not parts:
        raise ValueError("not a patch")
    steps = []
    for kind, path, body in zip(parts[::3], map(str.strip, parts[1::3]), parts[2::3], strict=True):
        if kind == "Add":
            steps.append(recorded.write(path, re.sub(r"(?m)^\+", "", body)))
        elif kind == "Delete" or body.startswith("*** Move to:"):
            steps.append(not_replayed(path, kind.lower(), "that delete or move a file"))
        else:
            steps += _edits(path, re.split(r"(?m)^@@.*\n", re.sub(r"(?m)^$(?=\n)", " ", body)))
    return steps


def of_diff(path: str, diff: str) -> list[RecordedStep]:
    """The steps for one file's unified diff."""
    if empty := re.match(r"@@ -[01],0 .*\n((?:[+\\].*\n?)*)\Z", diff):
        return [recorded.write(path, _side(empty[1], "+"))]
    return _edits(path, re.split(r"(?m)^@@ .*\n", diff)[1:])


def not_replayed(path: str, kind: str, why: str) -> RecordedStep:
    step = recorded.tool("apply_patch", {"path": path, "kind": kind})
    step.note = f"file changes {why}, which are not replayed"
    return step


def _edits(path: str, hunks: list[str]) -> list[RecordedStep]:
    sides = [(_side(hunk, "-"), _side(hunk, "+")) for hunk in hunks]
    return [
        recorded.edit(path, old, new) if old else not_replayed(path, "update", "that only add lines, with no context")
        for old, new in sides
        if old != new
    ]


def _side(hunk: str, sign: str) -> str:
    lines = re.findall(r"[^\n]+\n?", hunk)
    kept = "".join(line if line[0] == "\\" else line[1:] if line[0] in (" ", sign) else "\0" for line in lines)
    return re.sub(r"\0\\ No newline.*\n?|\n\\ No newline.*\n?|\0", "", kept)
