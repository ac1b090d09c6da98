"""A script's tool steps as calls of codex's own tools. The model stub uses this too.

`apply_patch` is a free-form tool: the model sends the text that stands under `input` here.
"""

import os
import re
from shlex import quote

from emulators.hints import Json, Step
from emulators.toolkit import edits, patches

#: The longest and the shortest that codex lets a call wait for its command.
YIELD_MS, LEAST_YIELD_MS = 30_000, 250
WAIT_MS = 3_600_000
ROOT_AGENT = "/root"


def native(step: Step, cwd: str, skill_path: str | None = None) -> tuple[str, Json]:
    """The model uses a skill by reading its file. For one that it was not told of, it reads a file that is missing."""
    match step["do"]:
        case "shell":
            wait = LEAST_YIELD_MS if step.get("background") else YIELD_MS
            return "exec_command", {"cmd": step["command"], "yield_time_ms": wait}
        case "skill":
            path = skill_path or f"{step['name']}/SKILL.md"
            return "exec_command", {"cmd": f"cat {quote(path)}", "yield_time_ms": YIELD_MS}
        case "plan":
            return "update_plan", {"plan": [{"step": item["text"], "status": item["status"]} for item in step["items"]]}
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
            return "spawn_agent", {"message": step["task"]} | ({"agent_type": step["type"]} if "type" in step else {})
    return (f"{namespace(step['server'])}__{step['name']}" if "server" in step else step["name"]), step["input"]


def wait_step(agent: str) -> Step:
    """A wait for the subagent with this id. The newer tool, whose subagents have paths, waits for any of them."""
    given: Json = {"timeout_ms": WAIT_MS} | ({} if agent.startswith(ROOT_AGENT) else {"targets": [agent]})
    return {"do": "tool", "name": "wait_agent", "input": given}


def task_name(name: str, taken: set[str]) -> str:
    """A subagent's name for the newer tools, which refuse one that is taken. It is added to those."""
    label = chosen = re.sub(r"[^a-z0-9_]", "_", name.lower())
    while chosen in taken:
        chosen = f"{label}_{len(taken) + 1}" if chosen == label else f"{chosen}_"
    taken.add(chosen)
    return chosen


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
