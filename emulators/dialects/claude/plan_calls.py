"""A `plan` step as calls of claude's to-do tools, and the files of its list. The model stub uses this too."""

import os

from emulators.dialects.claude import settings
from emulators.hints import Any, Json, Mapping, Step
from emulators.protocols.notation import schema
from emulators.protocols.validation import mismatches
from emulators.toolkit.config import listing

TASK = schema({"id": str, "subject": str, "status": str, "blocks": [str], "blockedBy": [str], "metadata?": dict})
#: The call for a plan that the list already has.
UNCHANGED: Step = {"do": "plan", "name": "TaskList", "input": {}}


def folder_of(home: str, env: Mapping[str, str], session_id: str) -> str:
    name = env.get("CLAUDE_CODE_TASK_LIST_ID") or session_id
    return os.path.join(home, "tasks", "".join(c if c.isascii() and (c.isalnum() or c == "_") else "-" for c in name))


def read(folder: str) -> dict[str, Json]:
    """The list's tasks by their ids, in order. A file that is not valid is left out."""
    ids = sorted((name[:-5] for name in listing(folder) if name.endswith(".json") and name[:-5].isdecimal()), key=int)
    found = {id: settings.read(f"{folder}/{id}.json") or {} for id in ids}
    return {id: task for id, task in found.items() if not mismatches(task, TASK) and task["id"] == id}


def started(step: Step, folder: str | None) -> Step:
    """The step with its call's `name` and `input`. Without a `folder`, the tool is the one that takes a whole list."""
    if "name" in step:
        return step
    if folder is None:
        todos = [{"content": it["text"], "status": it["status"], "activeForm": it["text"]} for it in step["items"]]
        return step | {"name": "TodoWrite", "input": {"todos": todos}}
    return step | (_next(step, folder) or UNCHANGED)


def following(step: Step, tool: str, folder: str) -> Step | None:
    """The step for the next call, after one of this tool, if the list is not yet as planned."""
    return _next(step, folder) if tool != "TodoWrite" else None


def _next(step: Step, folder: str) -> Step | None:
    """Its `value` lists the calls so far, so that one that a hook has blocked is not made for ever."""
    made: list[Any] = step.get("value", [])
    for call in _needed(step, folder):
        if call not in made:
            return {"do": "plan", "items": step["items"], "name": call[1], "input": call[2], "value": [*made, call]}
    return None


def _needed(step: Step, folder: str) -> list[list[Any]]:
    """The calls that the list still needs, each with the place of its item. A new task starts as pending."""
    tasks = read(folder)
    created: list[list[Any]] = []
    updated: list[list[Any]] = []
    for place, item in enumerate(step["items"]):
        id = next((id for id, task in tasks.items() if task["subject"] == item["text"]), None)
        if id is None:
            created.append([place, "TaskCreate", {"subject": item["text"], "description": item["text"]}])
        elif tasks.pop(id)["status"] != item["status"]:
            updated.append([place, "TaskUpdate", {"taskId": id, "status": item["status"]}])
    return [*created, *updated, *([0, "TaskUpdate", {"taskId": id, "status": "deleted"}] for id in tasks)]
