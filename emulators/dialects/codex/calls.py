"""A script's tool steps as calls of codex's own tools. The model stub uses this too.

`apply_patch` is a free-form tool: the model sends the text that stands under `input` here.
"""

import os
import re
from shlex import quote

from emulators.hints import Json, Step
from emulators.toolkit import edits, patches

#: The longest that codex lets a call wait for its command.
YIELD_MS = 30_000


def native(step: Step, cwd: str) -> tuple[str, Json]:
    match step["do"]:
        case "shell":
            return "exec_command", {"cmd": step["command"], "yield_time_ms": YIELD_MS}
        case "read":
            return "exec_command", {"cmd": f"cat {quote(step['path'])}", "yield_time_ms": YIELD_MS}
        case "write":
            return "apply_patch", {"input": patches.adding(step["path"], step["content"]) + "\n"}
        case "edit":
            old, new = _whole_lines(os.path.join(cwd, step["path"]), step["old"], step["new"])
            return "apply_patch", {"input": patches.updating(step["path"], old, new) + "\n"}
        case "ask":
            options = [{"label": label, "description": label} for label in step.get("options", [])]
            question = {"id": "q1", "header": "Question", "question": step["question"], "options": options}
            return "request_user_input", {"questions": [question]}
        case "subagent":
            return "spawn_agent", {"message": step["task"]}
    return (f"{namespace(step['server'])}__{step['name']}" if "server" in step else step["name"]), step["input"]


def namespace(server: str) -> str:
    return "mcp__" + re.sub(r"\W", "_", server)


def _whole_lines(path: str, old: str, new: str) -> tuple[str, str]:
    """Both texts, widened to the lines in which the old one first stands: a patch replaces whole lines."""
    text = (edits.existing(path) or "").replace("\r\n", "\n")
    before, found, after = text.partition(old) if old else ("", "", "")
    if not found:
        return old, new
    head = before.rpartition("\n")[2]
    tail = "" if old.endswith("\n") else after.partition("\n")[0]
    return head + old + tail, head + new + tail
