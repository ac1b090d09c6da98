"""claude changes its to-do list one task at a time. A `plan` step states the whole list."""

import re

from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep
from emulators.types import Json


class RecordedTasks:
    def __init__(self) -> None:
        self._calls: dict[str, tuple[str, Json]] = {}
        #: For each session, each task's text and status by its id.
        self._lists: dict[str, dict[str, tuple[str, str]]] = {}
        #: The last step, and the statuses that it gave. A further change joins it, unless that would hide one.
        self._step: RecordedStep | None = None
        self._given: set[str] = set()

    def take_call(self, id: str, name: str, given: Json) -> bool:
        """Returns whether the call changes the list."""
        if name in ("TaskCreate", "TaskUpdate"):
            self._calls[id] = name, given
        return id in self._calls

    def take_result(self, session: RecordedSession, id: str, output: str, failed: bool) -> bool:
        """Returns whether it has become a `plan` step."""
        if id not in self._calls:
            return False
        name, given = self._calls.pop(id)
        tasks = self._lists.setdefault(session.id, {})
        created = re.match(r"Task #(\w+) created", output)
        task = created[1] if created else str(given.get("taskId"))
        if failed or not (created or task in tasks):
            session.call(id, recorded.tool(name, given))
            return False
        words, status = tasks.get(task, ("", "pending"))
        tasks[task] = given.get("subject", words), given.get("status", status)
        steps = session.turn.steps
        if steps and steps[-1] is self._step and task not in self._given:
            steps.pop()
        else:
            self._given.clear()
        if "status" in given:
            self._given.add(task)
        self._step = recorded.plan(one for one in tasks.values() if one[1] != "deleted")
        steps.append(self._step)
        return True
