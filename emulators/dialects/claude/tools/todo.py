"""The tools of the to-do list: TaskCreate, TaskGet, TaskList and TaskUpdate, or else TodoWrite."""

import json
import os

from emulators import files, jsontext
from emulators.dialects.claude import plan_calls, toolset
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json, Step
from emulators.state import secrets
from emulators.toolkit.config import read_text

NOT_FOUND = "Task not found"
#: The file with the highest id that a deleted task has had.
HIGHEST_ID = ".highwatermark"


def folder_of(agent: ClaudeAgent) -> str:
    return plan_calls.folder_of(agent.app.writable_home(), os.environ, agent.main.session.id)


def start_plan(agent: ClaudeAgent, step: Step) -> Step:
    return plan_calls.started(step, folder_of(agent) if toolset.keeps_tasks(os.environ) else None)


def go_on_with_plan(agent: ClaudeAgent, call: Call) -> None:
    if step := plan_calls.following(call.step, call.name, folder_of(agent)):
        agent.session.player.insert(step)


def write_all(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    old, new = agent.todos, call.input["todos"]
    agent.todos = [] if all(todo["status"] == "completed" for todo in new) else new
    return outcomes.success("Todos have been modified successfully.", {"oldTodos": old, "newTodos": new})


def create(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    folder = folder_of(agent)
    id = str(max([_highest_id(folder), *map(int, plan_calls.read(folder))]) + 1)
    given = {key: call.input[key] for key in ("subject", "description", "activeForm", "metadata") if key in call.input}
    task = {"id": id, **given, "status": "pending", "blocks": [], "blockedBy": []}
    _save(folder, task)
    if feedback := _ask_hooks(agent, "TaskCreated", task):
        _delete(folder, id)
        return outcomes.error(feedback.rstrip())
    result = {"task": _only(task, "id", "subject", "description")}
    return outcomes.success(f"Task #{id} created successfully: {task['subject']}", result)


def get(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    if not (task := plan_calls.read(folder_of(agent)).get(id := call.input["taskId"])):
        return outcomes.success(NOT_FOUND, {"task": None})
    lines = [f"Task #{id}: {task['subject']}", f"Status: {task['status']}", f"Description: {task.get('description')}"]
    lines += [
        f"{name}: {_ids(task[key])}" for key, name in (("blockedBy", "Blocked by"), ("blocks", "Blocks")) if task[key]
    ]
    shown = _only(task, "id", "subject", "description", "status", "blocks", "blockedBy")
    return outcomes.success("\n".join(lines), {"task": shown})


def list_all(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    tasks, lines, shown = plan_calls.read(folder_of(agent)), [], []
    for id, task in tasks.items():
        blockers = [other for other in task["blockedBy"] if tasks.get(other, {}).get("status") != "completed"]
        shown.append(_only(task, "id", "subject", "status", "owner") | {"blockedBy": blockers})
        owner = f" ({task['owner']})" if task.get("owner") else ""
        blocked = f" [blocked by {_ids(blockers)}]" if blockers else ""
        lines.append(f"#{id} [{task['status']}] {task['subject']}{owner}{blocked}")
    return outcomes.success("\n".join(lines) or "No tasks found", {"tasks": shown})


def update(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    folder, id, given = folder_of(agent), call.input["taskId"], call.input
    tasks = plan_calls.read(folder)
    if not (task := tasks.get(id)):
        return _not_updated(id, NOT_FOUND)
    result: Json = {"success": True, "taskId": id}
    if (status := given.get("status", task["status"])) != task["status"]:
        result["statusChange"] = {"from": task["status"], "to": status}
    if status == "deleted":
        _delete(folder, id)
        return outcomes.success(f"Updated task #{id} deleted", result | {"updatedFields": ["deleted"]})
    keys = ("subject", "description", "activeForm", "owner", "metadata", "status")
    changes = {key: given[key] for key in keys if key in given and given[key] != task.get(key)}
    if "metadata" in changes:
        merged = task.get("metadata", {}) | changes["metadata"]
        changes["metadata"] = {key: value for key, value in merged.items() if value is not None}
    if changes.get("status") == "completed" and (feedback := _ask_hooks(agent, "TaskCompleted", task | changes)):
        return _not_updated(id, feedback)
    for asked, own, opposite in (("addBlocks", "blocks", "blockedBy"), ("addBlockedBy", "blockedBy", "blocks")):
        if added := [other for other in given.get(asked, ()) if other in tasks and other not in task[own]]:
            changes[own] = task[own] + added
            for other in added:
                tasks[other][opposite].append(id)
                _save(folder, tasks[other])
    _save(folder, task | changes)
    return outcomes.success(f"Updated task #{id} {', '.join(changes)}", result | {"updatedFields": list(changes)})


def _not_updated(id: str, why: str) -> ToolOutcome:
    return outcomes.success(why, {"success": False, "taskId": id, "updatedFields": [], "error": why})


def _ask_hooks(agent: ClaudeAgent, event: str, task: Json) -> str:
    """The feedback of the hooks that block."""
    about = {f"task_{key}": task.get(key) for key in ("id", "subject", "description")}
    hooks = agent.run_hooks(event, None, about)
    return "\n".join(f"{event} hook feedback:\n{block}" for block in hooks.blocks) if hooks else ""


def _save(folder: str, task: Json) -> None:
    os.makedirs(folder, exist_ok=True)
    text = secrets.hidden(json.dumps(task, indent=2, ensure_ascii=False))
    files.replace(f"{folder}/{task['id']}.json", jsontext.encode(text))


def _delete(folder: str, id: str) -> None:
    files.replace(f"{folder}/{HIGHEST_ID}", str(max(int(id), _highest_id(folder))).encode())
    os.remove(f"{folder}/{id}.json")
    for task in plan_calls.read(folder).values():
        _save(folder, task | {key: [other for other in task[key] if other != id] for key in ("blocks", "blockedBy")})


def _highest_id(folder: str) -> int:
    text = (read_text(f"{folder}/{HIGHEST_ID}") or "").strip()
    return int(text) if text.isdecimal() else 0


def _only(task: Json, *keys: str) -> Json:
    return {key: task[key] for key in keys if key in task}


def _ids(ids: list[str]) -> str:
    return ", ".join(f"#{id}" for id in ids)
